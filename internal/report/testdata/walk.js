// Goes through a report in any browser, and returns what is wrong with it.
function walk() {
  const faults = [], want = (fact, what) => fact || faults.push(what);
  function pixels(canvas) { // of a copy, since Chromium warns of a canvas that is read twice
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    pen.drawImage(canvas, 0, 0);
    return new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  }
  const coloured = canvas => pixels(canvas).some(pixel => {
    const [red, green, blue, alpha] = [0, 8, 16, 24].map(shift => pixel >>> shift & 255);
    return alpha > 40 && Math.max(red, green, blue) - Math.min(red, green, blue) > 36; // the grid and its labels are grey
  });
  for (const plot of document.querySelectorAll('.plot')) want(coloured(plot.querySelector('canvas')), plot.ariaLabel + ' is empty');

  const drawRobotAsUsual = drawRobot;
  for (let share = 0; share <= 1; share += 1 / 16) {
    let drawn = false;
    drawRobot = (...given) => { drawn = true; drawRobotAsUsual(...given); };
    seek(share * data.duration);
    const when = ' at ' + byId('readout').textContent, posed = /tracking|dead.reckoning/.test(when);
    want(drawn === posed, 'the robot is wrongly drawn or left out' + when);
    want(byId('no-pose').hidden === posed, 'the map does not say whether there is a pose' + when);
    want(!/NaN|undefined|null|Infinity|\+Inf|%!|°/.test(document.body.innerText), 'a figure is garbled or in degrees' + when);
    const cursors = [...document.querySelectorAll('.cursor:not(.pointed)')].map(cursor => Math.round(cursor.getBoundingClientRect().x));
    want(new Set(cursors).size === 1, 'the cursors do not line up' + when);
  }
  drawRobot = drawRobotAsUsual;

  want(fixes.x.every((x, i) => view.holds(view.pixel(x, fixes.y[i]), 0)), 'Fit leaves out a fix');
  want(new Set(Object.keys(things).map(colour)).size === Object.keys(things).length, 'two things have one colour');
  if (refused.t.length) {
    byId('refusal-on').click();
    want(/^Refused at .* of sensor .*: \w/.test(byId('picked').textContent), 'a refusal has no reason');
  }
  document.querySelector('details').open = true;
  want(document.documentElement.scrollWidth <= document.documentElement.clientWidth, 'the page is wider than the window');
  for (const cell of document.querySelectorAll('td')) {
    want(cell.getBoundingClientRect().right <= cell.closest('section').getBoundingClientRect().right, 'a column is out of sight: ' + cell.textContent);
  }
  return faults;
}
