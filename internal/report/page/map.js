// The map, with its zoom and its time slider. Coordinates are metres from data.origin.
function showMap() {
  const { track, landmarks, used, refused, fixes } = data, canvas = byId('map-canvas');
  const last = track.t.length - 1, trailSeconds = 30;
  const view = { x: 0, y: 0, scale: 1, follow: false }; // the centre, and pixels to a metre
  let pen, width, height, now;

  const place = (x, y) => x === null ? null : [width / 2 + (x - view.x) * view.scale, height / 2 - (y - view.y) * view.scale];
  const visible = ([x, y]) => x > -20 && y > -20 && x < width + 20 && y < height + 20;
  const estimateAt = i => place(track.x[i], track.y[i]);

  // Draws the whole run faintly, and the stretch before the slider's instant in full.
  function path(colourName, point, style = {}) {
    stroke(pen, colourName, { width: 1.4, alpha: .75, ...style }, () => polyline(pen, 0, last, point));
    const first = Math.max(indexAt(track.t, clock.now - trailSeconds), 0);
    stroke(pen, colourName, { width: 2.5, ...style }, () => polyline(pen, first, now, point));
  }

  function ellipse(i) {
    const [x, y] = estimateAt(i), major = track.major[i] * view.scale, angle = -track.angle[i];
    pen.moveTo(x + major * Math.cos(angle), y + major * Math.sin(angle));
    pen.ellipse(x, y, major, track.minor[i] * view.scale, angle, 0, 2 * Math.PI);
  }

  function drawEllipses() {
    const taken = new Set(), cell = 45; // one to a cell of the screen, so that they stay apart at any zoom
    stroke(pen, 'estimate', { alpha: .5, fill: .06 }, () => track.t.forEach((_, i) => {
      const at = estimateAt(i), key = at && at.map(v => Math.floor(v / cell)).join();
      if (!at || !visible(at) || taken.has(key)) return;
      taken.add(key);
      ellipse(i);
    }));
  }

  function drawEstimate() {
    path('estimate', estimateAt);
    if (!data.global) return;
    stroke(pen, 'coasting', { width: 2 }, () => polyline(pen, 0, last, i => data.states[track.state[i]] === 'dead reckoning' && estimateAt(i)));
  }

  function drawCrosses(colourName, indices) {
    stroke(pen, colourName, { width: 1.3, alpha: indices.length > 300 ? .45 : .9 }, () => indices.forEach(i => {
      const at = place(refused.x[i], refused.y[i]);
      if (!at) return;
      for (const slant of [-3, 3]) {
        pen.moveTo(at[0] - 3, at[1] - slant);
        pen.lineTo(at[0] + 3, at[1] + slant);
      }
    }));
  }

  function drawFixes() {
    stroke(pen, 'landmark', { width: 0, fill: .7 }, () => fixes.x.forEach((_, i) => {
      const at = place(fixes.x[i], fixes.y[i]);
      if (at) pen.rect(at[0] - 1.2, at[1] - 1.2, 2.4, 2.4);
    }));
  }

  function drawLandmarks() {
    const shown = landmarks.map(landmark => ({ ...landmark, at: place(landmark.x, landmark.y) })).filter(({ at }) => visible(at));
    const size = shown.length > 200 ? 2.5 : 6, written = [];
    for (const { id, at: [x, y], seen, seems } of shown) {
      const colourName = seems ? 'refused' : 'landmark';
      stroke(pen, colourName, { width: 1.2, fill: seen ? 1 : 0 }, () => {
        polyline(pen, 0, 3, i => [x + size * [1, 0, -1, 0][i], y + size * [0, 1, 0, -1][i]]);
        pen.closePath();
      });
      if (seems) {
        const [toX, toY] = place(...seems);
        stroke(pen, colourName, { width: 1.5, dash: [3, 2] }, () => { pen.moveTo(x, y); pen.lineTo(toX, toY); });
        stroke(pen, colourName, { width: 1.5 }, () => pen.arc(toX, toY, 6, 0, 2 * Math.PI));
      }
      const text = id.slice(0, 24), right = x + 8 + pen.measureText(text).width;
      if (shown.length > 200 || written.some(other => Math.abs(other.y - y) < 11 && other.x < right && x + 8 < other.right)) continue;
      written.push({ x: x + 8, y, right });
      label(pen, text, x + 8, y - 7, 'left', colourName);
    }
  }

  // Draws the sightings of the last moment.
  function drawRays() {
    const recent = Math.max(1, 2 * data.duration / (used.t.length + 1));
    for (const [set, colourName] of [[used, 'landmark'], [refused, 'refused']]) {
      stroke(pen, colourName, { alpha: .6 }, () => {
        for (let i = indexAt(set.t, clock.now); i >= 0 && set.t[i] > clock.now - recent; i--) {
          if (set.x[i] === null) continue;
          pen.moveTo(...place(set.fromX[i], set.fromY[i]));
          pen.lineTo(...place(set.x[i], set.y[i]));
        }
      });
    }
  }

  function drawRobot() {
    if (now < 0 || track.x[now] === null) return;
    const [x, y] = estimateAt(now);
    const corners = [[12, 0], [9, 2.4], [3, Math.PI], [9, -2.4]].map(([reach, turn]) =>
      [x + reach * Math.cos(track.yaw[now] + turn), y - reach * Math.sin(track.yaw[now] + turn)]);
    stroke(pen, 'estimate', { width: 1.5, fill: .18 }, () => ellipse(now));
    stroke(pen, 'text', { fill: 1 }, () => { polyline(pen, 0, 3, i => corners[i]); pen.closePath(); });
  }

  function drawGrid() {
    const [originX, originY] = data.origin, spacing = 110;
    const along = (centre, pixels) => ticks(centre - pixels / 2 / view.scale, centre + pixels / 2 / view.scale, pixels / spacing * 1.6);
    const longest = Math.max(width, height); // one step for both axes keeps the cells square
    for (const { value, text } of along(view.x + originX, longest)) {
      const [x] = place(value - originX, 0);
      stroke(pen, 'rule', {}, () => { pen.moveTo(x, 0); pen.lineTo(x, height); });
      if (x > 50 && x < width - 50) label(pen, text + ' m', x + 4, height - 9, 'left');
    }
    for (const { value, text } of along(view.y + originY, longest)) {
      const [, y] = place(0, value - originY);
      stroke(pen, 'rule', {}, () => { pen.moveTo(0, y); pen.lineTo(width, y); });
      if (y > 16 && y < height - 20) label(pen, text + ' m', 4, y - 7, 'left');
    }
  }

  const isStranger = i => data.verdicts[refused.verdict[i]] === 'id not in the map';
  const strangers = [...refused.t.keys()].filter(isStranger), misfits = [...refused.t.keys()].filter(i => !isStranger(i));

  // From the bottom up.
  const layers = [
    { name: 'unmapped ids', colour: 'reckoning', has: strangers.length, draw: () => drawCrosses('reckoning', strangers) },
    { name: 'dead reckoning', colour: 'reckoning', has: data.global, draw: () => path('reckoning', i => place(track.reckonedX[i], track.reckonedY[i]), { dash: [5, 3] }) },
    { name: 'truth', colour: 'truth', has: data.hasTruth, draw: () => path('truth', i => place(track.truthX[i], track.truthY[i])) },
    { name: 'fixes', colour: 'landmark', has: fixes.x.length, draw: drawFixes },
    { name: '95 % ellipses', colour: 'estimate', has: true, draw: drawEllipses },
    { name: data.smoothed ? 'smoothed estimate' : 'estimate', colour: 'estimate', has: true, draw: drawEstimate },
    { name: 'refused sightings', colour: 'refused', has: misfits.length, draw: () => drawCrosses('refused', misfits) },
    { name: 'sightings now', colour: 'landmark', has: used.t.length + refused.t.length, draw: drawRays },
    { name: 'landmarks', colour: 'landmark', has: landmarks.length, draw: drawLandmarks },
  ].filter(layer => layer.has);
  for (const layer of layers) {
    const entry = element(byId('layers'), 'label');
    layer.box = element(entry, 'input', { type: 'checkbox', checked: true, onchange: draw });
    layer.box.style.accentColor = `var(--${layer.colour})`;
    entry.append(layer.name);
  }
  if (data.global && track.state.some(state => data.states[state] === 'dead reckoning')) {
    swatch(element(byId('layers'), 'span'), 'coasting', 'uncorrected');
  }

  function draw() {
    ({ pen, width, height } = surface(canvas));
    now = indexAt(track.t, clock.now);
    if (view.follow && now >= 0 && track.x[now] !== null) Object.assign(view, { x: track.x[now], y: track.y[now] });
    drawGrid();
    layers.filter(layer => layer.box.checked).forEach(layer => layer.draw());
    drawRobot();
    byId('time').value = clock.now;
    byId('follow').setAttribute('aria-pressed', view.follow);
    byId('readout').textContent = describe();
  }

  function describe() {
    const parts = [clock.now.toFixed(1) + ' s', now < 0 ? 'waiting' : data.states[track.state[now]]];
    if (now >= 0 && track.x[now] !== null) {
      const fixed = (column, offset = 0) => (column[now] + offset).toFixed(3);
      parts.push(`x ${fixed(track.x, data.origin[0])} m`, `y ${fixed(track.y, data.origin[1])} m`, `yaw ${fixed(track.yaw)} rad`,
        `95 % within ${fixed(track.major)} m and ${fixed(track.yawBound)} rad`);
      if (track.error[now] !== null) parts.push(`error ${fixed(track.error)} m`);
      parts.push('stamp ' + track.stamp[now].toFixed(2));
    }
    return parts.join('  ·  ');
  }

  function fit() {
    const seen = landmarks.some(landmark => landmark.seen) ? landmarks.filter(landmark => landmark.seen) : last < 0 ? landmarks : [];
    const swept = values => values.flatMap((v, i) => v === null ? [] : [v - Math.min(track.minor[i], 5), v + Math.min(track.minor[i], 5)]);
    const [left, right] = extent([...swept(track.x), ...track.truthX, ...seen.map(landmark => landmark.x)]);
    const [bottom, top] = extent([...swept(track.y), ...track.truthY, ...seen.map(landmark => landmark.y)]);
    const scale = Math.min((canvas.clientWidth - 70) / Math.max(right - left, 1), (canvas.clientHeight - 70) / Math.max(top - bottom, 1));
    Object.assign(view, left <= right ? { x: (left + right) / 2, y: (bottom + top) / 2, scale } : { scale: 50 }, { follow: false });
    draw();
  }

  // Zooms about a point, given in pixels from the centre.
  function zoom(factor, x = 0, y = 0) {
    const scale = Math.min(Math.max(view.scale * factor, 1e-4), 2e4), shift = 1 / view.scale - 1 / scale;
    Object.assign(view, { x: view.x + x * shift, y: view.y - y * shift, scale });
    draw();
  }

  // Names the landmark or refused sighting under the pointer.
  function identify({ offsetX, offsetY }) {
    const near = (x, y) => x !== null && Math.hypot(place(x, y)[0] - offsetX, place(x, y)[1] - offsetY) < 7;
    const landmark = landmarks.find(({ x, y }) => near(x, y)), i = refused.x.findIndex((x, k) => near(x, refused.y[k]));
    canvas.title = landmark ? 'Landmark ' + landmark.id
      : i >= 0 ? `Refused at ${refused.t[i].toFixed(1)} s: ${data.verdicts[refused.verdict[i]]}` : '';
  }

  let grabbed = null, playing = 0;
  canvas.onpointerdown = event => { grabbed = event; canvas.setPointerCapture(event.pointerId); };
  canvas.onpointerup = canvas.onpointercancel = () => { grabbed = null; };
  canvas.onpointermove = event => {
    if (!grabbed) return identify(event);
    view.x -= (event.clientX - grabbed.clientX) / view.scale;
    view.y += (event.clientY - grabbed.clientY) / view.scale;
    view.follow = false;
    grabbed = event;
    draw();
  };
  canvas.onwheel = event => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? .05 : .002)), event.offsetX - width / 2, event.offsetY - height / 2);
  };
  byId('zoom-in').onclick = () => zoom(1.6);
  byId('zoom-out').onclick = () => zoom(1 / 1.6);
  byId('fit').onclick = fit;
  byId('follow').onclick = () => { view.follow = !view.follow; draw(); };
  Object.assign(byId('time'), { max: data.duration, oninput: event => seek(Number(event.target.value)) });

  function play(on) {
    clearInterval(playing);
    byId('play').setAttribute('aria-pressed', on);
    if (on && clock.now >= data.duration) seek(0);
    const step = Math.max(data.duration / 1500, .04); // any run plays within a minute
    playing = on ? setInterval(() => clock.now < data.duration ? seek(clock.now + step) : play(false), 40) : 0;
  }
  byId('play').onclick = () => play(!playing);

  onSeek.push(draw);
  fit();
}
