// Asks the server for news and for actions. Python plays, and checks every value.
let waiting = 0, queue = Promise.resolve();

function post(path, body, signal) {
  const headers = { "Content-Type": "application/json", Simulation: state?.id ?? "" };
  return fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

function setOffline(isOffline) {
  document.body.classList.toggle("offline", isOffline);
  drawStatus();
}

function setSlow(slow) {
  isSlow = slow;
  drawStatus();
}

// The server answers as soon as its state changes, or else after a second.
async function follow() {
  for (;;) {
    try {
      const response = await post("state", { id: state?.id, version: state?.version }, AbortSignal.timeout(8000));
      if (!response.ok) throw new Error(response.statusText);
      await take(await response.json());
      setOffline(false);
    } catch {
      setOffline(true);
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
  }
}

// Actions go one after another, and each is made up only when its turn comes, from the state as it then is.
function act(action) {
  waiting++;
  queue = queue.then(async () => {
    const timer = setTimeout(() => setSlow(true), 700);
    try {
      if (state) await action();
    } catch {
      setOffline(true);
    }
    clearTimeout(timer);
    setSlow(false);
    waiting--;
  });
}

async function ask(path, body = {}) {
  const answer = await (await post(path, body)).json();
  if (answer.error) complain(answer.error, answer.control);
  else if (!drafts.size) complain("");
  await take(answer);
  return !answer.error;
}

// It sends along what has been typed, and returns whether that was taken.
async function askWithDrafts(path) {
  const sent = Object.fromEntries([...drafts].filter(([name]) => name !== typing));
  const isTaken = await ask(path, sent);
  if (isTaken) {
    for (const name in sent) if (drafts.get(name) === sent[name]) drafts.delete(name);
    complain("");
  }
  drawControls();
  return isTaken;
}

async function downloadGif() {
  const response = await post("gif", {});
  if (!response.ok) return complain((await response.json()).error);
  const link = made("a", { href: URL.createObjectURL(await response.blob()), download: "dilemma.gif" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const turnShown = () => state.points.at(-1)[0];
const ACTIONS = {
  step: () => askWithDrafts("turn"),
  play: () => askWithDrafts(state.playing ? "pause" : "play"),
  back: () => ask("seek", { turn: Math.max(0, turnShown() - 1) }),
  reset: () => askWithDrafts("reset"),
  restore: () => ask("restore", { run: element("aside").value }),
};
for (const id in ACTIONS) element(id).onclick = () => act(ACTIONS[id]);
element("aside").onchange = drawAside;

// A double click saves once, and so does a second click while the first is at work.
for (const [id, save] of [["save", () => ask("save")], ["gif", downloadGif]]) {
  let isSaving = false;
  element(id).onclick = (event) => {
    if (isSaving || event.detail > 1) return;
    isSaving = true;
    act(async () => (await askWithDrafts("pause")) && save());
    queue.then(() => (isSaving = false));
  };
}

// A clicked button doesn't take the focus, or Enter would press it again and not play a turn.
document.onmousedown = (event) => {
  if (!event.target.closest("button")) return;
  event.preventDefault();
  document.activeElement.blur();
};

// Only those who came to a checkbox by the keyboard expect Space to tick it.
let cameByPointer = false;
document.onpointerdown = () => (cameByPointer = true);
// Firefox lets the wheel move a slider that has the focus.
document.addEventListener("wheel", ({ target }) => target.type === "range" && target.blur(), { passive: true });

document.onkeydown = (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || !state) return;
  const { key, target } = event;
  if (key === "Tab") cameByPointer = false;
  if (key === "Escape") {
    drafts.clear();
    brush = null;
    complain("");
    return draw();
  }
  if (target.type === "text" && key !== " ") return pressInField(event);
  const id = { Enter: "step", " ": "play", ArrowLeft: "back", ArrowRight: "step" }[key];
  const pressesButton = target.type === "submit" && (key === "Enter" || key === " ");
  const ticksBox = target.type === "checkbox" && key === " " && !cameByPointer;
  if (!id || pressesButton || ticksBox) return;
  event.preventDefault();
  typing = null;
  // Firefox would let the control have the key as well.
  if (["checkbox", "select-one"].includes(target.type)) target.blur();
  if (!event.repeat || (id !== "play" && !waiting)) act(ACTIONS[id]);
};

// Enter takes the value and plays no turn, since more values may follow. ↑ and ↓ change it by a step.
function pressInField(event) {
  const field = event.target, direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  if (!direction && event.key !== "Enter") return;
  event.preventDefault();
  typing = null;
  sendDrafts();
  if (!direction) return field.select();
  act(() => {
    if (drafts.has(field.name)) return; // It was refused.
    field.value = Number((state.values[field.name] + direction * field.step).toFixed(9));
    noteDraft(field);
    return askWithDrafts("adjust");
  });
}

function noteDraft(field) {
  drafts.delete(field.name); // The server blames the last one for a clash.
  drafts.set(field.name, field.type === "checkbox" ? field.checked : field.value);
}

// A value is sent once it is finished, so that play never takes up a number that is half typed.
const sendDrafts = () => act(() => drafts.size && askWithDrafts("adjust"));
element("controls").oninput = ({ target }) => {
  typing = target.name;
  noteDraft(target);
};
element("controls").onchange = () => {
  typing = null;
  sendDrafts();
};
element("controls").addEventListener("focusout", () => {
  typing = null;
  // Without a new change, a refused value isn't sent again, or its message would pull the page back to it.
  if (!message.textContent) sendDrafts();
});

element("slider").oninput = () => {
  if (seeking) return;
  seeking = true;
  act(async () => {
    const wanted = () => Number(element("slider").value);
    try {
      while (wanted() !== turnShown() && (await ask("seek", { turn: wanted() })));
    } finally {
      seeking = false;
    }
  });
};

element("legend").onclick = (event) => {
  const picked = event.target.closest("button")?.value;
  if (!picked) return;
  brush = picked === brush ? null : picked;
  drawBrush();
};

// The row and column that the brush was last on, and the squares that have not been sent.
let lastPlace = null, stroke = null;

function placeOf(event) {
  const box = element("squares").getBoundingClientRect();
  return [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width].map((share) => Math.floor(share * state.side));
}

function paintSquare(row, column) {
  if (Math.min(row, column) < 0 || Math.max(row, column) >= state.side) return;
  // Squares gather while a request is under way, up to as many as fit in one.
  if (!stroke || stroke.name !== brush || stroke.squares.length >= 1000) {
    const request = (stroke = { name: brush, width: element("width").value, squares: [] });
    act(() => {
      if (stroke === request) stroke = null;
      return ask("paint", request);
    });
  }
  stroke.squares.push(row * state.side + column);
}

element("squares").onpointerdown = (event) => {
  if (!brush || event.button || !event.isPrimary) return;
  element("squares").setPointerCapture(event.pointerId);
  lastPlace = placeOf(event);
  paintSquare(...lastPlace);
};
// A quick hand skips squares, so the line between two places is painted.
element("squares").onpointermove = (event) => {
  if (!lastPlace || !brush || !event.isPrimary) return;
  const place = placeOf(event), down = place[0] - lastPlace[0], across = place[1] - lastPlace[1];
  const steps = Math.max(Math.abs(down), Math.abs(across));
  for (let step = 1; step <= steps; step++) {
    paintSquare(Math.round(lastPlace[0] + (down * step) / steps), Math.round(lastPlace[1] + (across * step) / steps));
  }
  lastPlace = place;
};
element("squares").onpointerup = element("squares").onpointercancel = () => (lastPlace = null);

window.onresize = () => state && draw();
follow();
