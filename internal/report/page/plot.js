// Plots over time. They all have one width and one margin, so that a moment is at one place in them all.
const margin = { left: 52, right: 8, top: 6, bottom: 20 };

// Adds a figure whose body paint draws, given the pen, the box and the place of a time.
// Each key is a thing, with a function that words its value at a time if it has one.
function timePlot(parent, { title, caption, keys, height, paint }) {
  const figure = element(parent, 'figure'), legend = element(figure, 'div', { className: 'legend' });
  element(legend, 'h3', { textContent: title });
  const outputs = keys.map(({ thing }) => element(key(element(legend, 'span'), thing), 'output', { ariaLive: 'off' }));
  const plot = element(figure, 'div', { className: 'plot', tabIndex: 0, role: 'application', ariaLabel: title }), canvas = element(plot, 'canvas');
  const [cursor, pointer, selection] = ['cursor', 'cursor pointed', 'selection'].map(className => element(plot, 'div', { className }));
  if (caption) element(figure, 'figcaption', { textContent: caption });
  canvas.style.height = height + 'px';

  let span = 1, pressed = null;
  const xOf = time => margin.left + (time - clock.from) / (clock.to - clock.from) * span;
  const timeOf = x => clock.from + clamp((x - margin.left) / span, 0, 1) * (clock.to - clock.from);

  onRedraw.push(() => {
    const { pen, width } = surface(canvas, height), box = { left: margin.left, right: width - margin.right, top: margin.top, bottom: height - margin.bottom };
    span = box.right - box.left;
    for (const { value, text } of ticks(clock.from, clock.to, span / 60)) {
      stroke(pen, 'rule', {}, () => { pen.moveTo(xOf(value), box.top); pen.lineTo(xOf(value), box.bottom); });
      label(pen, text + ' s', xOf(value), height - 9, xOf(value) > width - 20 ? 'right' : 'center');
    }
    paint(pen, box, xOf, () => { pen.beginPath(); pen.rect(box.left, 0, span, box.bottom + 3); pen.clip(); });
  });
  onPoint.push(() => {
    for (const [line, time] of [[cursor, clock.now], [pointer, clock.pointed]]) {
      line.hidden = time === null || time < clock.from || time > clock.to;
      line.style.left = xOf(time) + 'px';
    }
    keys.forEach(({ valueAt }, i) => { outputs[i].value = valueAt?.(clock.pointed ?? clock.now) ?? ''; });
  });

  const select = (from, to) => Object.assign(selection.style, { left: Math.min(from, to) + 'px', width: Math.abs(to - from) + 'px' });
  plot.onpointerdown = event => { pressed = event.offsetX; plot.setPointerCapture(event.pointerId); };
  plot.onpointermove = event => pressed === null ? point(timeOf(event.offsetX)) : select(pressed, event.offsetX);
  plot.onpointerleave = () => point(null);
  plot.onpointercancel = () => { pressed = null; select(0, 0); };
  plot.onpointerup = event => {
    if (pressed === null) return;
    const [from, to] = extent([timeOf(pressed), timeOf(event.offsetX)]), dragged = Math.abs(event.offsetX - pressed) > 8;
    plot.onpointercancel();
    if (dragged && to - from > .01) showStretch(from, to); else seek(to);
  };
  plot.ondblclick = byId('whole-run').onclick;
  onKeys(plot, { ...stepKeys, '+': () => zoomTime(2), '=': () => zoomTime(2), '-': () => zoomTime(.5), 0: plot.ondblclick });
}

// Words the value of a series at a time. A dot counts only if it is near.
function valueOf({ t, y, low, high, dots }, time) {
  const i = indexAt(t, time), figure = value => String(Number(value.toPrecision(3)));
  if (i < 0 || (y ?? high)[i] === null || dots && time - t[i] > (clock.to - clock.from) / 50) return '–';
  return y ? figure(y[i]) : low[i] === 0 ? figure(high[i]) : '±' + figure((high[i] - low[i]) / 2);
}

function drawSeries(pen, s, first, last, pixel) {
  if (s.low) {
    stroke(pen, s.thing, { width: 0, fill: .3 }, () => {
      for (let i = first; i < last; i++) {
        const corners = [pixel(s.low, i), pixel(s.low, i + 1), pixel(s.high, i + 1), pixel(s.high, i)];
        if (corners.every(Boolean)) polyline(pen, 0, 3, k => corners[k]);
      }
    });
  } else if (s.dots) {
    stroke(pen, s.thing, { width: 0, fill: .6 }, () => {
      for (let i = first; i <= last; i++) if (s.y[i] !== null) pen.rect(...pixel(s.y, i).map(v => v - 1), 2.2, 2.2);
    });
  } else {
    stroke(pen, s.thing, { width: 1.3, dash: s.dash }, () => polyline(pen, first, last, i => pixel(s.y, i)));
  }
}

// A series is a thing with times t, and values y for a line or dots, or low and high for a band. One with no values is left out,
// and so is a chart with none. The scale fits the stretch shown; values beyond limits are drawn at the edge.
// Shades are stretches of time, by thing.
function chart(parent, { title, caption, series: all, shades = [], height = 130, limits, fromZero }) {
  const series = all.filter(s => (s.y ?? s.high).some(value => value !== null));
  if (series.every(s => s.guide)) return;
  const keys = [...series.map(s => ({ thing: s.thing, valueAt: time => s.guide ? '' : valueOf(s, time) })), ...shades];
  timePlot(parent, { title, caption, keys, height, paint(pen, box, xOf, clip) {
    const stretch = s => [Math.max(indexAt(s.t, clock.from), 0), Math.min(indexAt(s.t, clock.to) + 1, s.t.length - 1)];
    const shown = s => [s.y, s.low, s.high].flatMap(values => values?.slice(stretch(s)[0], stretch(s)[1] + 1) ?? []);
    let [low, high] = limits ?? extent([...series.flatMap(shown), fromZero ? 0 : null]);
    if (!(low < high)) [low, high] = low === high ? [low - .01, high + .01] : [0, 1];
    const yOf = value => box.bottom - (clamp(value, low, high) - low) / (high - low) * (box.bottom - box.top);
    for (const { value, text } of ticks(low, high, (box.bottom - box.top) / 18)) {
      stroke(pen, 'rule', {}, () => { pen.moveTo(box.left, yOf(value)); pen.lineTo(box.right, yOf(value)); });
      label(pen, text, box.left - 6, yOf(value), 'right');
    }
    clip();
    shades.forEach(({ thing, stretches }) => bars(pen, thing, stretches, xOf, box.top, box.bottom - box.top, .2));
    series.forEach(s => drawSeries(pen, s, ...stretch(s), (values, i) => values[i] === null ? null : [xOf(s.t[i]), yOf(values[i])]));
  } });
}

function bars(pen, thing, stretches, xOf, top, height, fill = 1) {
  stroke(pen, thing, { width: 0, fill }, () => stretches.forEach(([from, to]) => pen.rect(xOf(from), top, Math.max(xOf(to) - xOf(from), 1), height)));
}
