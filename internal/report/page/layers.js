// What the map draws. Each function takes the pen, and the row of the track that holds now, or -1.
const { track, truth, landmarks, used, refused, fixes, events } = data;

const estimateAt = row => view.pixel(track.x[row], track.y[row]);
const ring = (pen, [x, y], radius) => { pen.moveTo(x + radius, y); pen.arc(x, y, radius, 0, 2 * Math.PI); };

// Draws the whole run faintly, and the half minute before now in full.
function drawPath(pen, thing, times, pixel, style = {}) {
  stroke(pen, thing, { width: 1.4, alpha: .75, ...style }, () => polyline(pen, 0, times.length - 1, pixel));
  stroke(pen, thing, { width: 2.5, ...style }, () => polyline(pen, Math.max(indexAt(times, clock.now - 30), 0), indexAt(times, clock.now), pixel));
}

// Draws the estimate where it is in one state. The line runs on to the next pose, so that the states join up.
function drawEstimate(pen, thing) {
  const within = row => row >= 0 && track.x[row] !== null && stateThings[track.state[row]] === thing;
  drawPath(pen, thing, track.t, row => (within(row) || within(row - 1)) && estimateAt(row));
}

function traceEllipse(pen, row) {
  const [x, y] = estimateAt(row), major = track.major[row] * view.scale, angle = -track.angle[row];
  pen.moveTo(x + major * Math.cos(angle), y + major * Math.sin(angle));
  pen.ellipse(x, y, major, track.minor[row] * view.scale, angle, 0, 2 * Math.PI);
}

function drawBounds(pen, now) {
  const taken = new Set(), cell = 45; // one to a cell of the screen, so that they stay apart at any zoom
  stroke(pen, 'bound', { alpha: .8, fill: .08 }, () => track.t.forEach((_, row) => {
    const at = estimateAt(row), name = at && at.map(v => Math.floor(v / cell)).join();
    if (!at || !view.holds(at, -20) || taken.has(name)) return;
    taken.add(name);
    traceEllipse(pen, row);
  }));
  if (now >= 0) stroke(pen, 'bound', { width: 1.5, fill: .3 }, () => traceEllipse(pen, now));
}

// Returns the true place now, or null. Beside a pose it is that of the pose's own stamp.
function truePlace(now) {
  const row = indexAt(truth.t, clock.now), place = now >= 0 ? [track.truthX[now], track.truthY[now]] : [truth.x[row], truth.y[row]];
  return Number.isFinite(place[0]) ? place : null;
}

function drawTruth(pen, now) {
  drawPath(pen, 'truth', truth.t, row => view.pixel(truth.x[row], truth.y[row]));
  const place = truePlace(now);
  if (place) stroke(pen, 'truth', { width: 2.5 }, () => [13, 1].forEach(radius => ring(pen, view.pixel(...place), radius)));
}

// Draws the sightings of the last moment.
function drawRays(pen, thing, rays) {
  const recent = Math.max(1, 2 * data.duration / (used.t.length + refused.t.length + 1));
  stroke(pen, thing, { alpha: .6 }, () => {
    for (let i = indexAt(rays.t, clock.now); i >= 0 && rays.t[i] > clock.now - recent; i--) {
      if (rays.x[i] === null) continue;
      pen.moveTo(...view.pixel(rays.fromX[i], rays.fromY[i]));
      pen.lineTo(...view.pixel(rays.x[i], rays.y[i]));
    }
  });
}

function drawRefused(pen, now) {
  stroke(pen, 'refused', { width: 1.3, alpha: refused.t.length > 300 ? .45 : .9 }, () => refused.x.forEach((x, i) => {
    const at = view.pixel(x, refused.y[i]);
    for (const slant of at ? [-3, 3] : []) {
      pen.moveTo(at[0] - 3, at[1] - slant);
      pen.lineTo(at[0] + 3, at[1] + slant);
    }
  }));
  if (now >= 0) drawRays(pen, 'refused', refused);
}

function drawFixes(pen) {
  stroke(pen, 'fix', { width: 0, fill: .7 }, () => fixes.x.forEach((x, i) => {
    const at = view.pixel(x, fixes.y[i]);
    if (at) pen.rect(at[0] - 1.2, at[1] - 1.2, 2.4, 2.4);
  }));
}

function drawLandmarks(pen) {
  const shown = landmarks.map(landmark => ({ ...landmark, at: view.pixel(landmark.x, landmark.y) })).filter(({ at }) => view.holds(at, -20));
  const size = shown.length > 200 ? 2.5 : 5, written = [];
  for (const { id, at: [x, y], seen, seems } of shown) {
    const thing = seems ? 'suspect' : 'landmark';
    stroke(pen, thing, { width: 1.2, fill: seen ? 1 : 0 }, () => {
      polyline(pen, 0, 3, i => [x + size * [1, 0, -1, 0][i], y + size * [0, 1, 0, -1][i]]);
      pen.closePath();
    });
    const text = id.slice(0, 24), right = x + 8 + pen.measureText(text).width;
    if (shown.length > 200 || written.some(other => Math.abs(other.y - y) < 11 && other.x < right && x + 8 < other.right)) continue;
    written.push({ x: x + 8, y, right });
    label(pen, text, x + 8, y - 7, 'left', thing);
  }
}

