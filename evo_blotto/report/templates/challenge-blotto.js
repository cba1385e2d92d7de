// A person places soldiers, and the server tells the war.
let scene = null, fields = [], queue = Promise.resolve();
const otherTabs = new BroadcastChannel("challenge");

const SIDES = ["you", "opponent"], UNROUNDED = ["worth", "score"];
const sum = (numbers) => numbers.reduce((total, each) => total + each);
// Fractions of a soldier keep two decimals, or two digits, so that a phone has room for every column.
const rounded = (number) => Number(number < 1 ? number.toPrecision(2) : number.toFixed(2));
const shortened = (cell) => cell.replace(/\d+\.\d+/g, (number) => rounded(Number(number))).replace("to each battle left", "to each");

// What a field holds, or NaN if that is no number of soldiers. An empty one holds none.
const troopsIn = (field) => (/^\s*\d*\s*$/.test(field.value) ? Number(field.value) : NaN);

function battleRow(most, battle) {
  const name = `Battle ${battle + 1}`;
  const field = made("input", { id: `battle-${battle + 1}`, value: 0, inputMode: "numeric", autocomplete: "off" });
  // The keys work in the field, so Tab goes from one field to the next.
  const slider = made("input", { type: "range", max: most, value: 0, tabIndex: -1, ariaHidden: "true" });
  const set = (troops) => {
    field.value = Math.min(Math.max(troops, 0), most);
    edited();
  };
  const add = (troops) => set((troopsIn(field) || 0) + troops);
  const button = (sign, troops, ariaLabel) => made("button", { ariaLabel, tabIndex: -1, onclick: () => add(troops) }, sign);
  slider.oninput = () => set(slider.valueAsNumber);
  field.oninput = edited;
  field.onfocus = () => field.select();
  field.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step) add(step);
    else if (fields[battle + 1]) fields[battle + 1].focus();
    else if (!event.repeat) fight(1, fields[0]);
  };
  fields.push(Object.assign(field, { slider }));

  const notes = [scene.worth && `worth ${scene.worth[battle]}`, most < scene.soldiers && `at most ${most}`];
  const label = made("label", { htmlFor: field.id }, name, ...notes.filter(Boolean).map((note) => made("small", {}, ` ${note}`)));
  return made("div", { className: "battle" }, label, slider,
    button("−", -1, `One fewer in ${battle + 1}`), field, button("+", 1, `One more in ${battle + 1}`));
}

function drawPlaced() {
  const troops = fields.map(troopsIn), left = scene.soldiers - sum(troops);
  fields.forEach((field, battle) => (field.slider.value = troops[battle] || 0));
  let text = "All soldiers are placed";
  if (Number.isNaN(left)) text = `Battle ${troops.findIndex(Number.isNaN) + 1} needs a whole number`;
  else if (left) text = `${Math.abs(left).toLocaleString("en")} ${left > 0 ? "left to place" : "too many"}`;
  element("left").textContent = text;
  element("hint").textContent = "";
  withStorage((storage, key) => storage.setItem(key, JSON.stringify(fields.map((field) => field.value))));
}

function edited() {
  complain("");
  drawPlaced();
}

// The tab keeps each side's numbers over a reload, unless the browser forbids it.
function withStorage(use) {
  try {
    return use(sessionStorage, `${scene.side} ${scene.soldiers} ${scene.most}`);
  } catch {
    return null;
  }
}

const fill = (allocation) => allocation?.forEach((troops, battle) => (fields[battle].value = troops));

const tableRow = (cells, tag = "td") => made("tr", {}, ...cells.map((cell) => made(tag, {}, cell)));

