// Charts over time. They share the clock: a click seeks, a drag zooms them all, and a double click zooms out.

// Adds a plot whose body paint draws, given the pen and the place of a time.
function timePlot(figure, height, left, paint) {
  const plot = element(figure, 'div', { className: 'plot' }), canvas = element(plot, 'canvas', { role: 'img', ariaLabel: figure.textContent });
  const cursor = element(plot, 'div', { className: 'cursor' }), selection = element(plot, 'div', { className: 'selection' });
  canvas.style.height = height + 'px';
  let span = 1, pressed = null;
  const xOf = time => left + (time - clock.from) / (clock.to - clock.from) * span;
  const timeOf = x => clock.from + Math.min(Math.max((x - left) / span, 0), 1) * (clock.to - clock.from);

  onRedraw.push(() => {
    const { pen, width } = surface(canvas), box = { left, right: width - 8, top: 6, bottom: height - 20 };
    span = box.right - left;
    for (const { value, text } of ticks(clock.from, clock.to, span / 70)) {
      stroke(pen, 'rule', {}, () => { pen.moveTo(xOf(value), box.top); pen.lineTo(xOf(value), box.bottom); });
      label(pen, text + ' s', xOf(value), height - 9, xOf(value) > width - 20 ? 'right' : 'center');
    }
    paint(pen, box, xOf, () => { pen.beginPath(); pen.rect(left, 0, span, box.bottom + 3); pen.clip(); });
  });
  onSeek.push(() => {
    cursor.hidden = clock.now < clock.from || clock.now > clock.to;
    cursor.style.left = xOf(clock.now) + 'px';
  });

  const select = (from, to) => Object.assign(selection.style, { left: Math.min(from, to) + 'px', width: Math.abs(to - from) + 'px' });
  plot.onpointerdown = event => { pressed = event.offsetX; plot.setPointerCapture(event.pointerId); };
  plot.onpointermove = event => { if (pressed !== null) select(pressed, event.offsetX); };
  plot.onpointercancel = () => { pressed = null; select(0, 0); };
  plot.onpointerup = event => {
    if (pressed === null) return;
    const [from, to] = extent([timeOf(pressed), timeOf(event.offsetX)]), dragged = Math.abs(event.offsetX - pressed) > 8;
    plot.onpointercancel();
    if (dragged && to - from > .01) showStretch(from, to); else seek(to);
  };
  plot.ondblclick = () => showStretch(0, data.duration);
}

function showStretch(from, to) {
  Object.assign(clock, { from, to });
  redraw();
}

function titled(parent, title, keys) {
  const figure = element(parent, 'figure'), legend = element(figure, 'div', { className: 'legend' });
  element(legend, 'h3', { textContent: title });
  keys.filter(key => key.name).forEach(key => swatch(element(legend, 'span'), key.colour, key.name));
  return figure;
}

// A series has times t, and values y for a line or dots, or low and high for a band.
// The scale fits the stretch shown; values beyond limits are drawn at the edge.
function chart(parent, { title, caption, series, height = 150, limits, fromZero }) {
  const figure = titled(parent, title, series);
  timePlot(figure, height, 52, (pen, box, xOf, clip) => {
    const stretch = s => [Math.max(indexAt(s.t, clock.from), 0), Math.min(indexAt(s.t, clock.to) + 1, s.t.length - 1)];
    const shown = s => [s.y, s.low, s.high].flatMap(values => values?.slice(stretch(s)[0], stretch(s)[1] + 1) ?? []);
    let [low, high] = limits ?? extent([...series.flatMap(shown), fromZero ? 0 : null]);
    if (!(low < high)) [low, high] = low === high ? [low - (fromZero ? 0 : .01), high + .01] : [0, 1];
    const yOf = value => box.bottom - (Math.min(Math.max(value, low), high) - low) / (high - low) * (box.bottom - box.top);
    for (const { value, text } of ticks(low, high, (box.bottom - box.top) / 22)) {
      stroke(pen, 'rule', {}, () => { pen.moveTo(box.left, yOf(value)); pen.lineTo(box.right, yOf(value)); });
      label(pen, text, box.left - 6, yOf(value), 'right');
    }
    clip();
    for (const s of series) {
      const [first, last] = stretch(s), point = values => i => values[i] === null ? null : [xOf(s.t[i]), yOf(values[i])];
      if (s.low) {
        stroke(pen, s.colour, { width: 0, fill: .16 }, () => {
          for (let i = first; i < last; i++) {
            const corners = [point(s.low)(i), point(s.low)(i + 1), point(s.high)(i + 1), point(s.high)(i)];
            if (corners.every(Boolean)) polyline(pen, 0, 3, k => corners[k]);
          }
        });
      }
      if (s.dots) {
        stroke(pen, s.colour, { width: 0, fill: .6 }, () => {
          for (let i = first; i <= last; i++) if (s.y[i] !== null) pen.rect(xOf(s.t[i]) - 1, yOf(s.y[i]) - 1, 2.2, 2.2);
        });
      } else if (s.y) {
        stroke(pen, s.colour, { width: 1.3, dash: s.dash }, () => polyline(pen, first, last, point(s.y)));
      }
    }
  });
  if (caption) element(figure, 'figcaption', { textContent: caption });
}

