// Zooms and moves the survey's map. Labels keep their size on the screen, and hide while they would crowd it.
const plan = document.getElementById("plan"), box = plan.viewBox.baseVal;
const landmarks = plan.querySelectorAll("g").length, wholeArea = box.width * box.height, mostLabels = 200;
const pixel = () => 1 / plan.getScreenCTM().a; // m

function rescale() {
  plan.style.setProperty("--pixel", pixel());
  plan.classList.toggle("crowded", landmarks * Math.min(box.width * box.height / wholeArea, 1) > mostLabels);
  document.getElementById("width").textContent = `${Number((plan.clientWidth * pixel()).toPrecision(3))} m`;
}

plan.addEventListener("wheel", event => {
  event.preventDefault();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(plan.getScreenCTM().inverse());
  const factor = event.deltaY > 0 ? 1.25 : 0.8;
  Object.assign(box, {x: at.x + factor * (box.x - at.x), y: at.y + factor * (box.y - at.y), width: factor * box.width, height: factor * box.height});
  rescale();
});
plan.addEventListener("pointermove", event => {
  if (event.buttons) {
    Object.assign(box, {x: box.x - event.movementX * pixel(), y: box.y - event.movementY * pixel()});
  }
});
new ResizeObserver(rescale).observe(plan);