function draw(newer) {
  if (!newer) return;
  const isAnotherSide = newer.side !== scene?.side;
  scene = newer;
  if (isAnotherSide) {
    fields = [];
    element("battles").replaceChildren(...scene.most.map(battleRow));
    element("battles").style.setProperty("--digits", Math.max(2, String(scene.soldiers).length));
    element("about").textContent = scene.about;
    fill(withStorage((storage, key) => JSON.parse(storage.getItem(key))) ?? scene.war?.sent[0]);
    drawPlaced();
  }
  element("swap").hidden = !scene.can_swap;
  element("war").hidden = element("series").hidden = !scene.war;
  element("score").textContent = `Score: ${scene.score}`;
  element("verdict").textContent = scene.verdict;
  for (const id of ["luck", "latest"]) element(id).replaceChildren(...scene[id].map((cells) => tableRow(cells)));
  if (scene.war) drawWar(scene.war);
}

// The battles appear one after another, each with a bar for the soldiers that fought there.
function drawWar({ columns, rows, ending, sent }) {
  // A side's cell has the soldiers that it sent, plus any that were redeployed.
  const forces = SIDES.map((side) => rows.map((cells) => sum(cells[columns.indexOf(side)].split(" + ").map(Number))));
  const largest = Math.max(...forces.flat()), pause = Math.min(0.2, 1.2 / rows.length);
  const lines = rows.map((cells, battle) => {
    const line = tableRow(cells.map((cell, at) => (UNROUNDED.includes(columns[at]) ? cell : shortened(cell))));
    line.style.setProperty("--delay", `${battle * pause}s`);
    SIDES.forEach((side, seat) => {
      const force = line.cells[columns.indexOf(side)];
      force.className = "force";
      force.style.setProperty("--sent", sent[seat][battle] / largest);
      force.style.setProperty("--force", forces[seat][battle] / largest);
      force.style.setProperty("--colour", `var(--${side})`);
      for (const cell of line.cells) if (cell.textContent.startsWith(side)) cell.className = side;
    });
    return line;
  });
  element("war").style.setProperty("--columns", columns.length);
  element("war").querySelector("thead").replaceChildren(tableRow(["#", ...columns.slice(1)], "th"));
  element("war").querySelector("tbody").replaceChildren(...lines);
  element("ending").textContent = ending;
}

// Takes up what other tabs have done, and returns whether the person still has the same side.
async function catchUp() {
  const newer = await ask("state"), side = scene.side;
  if (newer?.id !== served) return true; // The next action says what is wrong.
  if (newer.side !== side || newer.score !== scene.score) draw(newer);
  if (newer.side !== side) complain("another tab has changed sides, and this one has followed");
  return newer.side === side;
}

// Actions go one after another. One that was meant for the other side is dropped.
function act(action) {
  queue = queue.then(async () => {
    if (!scene || !(await catchUp())) return;
    await action();
    otherTabs.postMessage("acted");
  });
}
otherTabs.onmessage = () => (queue = queue.then(() => scene && catchUp()));

function fight(wars, nextField) {
  const allocation = fields.map(troopsIn);
  if (allocation.some(Number.isNaN)) return complain(element("left").textContent);
  act(async () => {
    // The first war after an install waits for Numba to compile.
    const timer = setTimeout(() => (element("score").textContent = "Working…"), 700);
    const answer = await ask("fight", { allocation, wars });
    clearTimeout(timer);
    draw(answer ?? scene);
    if (!answer) return;
    nextField?.focus({ preventScroll: true });
    element("war").scrollIntoView({ block: "nearest" });
  });
}

async function place(action) {
  element("hint").textContent = "Working…";
  const answer = await ask(action);
  fill(answer?.allocation);
  drawPlaced();
  element("hint").textContent = answer?.text ?? "";
  if (answer?.text) element("hint").scrollIntoView({ block: "nearest" });
}

element("fight").onclick = () => fight(1);
element("many").onclick = () => fight(100);
for (const id of ["reply", "scatter"]) element(id).onclick = () => act(() => place(id));
for (const id of ["restart", "swap"]) element(id).onclick = () => act(async () => draw(await ask(id)));
openScene().then(draw);
