// The moment that is shown, and its controls. Times are seconds into the recording.

// The charts span from and to. Pointed is the time under the mouse, or null.
const clock = { now: 0, from: 0, to: data.duration, pointed: null };
const onSeek = [], onPoint = [], onRedraw = [];

function seek(time) {
  clock.now = clamp(time, 0, data.duration);
  onSeek.forEach(listener => listener());
  point(null);
}

function point(time) {
  clock.pointed = time;
  onPoint.forEach(listener => listener());
}

function redraw() {
  onRedraw.forEach(listener => listener());
  seek(clock.now);
}

function showStretch(from, to) {
  Object.assign(clock, { from: Math.max(from, 0), to: Math.min(to, data.duration) });
  byId('whole-run').hidden = clock.to - clock.from === data.duration;
  redraw();
}

// Zooms the charts about the moment that is shown.
function zoomTime(factor) {
  const half = Math.max((clock.to - clock.from) / factor, .1) / 2;
  showStretch(clock.now - half, clock.now + half);
}

// Returns the row of the track that holds at a time, or -1 if no pose was being published.
function poseAt(time) {
  if (data.silences.some(([from, to]) => from < time && time < to)) return -1;
  const row = indexAt(data.track.t, time);
  return row < 0 || data.track.x[row] === null ? -1 : row;
}

// Returns the node's state at a time, as a thing.
function stateAt(time) {
  const row = poseAt(time);
  if (row >= 0) return stateThings[data.track.state[row]];
  const state = stateThings[data.spells.findLast(spell => spell.from <= time).state];
  return state === 'lost' || state === 'waiting' ? state : 'silent';
}

// Goes to the next pose in a direction, or a tenth of a second on where there is none.
function step(direction) {
  const { t, x } = data.track, ahead = (time, row) => (time - clock.now) * direction > 0 && x[row] !== null;
  const next = direction > 0 ? t.find(ahead) : t.findLast(ahead);
  seek(next !== undefined && poseAt((clock.now + next) / 2) >= 0 ? next : Math.round(clock.now * 100 + direction * 10) / 100);
}

const stepKeys = { ArrowLeft: () => step(-1), ArrowRight: () => step(1) };

function showClock() {
  const speeds = [.25, 1, 4, 16, 64, 256], slider = byId('time');
  for (const speed of speeds) element(byId('speed'), 'option', { value: speed, textContent: speed + '×' });
  byId('speed').value = speeds.find(speed => speed >= 1 && data.duration / speed < 120) ?? speeds.at(-1);

  let timer = 0;
  function play(on) {
    clearInterval(timer);
    byId('play').setAttribute('aria-pressed', on);
    if (on && clock.now >= data.duration) seek(0);
    let before = performance.now();
    timer = on && setInterval(() => {
      const now = performance.now();
      seek(clock.now + (now - before) / 1000 * byId('speed').value);
      before = now;
      if (clock.now >= data.duration) play(false);
    }, 40);
  }
  byId('play').onclick = () => play(!timer);
  byId('step-back').onclick = () => step(-1);
  byId('step-on').onclick = () => step(1);
  byId('whole-run').onclick = () => showStretch(0, data.duration);
  onKeys(Object.assign(slider, { max: data.duration, oninput: () => seek(slider.valueAsNumber) }), stepKeys);
  onSeek.push(() => Object.assign(slider, { value: clock.now, ariaValueText: clock.now.toFixed(2) + ' s' }));
}