const scaled = (values, factor) => values.map(value => value === null ? null : value * factor);
const steady = value => [value, value];

function showAccuracy() {
  const { track } = data, bound = { name: '95 % bound', colour: 'estimate', t: track.t };
  const error = y => data.hasTruth ? [{ name: 'error', colour: 'truth', t: track.t, y }] : [];
  chart(byId('accuracy-charts'), {
    title: 'Position (m)', fromZero: true,
    series: [{ ...bound, y: track.major, low: scaled(track.major, 0), high: track.major }, ...error(track.error)],
  });
  chart(byId('accuracy-charts'), {
    title: 'Heading (rad)',
    series: [{ ...bound, low: scaled(track.yawBound, -1), high: track.yawBound }, ...error(track.yawError)],
  });
}

// One lane for the node's state, and one for each sensor.
function showTimeline() {
  const { track, sensors } = data, lane = 24;
  const stateColours = { tracking: 'estimate', 'dead reckoning': 'coasting', lost: 'refused', waiting: 'reckoning' };
  const figure = titled(byId('timeline-charts'), 'State and gaps', [
    { name: 'tracking', colour: 'estimate' }, { name: 'dead reckoning', colour: 'coasting' }, { name: 'waiting, or nothing in view', colour: 'reckoning' },
    { name: 'delivering', colour: 'truth' }, { name: 'lost, or a gap', colour: 'refused' }]);
  timePlot(figure, 28 + lane * (sensors.length + 1), 110, (pen, box, xOf, clip) => {
    ['state', ...sensors.map(sensor => sensor.name)].forEach((name, row) =>
      label(pen, name.slice(0, 16), box.left - 8, box.top + lane * (row + .5), 'right', 'text'));
    clip();
    const bars = (row, colourName, stretches) => stroke(pen, colourName, { width: 0, fill: 1 }, () =>
      stretches.forEach(([from, to]) => pen.rect(xOf(from), box.top + lane * row + 5, Math.max(xOf(to) - xOf(from), 1), lane - 10)));
    for (const [state, colourName] of Object.entries(stateColours)) {
      bars(0, colourName, data.spells.filter(spell => data.states[spell.state] === state).map(spell => [spell.from, spell.to]));
    }
    sensors.forEach((sensor, i) => {
      bars(i + 1, 'truth', [[sensor.first, sensor.last]]);
      bars(i + 1, 'reckoning', sensor.blind);
      bars(i + 1, 'refused', sensor.gaps);
    });
  });
  for (const { name, delay } of sensors) {
    chart(byId('delay-charts'), {
      title: `${name}: delay (s)`, height: 110, fromZero: true,
      series: [{ colour: 'estimate', t: delay.t, y: delay.y, dots: true }],
    });
  }
}

function showInnovations() {
  for (const { title, caption, used, refused } of data.innovations) {
    chart(byId('innovation-charts'), {
      title, caption, limits: [-5, 5], height: 170,
      series: [
        { name: '95 % bound', colour: 'reckoning', t: [0, data.duration], low: steady(-1.96), high: steady(1.96) },
        { name: 'used', colour: 'estimate', dots: true, ...used }, { name: 'refused', colour: 'refused', dots: true, ...refused }],
    });
  }
}

function showCalibration() {
  for (const { title, caption, given, t, value, sigma } of data.calibration) {
    const edge = side => value.map((v, i) => v + side * 2 * sigma[i]);
    // The first doubt dwarfs the last, so the scale follows the value and the final band.
    const [low, high] = extent([...value, given, edge(-1).at(-1), edge(1).at(-1)]), margin = (high - low) * .35;
    chart(byId('calibration-charts'), {
      title, caption, height: 115, limits: margin > 0 ? [low - margin, high + margin] : undefined,
      series: [
        { colour: 'reckoning', t: [0, data.duration], y: steady(given), dash: [4, 3] },
        { colour: 'estimate', t, y: value, low: edge(-1), high: edge(1) }],
    });
  }
}

showMap();
showAccuracy();
showTimeline();
showInnovations();
showCalibration();
clock.now = data.opening;
addEventListener('resize', redraw);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
redraw();
document.body.dataset.drawn = 'yes';
