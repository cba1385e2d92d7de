// Shows the server's state. All that a tab has of its own is its brush, and what is typed and not yet taken.
const element = (id) => document.getElementById(id);
const message = element("message");
let state = null, squares = null, brush = null, seeking = false, isSlow = false;
// By control, its value as typed.
const drafts = new Map();
// The control whose value is still being typed.
let typing = null;

function made(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Answers can overtake each other, so only a newer state is shown.
async function take(newer) {
  if (!newer.id) return;
  const inflatedSquares = await inflated(newer.squares);
  const isSame = newer.id === state?.id;
  if (isSame && newer.version <= state.version) return;
  state = newer;
  squares = inflatedSquares;
  if (!isSame) build();
  draw();
}

// For a new simulation, which may have other strategies and other controls.
function build() {
  drafts.clear();
  brush = null;
  complain("");
  const groups = Object.entries(state.controls).map(([heading, controls]) =>
    made("fieldset", {}, made("legend", {}, heading), ...controls.map(fieldFor)));
  element("controls").replaceChildren(...groups);
  const entries = state.keys.map((key) =>
    made("li", {}, made("button", { value: key[0] }, swatchFor(key), ` ${key[0]} `, made("span"))));
  element("legend").replaceChildren(...entries);
  document.documentElement.style.setProperty("--keys", state.keys.length);
}

function fieldFor([name, label, choices, step, isFlag]) {
  // A browser's number field drops what it doesn't know, and so would make 1,9 into 19. Python reads the text.
  let field = made("input", isFlag ? { type: "checkbox" } : { type: "text", step, spellcheck: false });
  if (choices.length) field = made("select", {}, ...choices.map((choice) => made("option", {}, choice)));
  Object.assign(field, { name, id: `control-${name}`, autocomplete: "off" });
  return made("div", {}, made("label", { htmlFor: field.id }, label), field);
}

function draw() {
  const [turn, ...counts] = state.points.at(-1);
  document.title = element("title").textContent = state.title;
  element("turn").textContent = `Turn ${turn.toLocaleString("en")}`;
  element("note").textContent = state.note;
  element("play").firstChild.textContent = state.playing ? "Pause" : "Play";
  element("back").disabled = turn === 0;
  element("slider").max = state.reached;
  if (!seeking) element("slider").value = turn;
  element("legend").querySelectorAll("span").forEach((span, key) => (span.textContent = tally(counts[key], squares.length)));
  drawAside();
  drawStatus();
  drawBrush();
  drawControls();
  drawSquares(element("squares"), squares, state.side, state.keys);
  drawChart(element("chart"), state.points, state.keys, state.reached);
}

function drawAside() {
  const list = element("aside"), runs = JSON.stringify([state.id, state.aside]);
  if (list.dataset.runs !== runs) {
    list.dataset.runs = runs;
    list.replaceChildren(...state.aside.map(([number, , about, selected]) =>
      made("option", { value: number, selected }, `Run ${number}: ${about}`)));
  }
  list.hidden = state.aside.length < 2;
  const [number, turn] = state.aside[list.selectedIndex] ?? [];
  element("restore").disabled = !number;
  element("restore").textContent = number ? `Restore turn ${turn.toLocaleString("en")} of run ${number}` : "Restore";
}

function drawStatus() {
  const offline = "The simulation doesn't answer. Start evo-blotto watch again with " +
    `--port ${location.port}, and this page will take it up.`;
  const notice = state?.notice || (isSlow ? "Working…" : "");
  const text = document.body.classList.contains("offline") ? offline : notice;
  if (element("status").textContent !== text) element("status").textContent = text;
}

function drawBrush() {
  for (const button of element("legend").querySelectorAll("button")) button.setAttribute("aria-pressed", button.value === brush);
  element("squares").classList.toggle("painting", brush !== null);
  element("hint").textContent = brush ? "Drag on the grid to paint. Pick it again to stop." : "Pick a strategy above to paint it on the grid.";
}

function drawControls() {
  for (const field of element("controls").querySelectorAll("[name]")) {
    // While a value is refused, any control may be the one that puts it right.
    field.disabled = state.idle.includes(field.name) && !(drafts.size && message.textContent);
    const value = state.values[field.name];
    if (drafts.has(field.name)) continue;
    if (field.type === "checkbox") field.checked = value;
    else if (field.value !== String(value)) field.value = value;
  }
}

// The message goes under its control, or else to the foot of the screen. An empty one clears it.
function complain(text, control) {
  document.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  const field = element(`control-${control}`);
  (field?.parentElement ?? element("notices")).append(message);
  // Python names the setting as an option would, and quotes even an empty field.
  const plain = text.replace(/^\w+/, (name) => name.replaceAll("_", " ")).replace(/, not ''$/, "");
  message.textContent = plain && `${plain[0].toUpperCase()}${plain.slice(1)}.`;
  field?.setAttribute("aria-invalid", "true");
  field?.parentElement.scrollIntoView({ block: "nearest" });
}
