// The live page. Python plays and checks every value, and this only asks and draws.
const element = (id) => document.getElementById(id), fields = [...document.querySelectorAll("#controls [name]")];
let playing = false, timer = 0, waiting = 0, queue = Promise.resolve();
// Only what was changed here is sent, since another tab may have changed the rest.
const edited = new Set();
let values = {};

async function draw(scene) {
  const squares = await inflated(scene.squares);
  drawSquares(element("squares"), squares, scene.side, keys);
  drawLegend(element("legend"), squares, keys);
  drawChart(scene.points, squares.length);
  element("turn").textContent = `Turn ${scene.points.at(-1)[0].toLocaleString("en")}`;
  element("note").textContent = scene.note;
  for (const field of fields) {
    field.disabled = scene.idle.includes(field.name);
    if (!edited.has(field) && field.value != scene.values[field.name]) field.value = scene.values[field.name];
  }
}

function drawChart(points, size) {
  const chart = element("chart"), pen = chart.getContext("2d"), turns = Math.max(10, points.at(-1)[0]);
  const x = (turn) => 84 + (turn / turns) * (chart.width - 160), y = (share) => 24 + (1 - share) * (chart.height - 76);
  pen.reset();
  Object.assign(pen, { font: "26px sans-serif", textBaseline: "middle", textAlign: "right", lineJoin: "round" });
  for (const share of [0, 0.5, 1]) {
    pen.fillStyle = "#e0e0e0";
    pen.fillRect(x(0), y(share) - 1, x(turns) - x(0), 2);
    pen.fillStyle = "#50575e";
    pen.fillText(`${100 * share}%`, x(0) - 12, y(share));
  }
  pen.fillText(`turn ${turns.toLocaleString("en")}`, x(turns), y(0) + 34);
  pen.textAlign = "center";
  pen.fillText("0", x(0), y(0) + 34);
  keys.forEach(([, colour, , dashes], key) => {
    pen.beginPath();
    points.forEach((point) => pen.lineTo(x(point[0]), y(point[key + 1] / size)));
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 5 });
    pen.setLineDash(dashes.map((length) => 4 * length));
    pen.stroke();
  });
  // Each living strategy's line ends in its mark. Marks that would cover each other are stacked, in their lines' order.
  const [turn, ...counts] = points.at(-1), across = x(turn) + 18;
  const living = [...counts.keys()].filter((key) => counts[key]).sort((a, b) => counts[a] - counts[b]);
  let below = Infinity;
  living.forEach((key, place) => {
    const [, colour, mark] = keys[key], highest = y(1) + 28 * (living.length - 1 - place);
    below = Math.min(below - 28, Math.max(highest, y(counts[key] / size)));
    pen.fillStyle = colour;
    pen.fillRect(across - 14, below - 14, 28, 28);
    pen.fillStyle = ink(colour);
    pen.fillText(mark, across, below + 2);
  });
}

// Play goes on with the values last given, so that it never takes up a number that is half typed.
function give(action) {
  values = Object.fromEntries([...edited].map((field) => [field.name, field.value]));
  ask(action);
}

// Requests go one after another, so that answers are drawn in order.
function ask(action) {
  const sent = values, request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(sent) };
  waiting++;
  queue = queue.then(async () => {
    const answer = await fetch(action, request)
      .then((response) => response.json())
      .catch(() => ({ error: "the simulation doesn't answer. Start it again with evo-blotto watch" }));
    element("message").textContent = answer.error ? `${answer.error[0].toUpperCase()}${answer.error.slice(1)}.` : "";
    if (answer.error) {
      setPlaying(false);
      fields.forEach((field) => (field.disabled = false)); // Any of them may be the one to put right.
    } else {
      edited.forEach((field) => field.value === sent[field.name] && edited.delete(field));
      if (values === sent) values = {};
      await draw(answer);
    }
    waiting--;
  });
}

function setPlaying(wanted) {
  playing = wanted;
  element("play").firstChild.textContent = playing ? "Pause" : "Play";
  clearInterval(timer);
  if (playing) timer = setInterval(() => waiting || ask("turn"), 100);
}

element("step").onclick = () => give("turn");
element("play").onclick = () => setPlaying(!playing);
element("reset").onclick = () => {
  setPlaying(false);
  give("reset");
};
// A clicked button doesn't take the focus, or Enter would press it again and not play a turn.
document.querySelectorAll("button").forEach((button) => (button.onmousedown = (event) => {
  event.preventDefault();
  document.activeElement.blur();
}));
document.onkeydown = (event) => {
  const on = event.target.tagName, modified = event.ctrlKey || event.altKey || event.metaKey;
  // A focused control keeps the keys that it has its own use for.
  const id = { Enter: on !== "BUTTON" && "step", Backspace: on !== "INPUT" && "reset", " ": on !== "BUTTON" && on !== "SELECT" && "play" }[event.key];
  if (!id || modified) return;
  event.preventDefault();
  if (!event.repeat || (id === "step" && !waiting)) element(id).click();
};
fields.forEach((field) => {
  field.value = opening.values[field.name];
  field.oninput = () => edited.add(field);
  field.onchange = () => give("adjust");
});
queue = draw(opening);
