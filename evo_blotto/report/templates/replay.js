// Plays each .replay on the page. Its data is laid out by replays.py.
async function unpack(data) {
  const bytes = Uint8Array.from(atob(data.changes), (letter) => letter.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const tracks = new Int16Array(await new Response(inflated).arrayBuffer());
  for (let i = 0; i < tracks.length; i++) if (i % data.ticks) tracks[i] += tracks[i - 1];
  return tracks;
}

document.querySelectorAll(".replay").forEach(async (player) => {
  const [canvas, button, slider, speed, output, source] = ["canvas", "button", "input", "select", "output", "script"].map(
    (tag) => player.querySelector(tag),
  );
  const data = JSON.parse(source.textContent), tracks = await unpack(data), pen = canvas.getContext("2d");
  const last = data.ticks - 1;
  let tick = 0, playing = false, before = 0, request = 0;
  [canvas.width, canvas.height] = data.size.map((length) => 2 * length);
  slider.max = last;
  player.style.maxWidth = `max(32rem, ${data.size[0]}px)`;

  function draw() {
    const now = Math.floor(tick);
    const read = (track) => tracks[track * data.ticks + now] / data.steps;
    let spare = 4 * data.sprites.length;
    pen.resetTransform();
    pen.globalAlpha = 1;
    pen.fillStyle = data.background;
    pen.fillRect(0, 0, canvas.width, canvas.height);
    data.sprites.forEach(([shape, colour, opacity], sprite) => {
      const [x, y, angle, scale] = [0, 1, 2, 3].map((part) => read(4 * sprite + part));
      const outline = Array.isArray(shape) ? shape : Array.from({ length: shape }, () => [read(spare++), read(spare++)]);
      pen.setTransform(2, 0, 0, -2, canvas.width / 2 + 2 * x, canvas.height / 2 - 2 * y);
      pen.rotate((angle * Math.PI) / 180);
      pen.beginPath();
      outline.forEach(([across, up]) => pen.lineTo(across * scale, up * scale));
      pen.fillStyle = colour;
      pen.globalAlpha = opacity;
      pen.fill();
    });
    slider.value = now;
    output.textContent = data.captions.findLast(([from]) => from <= now)[1];
    button.textContent = playing ? "Pause" : "Play";
  }

  function advance() {
    const time = performance.now();
    tick = Math.min(last, tick + (Math.min(time - before, 200) / 1000) * data.rate * speed.value);
    before = time;
    playing &&= tick < last;
    draw();
    if (playing) request = requestAnimationFrame(advance);
  }

  button.onclick = () => {
    cancelAnimationFrame(request);
    playing = !playing;
    if (playing && tick >= last) tick = 0;
    before = performance.now();
    playing ? advance() : draw();
  };
  // Whoever takes hold of the slider wants to see that moment, so the replay stops there.
  slider.onpointerdown = slider.oninput = () => {
    cancelAnimationFrame(request);
    playing = false;
    tick = Number(slider.value);
    draw();
  };
  button.disabled = false;
  draw();
});
