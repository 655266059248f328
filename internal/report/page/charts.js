// The charts of the page, and its start.
const scaled = (values, factor) => values.map(value => value === null ? null : value * factor);
const steady = value => [value, value];
const wholeRun = [0, data.duration];

// The stretches of the run by state, as the map shows it.
const states = (() => {
  const edges = [...new Set([...wholeRun, ...data.silences.flat(), ...data.spells.map(spell => spell.from)])].sort((a, b) => a - b);
  const stateOf = ([from, to]) => stateAt((from + to) / 2);
  // The instant between a last pose and the change of state is no silence, nor is the first of the run a wait.
  const counts = stretch => stretch[1] - stretch[0] > .25 || !['silent', 'waiting'].includes(stateOf(stretch));
  const stretches = edges.slice(1).map((to, i) => [edges[i], to]).filter(counts);
  return Object.entries(Object.groupBy(stretches, stateOf)).map(([thing, stretches]) => ({ thing, stretches }));
})();

// One lane for the node's state, one for its events, and one for each sensor.
function showTimeline() {
  const height = 32, lanes = [
    { name: 'state', parts: states },
    ...events.length ? [{ name: things.event, parts: [{ thing: 'event', stretches: events.map(event => [event.since, event.at]) }], events }] : [],
    ...data.sensors.map(({ name, first, last, blind, gaps }) => ({
      name, parts: [{ thing: 'message', stretches: [[first, last]] }, { thing: 'blind', stretches: blind }, { thing: 'gap', stretches: gaps }],
    })),
  ];
  const drawn = new Set(lanes.flatMap(lane => lane.parts).filter(part => part.stretches.length).map(part => part.thing));
  timePlot(byId('timeline-charts'), {
    title: 'State and sensors', keys: [...drawn].map(thing => ({ thing })), height: margin.top + margin.bottom + height * lanes.length,
    paint(pen, box, xOf, clip) {
      clip();
      lanes.forEach((lane, row) => {
        const top = box.top + height * row;
        label(pen, lane.name, box.left + 2, top + 6, 'left', 'text');
        lane.parts.forEach(({ thing, stretches }) => bars(pen, thing, stretches, xOf, top + 15, 12));
        lane.events?.forEach(event => badge(pen, event, xOf(event.at), top + 21));
      });
    },
  });
}

function showAccuracy() {
  const { t } = track, shades = states.filter(({ thing }) => thing !== 'tracking' && thing !== 'reckoning');
  chart(byId('accuracy-charts'), {
    title: 'Position (m)', fromZero: true, shades,
    series: [{ thing: 'bound', t, low: scaled(track.major, 0), high: track.major }, { thing: 'error', t, y: track.error }],
  });
  chart(byId('accuracy-charts'), {
    title: 'Heading (rad)', shades,
    series: [{ thing: 'bound', t, low: scaled(track.yawBound, -1), high: track.yawBound }, { thing: 'error', t, y: track.yawError }],
  });
}

function showInnovations() {
  for (const { title, caption, used, refused } of data.innovations) {
    chart(byId('innovation-charts'), {
      title, caption, limits: [-5, 5],
      series: [
        { thing: 'bound', guide: true, t: wholeRun, low: steady(-1.96), high: steady(1.96) },
        { thing: 'used', dots: true, ...used }, { thing: 'refused', dots: true, ...refused }],
    });
  }
}

function showDelays() {
  for (const { name, delay } of data.sensors) {
    chart(byId('delay-charts'), { title: `${name} (s)`, height: 80, fromZero: true, series: [{ thing: 'message', dots: true, ...delay }] });
  }
  byId('delays').hidden = !byId('delay-charts').children.length;
}

function showCalibration() {
  for (const { title, caption, given, t, value, sigma } of data.calibration) {
    const edge = side => value.map((v, i) => sigma[i] ? v + side * 1.96 * sigma[i] : null);
    // The first doubt dwarfs the last, so the scale follows the value and the final band.
    const [low, high] = extent([...value, given, edge(-1).at(-1), edge(1).at(-1)]), room = (high - low) * .35;
    chart(byId('calibration-charts'), {
      title, caption, height: 90, limits: room > 0 ? [low - room, high + room] : undefined,
      series: [
        { thing: 'given', guide: true, t: wholeRun, y: steady(given), dash: [4, 3] },
        { thing: 'bound', t, low: edge(-1), high: edge(1) }, { thing: 'learnt', t, y: value }],
    });
  }
}

// On a phone each cell stands under the name of its column.
for (const cell of document.querySelectorAll('.stacks td')) cell.dataset.column = cell.closest('table').rows[0].cells[cell.cellIndex].textContent;

showClock();
showMap();
showTimeline();
if (byId('accuracy')) showAccuracy();
showInnovations();
showDelays();
showCalibration();
clock.now = data.opening;
addEventListener('resize', redraw);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
for (const name of ['beforeprint', 'afterprint']) {
  addEventListener(name, () => {
    document.documentElement.classList.toggle('printing', name === 'beforeprint');
    redraw();
  });
}
redraw();
document.body.dataset.drawn = 'yes';
