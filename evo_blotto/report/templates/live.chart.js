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
  // Many strategies have small shares, and their lines need the room.
  const largest = Math.max(...points.flatMap((point) => point.slice(1))) / players;
  const top = [0.2, 0.5, 1].find((share) => share >= largest);
  const x = (at) => 3.2 * em + (at / turns) * (width - 7.5 * em);
  const y = (share) => em + (1 - share / top) * (height - 3 * em);

  Object.assign(pen, { font: `${em}px sans-serif`, textBaseline: "middle", textAlign: "right", lineJoin: "round" });
  for (const share of [0, top / 2, top]) {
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

  // A thin thread ties the end of each living strategy's line to its mark, which others may have pushed aside.
  const living = [...counts.keys()].filter((key) => counts[key]).sort((a, b) => counts[b] - counts[a]);
  const size = 1.2 * em, across = x(turn) + 3.5 * em;
  const ends = living.map((key) => y(counts[key] / players));
  const places = spreadOut(ends, size, y(top), y(0));
  pen.setLineDash([]);
  living.forEach((key, place) => {
    const [, colour, mark] = keys[key];
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 0.1 * em });
    pen.beginPath();
    pen.moveTo(x(turn), ends[place]);
    pen.lineTo(across - size / 2, places[place]);
    pen.stroke();
    pen.beginPath();
    pen.arc(x(turn), ends[place], 0.2 * em, 0, 2 * Math.PI);
    pen.fill();
    pen.fillRect(across - size / 2, places[place] - size / 2, size, size);
    pen.fillStyle = ink(colour);
    pen.fillText(mark, across, places[place] + 1);
  });
}

// Places that are `size` apart, and near those that are wanted, which come in rising order.
// Marks that would cover each other form a stack, whose middle is at their mean.
function spreadOut(wanted, size, least, most) {
  const stacks = [];
  const start = ({ sum, count }) => {
    const length = size * (count - 1);
    return Math.min(Math.max(sum / count - length / 2, least), most - length);
  };
  for (const place of wanted) {
    const stack = { sum: place, count: 1 };
    while (stacks.length && start(stacks.at(-1)) + size * stacks.at(-1).count > start(stack)) {
      const above = stacks.pop();
      stack.sum += above.sum;
      stack.count += above.count;
    }
    stacks.push(stack);
  }
  return stacks.flatMap((stack) => Array.from({ length: stack.count }, (_, place) => start(stack) + size * place));
}
