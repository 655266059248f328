// What the map and the charts share: the data, the name and colour of each thing, and a few drawing tools.
// Names from the recording reach the page only through textContent and fillText.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const byId = id => document.getElementById(id);

// Each thing has one name, here, and one colour: the variable of its key in the style sheet.
const things = {
  tracking: 'tracking', reckoning: 'dead reckoning', lost: 'lost', waiting: 'waiting', silent: 'nothing published',
  bound: '95 % bound', truth: 'truth', error: 'error', odometry: 'motion sensors alone', event: 'events',
  landmark: 'landmarks', suspect: 'disagrees with the map', fix: 'fixes', used: 'used', refused: 'refused',
  message: 'messages', blind: 'nothing in view', gap: 'gap', learnt: 'learnt', given: 'given',
};
const colour = thing => getComputedStyle(document.documentElement).getPropertyValue('--' + thing);
const stateThings = data.states.map(name => Object.keys(things).find(thing => things[thing] === name));

function element(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Adds a thing's colour and name to a legend.
function key(parent, thing) {
  element(parent, 'span', { className: 'swatch' }).style.background = `var(--${thing})`;
  parent.append(things[thing]);
  return parent;
}

// A page is laid out for paper only after its scripts have run. So a canvas is drawn at a size that suits A4, and then scaled whole.
const paper = { width: 680, mapHeight: 440, pixelRatio: 3 };
const printing = () => document.documentElement.classList.contains('printing');

// Returns a cleared context that draws in CSS pixels.
function surface(canvas, heightOnPaper) {
  const [width, height, ratio] = printing() ? [paper.width, heightOnPaper, paper.pixelRatio] : [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
  Object.assign(canvas, { width: width * ratio, height: height * ratio });
  const pen = canvas.getContext('2d');
  pen.scale(ratio, ratio);
  return { pen: Object.assign(pen, { font: '11px system-ui, sans-serif', lineJoin: 'round' }), width, height };
}

// Strokes whatever trace adds to the path.
function stroke(pen, thing, { width = 1, alpha = 1, dash = [], fill = 0 }, trace) {
  pen.save();
  pen.strokeStyle = pen.fillStyle = colour(thing);
  pen.beginPath();
  trace();
  if (fill) {
    pen.globalAlpha = fill;
    pen.fill();
  }
  Object.assign(pen, { lineWidth: width, globalAlpha: alpha });
  pen.setLineDash(dash);
  if (width) pen.stroke();
  pen.restore();
}

// Joins the points from first to last, and lifts the pen where point gives nothing.
function polyline(pen, first, last, point) {
  for (let i = first, down = false; i <= last; i++) {
    const at = point(i);
    if (at) pen[down ? 'lineTo' : 'moveTo'](...at);
    down = Boolean(at);
  }
}

function label(pen, text, x, y, align, thing = 'faint') {
  Object.assign(pen, { fillStyle: colour(thing), textAlign: align, textBaseline: 'middle' });
  pen.fillText(text, x, y);
}

// Draws an event as its number in a disc.
function badge(pen, event, x, y) {
  stroke(pen, 'event', { width: 0, fill: 1 }, () => pen.arc(x, y, 8, 0, 2 * Math.PI));
  label(pen, event.number, x, y + .5, 'center', 'onEvent');
}

// Returns at most about count round values between low and high, each with its text.
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 1), decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find(multiple => multiple * decade >= rough);
  const decimals = Math.min(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), 12), first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => {
    const value = (first + i) * step;
    return { value, text: value.toFixed(decimals) };
  });
}

// Returns the index of the last time that is not after the one given, or -1.
function indexAt(times, time) {
  let low = 0, high = times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle + 1; else high = middle;
  }
  return low - 1;
}

function extent(values) {
  return values.reduce(([low, high], v) => v === null ? [low, high] : [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Has an element obey keys while it has the focus, and leaves the browser's own shortcuts alone.
function onKeys(target, actions) {
  target.addEventListener('keydown', event => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}
