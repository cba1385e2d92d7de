// The server plays every tick. This page keeps the time, stays a few ticks ahead of what it shows, and draws between them.
const court = element("court"), CENTRE = [0, 0, 0, 0], SERVE_PAUSE = 700, INVITATION = "Tap here or press Space";
let halfLength, halfWidth, halfPaddle;
// A frame is the ball's x and y, and each paddle's y. `clock` is a place in `frames`, and `ending` follows the last of them.
let match = null, frames = [CENTRE], clock = 0, ending = null;
let isPlaying = false, isAsking = false, banner = "", resumeAt = 0, lastTime = 0;
// In seconds, the longest of the recent waits for an answer.
let delay = 0;
const held = new Set();
let pointedAt = null;

const speed = () => Number(element("speed").value);

// The height that the paddle should go to, or null for it to stand.
function goal() {
  const direction = (held.has("ArrowUp") || held.has("KeyW")) - (held.has("ArrowDown") || held.has("KeyS"));
  return direction ? direction * halfWidth : pointedAt;
}

async function fetchTicks() {
  // Every tick ahead makes the paddle answer later, so it is only as many as bridge a wait.
  const lead = 1 + speed() * (1 / 60 + Math.min(delay, 0.25));
  const ticks = Math.ceil(clock + lead - (frames.length - 1));
  if (isAsking || ending || ticks < 1) return;
  isAsking = true;
  const asked = match, started = performance.now();
  const answer = await ask("advance", { match, ticks, goal: goal() });
  delay = Math.max(0.98 * delay, (performance.now() - started) / 1000);
  isAsking = false;
  if (asked !== match) return;
  if (!answer) return stop("The match has stopped");
  frames.push(...answer.frames);
  ending = answer.ending;
}

function endRally(now) {
  const { score, is_over, record } = ending;
  drawScore(score, record);
  ending = null;
  const result = score[0] === score[1] ? "A tie" : score[0] > score[1] ? "You win" : "You lose";
  if (is_over) return stop(`${result}. Press Play for another`);
  frames = [CENTRE];
  clock = 0;
  resumeAt = now + SERVE_PAUSE;
}

function animate(now) {
  // After a hitch the game goes on where it was, and doesn't leap.
  const seconds = Math.min(now - lastTime, 50) / 1000;
  lastTime = now;
  if (isPlaying && now > resumeAt) {
    clock = Math.min(clock + seconds * speed(), frames.length - 1);
    if (ending && clock === frames.length - 1) endRally(now);
    else fetchTicks();
  }
  draw();
  if (isPlaying) requestAnimationFrame(animate);
  else lastTime = 0;
}

function draw() {
  const tick = Math.floor(clock), before = frames[tick], after = frames[tick + 1] ?? before;
  const [ballX, ballY, left, right] = before.map((value, at) => value + (clock - tick) * (after[at] - value));
  const width = 2 * halfLength + 20, height = 2 * halfWidth + 4, pen = court.getContext("2d");
  const pixels = Math.round(court.clientWidth * devicePixelRatio), scale = pixels / width;
  if (court.width !== pixels) Object.assign(court, { width: pixels, height: Math.round(height * scale) });
  pen.setTransform(scale, 0, 0, scale, court.width / 2, court.height / 2);
  pen.clearRect(-width, -height, 2 * width, 2 * height);
  const box = (colour, x, y, across, up) => {
    pen.fillStyle = colour;
    pen.fillRect(x - across / 2, -y - up / 2, across, up);
  };
  box("#555", 0, 0, 1, height);
  box("#56b4e9", -halfLength - 6, left, 6, 2 * halfPaddle);
  box("#e69f00", halfLength + 6, right, 6, 2 * halfPaddle);
  box("#fff", ballX, ballY, 6, 6);
  Object.assign(pen, { font: "bold 20px sans-serif", textAlign: "center" });
  pen.fillText(banner, 0, -50);
}

function drawScore([ours, theirs], record) {
  element("points").textContent = `You ${ours} : ${theirs} Opponent`;
  if (record) element("record").textContent = record;
}

function setPlaying(playing, text = "") {
  isPlaying = playing;
  banner = text;
  element("play").textContent = playing ? "Pause" : "Play";
  if (!playing) return draw();
  if (lastTime) return; // A frame is on its way already.
  lastTime = performance.now();
  requestAnimationFrame((now) => animate((lastTime = now)));
}

function stop(text) {
  match = null;
  setPlaying(false, text);
}

async function startMatch() {
  stop("");
  const answer = await ask("start");
  if (!answer) return;
  [match, frames, clock, ending] = [answer.match, [CENTRE], 0, null];
  resumeAt = performance.now() + SERVE_PAUSE;
  drawScore([0, 0]);
  setPlaying(true);
}

const pause = () => isPlaying && setPlaying(false, "Paused");
const playOrPause = () => (isPlaying ? pause() : match ? setPlaying(true) : startMatch());

function point(event) {
  const box = court.getBoundingClientRect();
  const height = (0.5 - (event.clientY - box.top) / box.height) * (2 * halfWidth + 4);
  pointedAt = Number(Math.min(Math.max(height, -halfWidth), halfWidth).toFixed(2));
}

function listen() {
  // A control that was clicked lets go of the keys, which the game needs.
  for (const [id, action] of [["play", playOrPause], ["anew", startMatch]]) {
    element(id).onclick = (event) => {
      if (event.detail) event.target.blur();
      action();
    };
  }
  element("speed").onchange = ({ target }) => isPlaying && target.blur();
  document.onpointermove = (event) => (event.pointerType === "mouse" || event.target === court) && point(event);
  court.onpointerdown = (event) => {
    point(event);
    // A finger that is still steering when the match ends must not wipe out its score.
    if (!isPlaying && (match || banner === INVITATION)) playOrPause();
  };
  document.onkeydown = (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const on = event.target.type;
    if (event.code === "Space" && on !== "submit") {
      if (!event.repeat) playOrPause();
    } else if (["ArrowUp", "ArrowDown", "KeyW", "KeyS"].includes(event.code) && isPlaying) {
      held.add(event.code);
      pointedAt = null;
    } else return;
    event.preventDefault();
    if (on === "select-one") event.target.blur();
  };
  document.onkeyup = (event) => held.delete(event.code);
  window.onblur = document.onvisibilitychange = () => {
    held.clear();
    pause();
  };
  window.onresize = draw;
}

openScene().then((scene) => {
  if (!scene) return;
  [halfLength, halfWidth, halfPaddle] = scene.court;
  drawScore([0, 0], scene.record);
  setPlaying(false, INVITATION);
  listen();
});
