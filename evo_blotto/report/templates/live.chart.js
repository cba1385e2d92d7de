// Draws each strategy's share over the turns. A point is a turn, followed by a count for each key.
function drawChart(chart, points, keys, lastTurn) {
  const em = parseFloat(getComputedStyle(chart).fontSize) * 0.85;
  const width = chart.clientWidth, height = chart.clientHeight, pen = chart.getContext("2d");
  chart.width = width * devicePixelRatio;
  chart.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);

  const [turn, ...counts] = points.at(-1);
  const players = counts.reduce((sum, count) => sum + count);
  const turns = Math.max(10, lastTurn);
  const x = (at) => 3.2 * em + (at / turns) * (width - 5 * em);
  const y = (share) => em + (1 - share) * (height - 3 * em);

  Object.assign(pen, { font: `${em}px sans-serif`, textBaseline: "middle", textAlign: "right", lineJoin: "round" });
  for (const share of [0, 0.5, 1]) {
    pen.fillStyle = "#e0e0e0";
    pen.fillRect(x(0), y(share) - 0.5, x(turns) - x(0), 1);
    pen.fillStyle = "#50575e";
    pen.fillText(`${100 * share}%`, x(0) - 0.4 * em, y(share));
  }
  pen.fillText(`turn ${turns.toLocaleString("en")}`, x(turns), y(0) + 1.3 * em);
  pen.textAlign = "center";
  pen.fillText("0", x(0), y(0) + 1.3 * em);

  keys.forEach(([, colour, , dashes], key) => {
    pen.beginPath();
    points.forEach((point) => pen.lineTo(x(point[0]), y(point[key + 1] / players)));
    Object.assign(pen, { strokeStyle: colour, lineWidth: 0.2 * em });
    pen.setLineDash(dashes.map((length) => 0.17 * em * length));
    pen.stroke();
  });

  // Each living strategy's line ends in its mark. Marks that would cover each other are stacked, in their lines' order.
  const living = [...counts.keys()].filter((key) => counts[key]).sort((a, b) => counts[a] - counts[b]);
  const size = 1.2 * em, across = x(turn) + 0.8 * em;
  let below = Infinity;
  living.forEach((key, place) => {
    const [, colour, mark] = keys[key];
    const highest = y(1) + size * (living.length - 1 - place);
    below = Math.min(below - size, Math.max(highest, y(counts[key] / players)));
    pen.fillStyle = colour;
    pen.fillRect(across - size / 2, below - size / 2, size, size);
    pen.fillStyle = ink(colour);
    pen.fillText(mark, across, below + 1);
  });
}
