// The map: it draws the layers at the clock's moment, and says what is there.
function showMap() {
  const canvas = byId('map-canvas'), whole = everything();
  let picked = null;

  // What can be pointed at. Those without a place can still be stepped through.
  const refusals = refused.t.map((time, i) => ({
    thing: 'refused', time, place: [refused.x[i], refused.y[i]], text: `Refused at ${time.toFixed(2)} s: ${data.reasons[refused.reason[i]]}`,
  }));
  const marks = [
    ...events.map(event => ({ thing: 'event', time: event.at, place: event.place, text: event.text })),
    ...refusals,
    ...landmarks.map(({ id, x, y, seems }) => ({ thing: 'landmark', place: [x, y], text: `Landmark ${id}${seems ? ': ' + things.suspect : ''}` })),
  ];

  for (const layer of layers) {
    const entry = element(byId('layers'), 'label');
    layer.box = element(entry, 'input', { type: 'checkbox', checked: true, onchange: draw });
    key(entry, layer.thing);
  }
  const shown = () => layers.filter(layer => layer.box.checked);

  // Returns the place of the robot, or its true place while it has no pose, or null.
  function robot() {
    const now = poseAt(clock.now);
    return now >= 0 ? [track.x[now], track.y[now]] : truePlace(now);
  }

  function draw() {
    const { pen, width, height } = surface(canvas, paper.mapHeight), now = poseAt(clock.now);
    Object.assign(view, { width, height });
    if (view.fitted) view.fit(whole);
    if (view.following && robot()) [view.x, view.y] = robot();
    drawGrid(pen);
    shown().forEach(layer => layer.draw(pen, now));
    if (now >= 0) drawRobot(pen, now);
    if (Number.isFinite(picked?.place[0])) stroke(pen, 'text', { width: 1.5, dash: [3, 2] }, () => ring(pen, view.pixel(...picked.place), 10));
    byId('follow').setAttribute('aria-pressed', view.following);
    byId('picked').textContent = picked?.text ?? '';
    describe(now);
  }

  function describe(now) {
    const state = stateAt(clock.now), parts = [clock.now.toFixed(2) + ' s', things[state]];
    Object.assign(byId('no-pose'), { hidden: now >= 0, textContent: 'No pose: ' + things[state] }).style.setProperty('--tone', `var(--${state})`);
    if (now >= 0) {
      const fixed = (column, offset = 0) => (column[now] + offset).toFixed(3);
      parts.push(`x ${fixed(track.x, data.origin[0])} m`, `y ${fixed(track.y, data.origin[1])} m`, `heading ${fixed(track.yaw)} rad`);
      if (track.error[now] !== null) parts.push(`error ${fixed(track.error)} m`);
      parts.push(`${things.bound} ${fixed(track.major)} m`, 'stamp ' + track.stamp[now].toFixed(2));
    }
    byId('readout').textContent = parts.map(part => part.replaceAll(' ', '\u00a0')).join(' · ');
  }

  // Pointing keeps the last mark until another is met. A click or a tap on nothing drops it.
  function pick([x, y], reach, pressed) {
    const visible = shown().map(layer => layer.thing);
    let nearest = pressed ? null : picked;
    for (const mark of marks) {
      const at = visible.includes(mark.thing) && view.pixel(...mark.place), distance = at ? Math.hypot(at[0] - x, at[1] - y) : Infinity;
      if (distance < reach) [nearest, reach] = [mark, distance];
    }
    if (nearest === picked) return;
    picked = nearest;
    draw();
  }

  function stepRefusal(direction) {
    const current = picked?.time === clock.now ? refusals.indexOf(picked) : -1;
    const next = current >= 0 ? current + direction : indexAt(refused.t, clock.now) + (direction > 0 ? 1 : 0);
    picked = refusals.at(next % refusals.length);
    seek(picked.time);
    if (picked.place[0] !== null) view.reveal(...picked.place);
    draw();
  }

  const act = action => () => { action(); draw(); };
  const zoom = factor => act(() => {
    if (robot()) view.reveal(...robot());
    view.zoom(factor, robot() ? view.pixel(...robot()) : [view.width / 2, view.height / 2]);
  });
  const pan = (right, down) => act(() => view.pan(40 * right, 40 * down));
  const fit = act(() => Object.assign(view, { fitted: true, following: false }));

  steerView(canvas, { moved: draw, pick });
  onKeys(canvas, {
    ArrowLeft: pan(1, 0), ArrowRight: pan(-1, 0), ArrowUp: pan(0, 1), ArrowDown: pan(0, -1),
    '+': zoom(1.6), '=': zoom(1.6), '-': zoom(1 / 1.6), 0: fit,
  });
  byId('zoom-in').onclick = zoom(1.6);
  byId('zoom-out').onclick = zoom(1 / 1.6);
  byId('fit').onclick = fit;
  byId('follow').onclick = act(() => Object.assign(view, { following: !view.following, fitted: false }));
  byId('refusals').hidden = !refusals.length;
  byId('refusal-back').onclick = () => stepRefusal(-1);
  byId('refusal-on').onclick = () => stepRefusal(1);
  for (const link of document.querySelectorAll('a[data-time]')) {
    link.onclick = () => {
      seek(Number(link.dataset.time));
      return !link.closest('#map'); // from the charts, the map is in view already
    };
  }

  let drawnAt = null;
  onSeek.push(() => {
    if (clock.now !== drawnAt && !view.fitted && robot()) view.reveal(...robot());
    drawnAt = clock.now;
    draw();
  });
}