// Draws where each suspect seems to be.
function drawSuspects(pen) {
  for (const { x, y, seems } of landmarks.filter(landmark => landmark.seems)) {
    stroke(pen, 'suspect', { width: 1.5, dash: [3, 2] }, () => polyline(pen, 0, 1, i => view.pixel(...i ? seems : [x, y])));
    stroke(pen, 'suspect', { width: 1.5 }, () => ring(pen, view.pixel(...seems), 6));
  }
}

// Each number stands on a stalk, clear of the robot.
function drawEvents(pen) {
  for (const event of events.filter(({ place }) => place[0] !== null)) {
    const [x, y] = view.pixel(...event.place), side = event.number % 2 ? -14 : 14;
    stroke(pen, 'event', { width: 2 }, () => polyline(pen, 0, 1, i => [x + i * side, y - i * 22]));
    badge(pen, event, x + side, y - 22);
  }
}

function drawRobot(pen, now) {
  const [x, y] = estimateAt(now);
  const corners = [[12, 0], [9, 2.4], [3, Math.PI], [9, -2.4]].map(([reach, turn]) =>
    [x + reach * Math.cos(track.yaw[now] + turn), y - reach * Math.sin(track.yaw[now] + turn)]);
  stroke(pen, 'text', { fill: 1 }, () => { polyline(pen, 0, 3, i => corners[i]); pen.closePath(); });
}

function drawGrid(pen) {
  const [originX, originY] = data.origin, { width, height } = view;
  const reach = Math.max(width, height) / 2; // one step for both axes keeps the cells square
  const along = centre => ticks(centre - reach / view.scale, centre + reach / view.scale, reach / 35);
  for (const { value, text } of along(view.x + originX)) {
    const [x] = view.pixel(value - originX, 0);
    stroke(pen, 'rule', {}, () => { pen.moveTo(x, 0); pen.lineTo(x, height); });
    if (x > 50 && x < width - 50) label(pen, text + ' m', x + 4, height - 9, 'left');
  }
  for (const { value, text } of along(view.y + originY)) {
    const [, y] = view.pixel(0, value - originY);
    stroke(pen, 'rule', {}, () => { pen.moveTo(0, y); pen.lineTo(width, y); });
    if (y > 16 && y < height - 20) label(pen, text + ' m', 4, y - 7, 'left');
  }
}

const wasIn = thing => track.state.some(state => stateThings[state] === thing);

// From the bottom up.
const layers = [
  { thing: 'odometry', has: data.global && track.t.length, draw: pen => drawPath(pen, 'odometry', track.t, row => view.pixel(track.reckonedX[row], track.reckonedY[row]), { dash: [5, 3] }) },
  { thing: 'fix', has: fixes.x.length, draw: drawFixes },
  { thing: 'bound', has: track.t.length, draw: drawBounds },
  { thing: 'truth', has: data.hasTruth, draw: drawTruth },
  { thing: 'tracking', has: wasIn('tracking'), draw: pen => drawEstimate(pen, 'tracking') },
  { thing: 'reckoning', has: wasIn('reckoning'), draw: pen => drawEstimate(pen, 'reckoning') },
  { thing: 'refused', has: refused.x.some(x => x !== null), draw: drawRefused },
  { thing: 'used', has: used.t.length, draw: (pen, now) => now >= 0 && drawRays(pen, 'used', used) },
  { thing: 'landmark', has: landmarks.length, draw: drawLandmarks },
  { thing: 'suspect', has: landmarks.some(landmark => landmark.seems), draw: drawSuspects },
  { thing: 'event', has: events.length, draw: drawEvents },
].filter(layer => layer.has);

// Returns the rectangle that Fit shows: the estimate, the truth, the fixes and the landmarks that were seen.
function everything() {
  const seen = landmarks.some(landmark => landmark.seen) ? landmarks.filter(landmark => landmark.seen) : track.t.length ? [] : landmarks;
  const swept = values => values.flatMap((v, row) => v === null ? [] : [-1, 1].map(side => v + side * Math.min(track.minor[row], 5)));
  const [[left, right], [bottom, top]] = ['x', 'y'].map(axis => extent([...swept(track[axis]), ...truth[axis], ...fixes[axis], ...seen.map(landmark => landmark[axis])]));
  return { left, right, bottom, top };
}
