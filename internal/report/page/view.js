// The part of the map that is in view, and the gestures that move it. Places are metres from data.origin.
const view = {
  x: 0, y: 0, scale: 50, // the centre, and pixels to a metre
  width: 1, height: 1,
  fitted: true, following: false,

  pixel(x, y) {
    return x === null ? null : [this.width / 2 + (x - this.x) * this.scale, this.height / 2 - (y - this.y) * this.scale];
  },

  holds([x, y], margin) {
    return x > margin && y > margin && x < this.width - margin && y < this.height - margin;
  },

  fit({ left, right, bottom, top }) {
    if (left > right) return;
    const room = pixels => Math.max(pixels - 70, 1); // a window may be of any size
    const scale = Math.min(room(this.width) / Math.max(right - left, 1), room(this.height) / Math.max(top - bottom, 1));
    Object.assign(this, { x: (left + right) / 2, y: (bottom + top) / 2, scale });
  },

  // Centres a place, unless it is in view already.
  reveal(x, y) {
    if (!this.holds(this.pixel(x, y), 20)) Object.assign(this, { x, y, fitted: false });
  },

  // Moves the map by so many pixels.
  pan(right, down) {
    Object.assign(this, { x: this.x - right / this.scale, y: this.y + down / this.scale, fitted: false, following: false });
  },

  // Zooms about a pixel.
  zoom(factor, [x, y]) {
    const scale = clamp(this.scale * factor, 1e-5, 2e4), shift = 1 / this.scale - 1 / scale;
    Object.assign(this, { x: this.x + (x - this.width / 2) * shift, y: this.y - (y - this.height / 2) * shift, scale, fitted: false });
  },
};

// Lets a mouse or fingers move the view. Pick gets a pixel that was pointed at, and how near a mark must be.
function steerView(canvas, { moved, pick }) {
  const pointers = new Map(), pixelOf = event => [event.offsetX, event.offsetY];
  let travel = 0;
  const grip = () => {
    const [a, b = a] = pointers.values();
    return { centre: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  };
  canvas.onpointerdown = event => {
    travel = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, pixelOf(event));
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = event => {
    if (!pointers.has(event.pointerId)) return pick(pixelOf(event), 8, false);
    const before = grip();
    pointers.set(event.pointerId, pixelOf(event));
    const after = grip(), right = after.centre[0] - before.centre[0], down = after.centre[1] - before.centre[1];
    travel += Math.hypot(right, down);
    // A finger's first few pixels may yet become a tap, or a swipe that scrolls the page.
    if (event.pointerType === 'touch' && travel < 24) return;
    view.pan(right, down);
    if (before.spread && after.spread) view.zoom(after.spread / before.spread, after.centre);
    moved();
  };
  canvas.onpointercancel = event => pointers.delete(event.pointerId);
  canvas.onpointerup = event => {
    if (pointers.delete(event.pointerId) && travel < 8) pick(pixelOf(event), event.pointerType === 'touch' ? 22 : 8, true);
  };
  // One finger may scroll the page, but two belong to the map.
  canvas.addEventListener('touchmove', event => event.touches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });
  canvas.onwheel = event => {
    event.preventDefault();
    view.zoom(Math.exp(-event.deltaY * (event.deltaMode ? .05 : .002)), pixelOf(event));
    moved();
  };
}
