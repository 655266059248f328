// What the map and the charts share: the data, the clock and a few drawing tools.
// Names from the recording reach the page only through textContent and fillText.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const byId = id => document.getElementById(id);
const colour = name => getComputedStyle(document.documentElement).getPropertyValue('--' + name);

// The instant shown, and the stretch that the charts span, in seconds into the recording.
const clock = { now: 0, from: 0, to: data.duration };
const onSeek = [], onRedraw = [];

function seek(time) {
  clock.now = Math.min(Math.max(time, 0), data.duration);
  onSeek.forEach(listener => listener());
}

function redraw() {
  onRedraw.forEach(listener => listener());
  seek(clock.now);
}

function element(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function swatch(parent, colourName, text) {
  element(parent, 'span', { className: 'swatch' }).style.background = `var(--${colourName})`;
  parent.append(text);
}

// Returns a cleared context that draws in CSS pixels.
function surface(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px system-ui, sans-serif';
  pen.lineJoin = 'round';
  return { pen, width, height };
}

// Strokes whatever trace adds to the path.
function stroke(pen, colourName, { width = 1, alpha = 1, dash = [], fill = 0 }, trace) {
  pen.save();
  pen.strokeStyle = pen.fillStyle = colour(colourName);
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

function label(pen, text, x, y, align, colourName = 'faint') {
  Object.assign(pen, { fillStyle: colour(colourName), textAlign: align, textBaseline: 'middle' });
  pen.fillText(text, x, y);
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
