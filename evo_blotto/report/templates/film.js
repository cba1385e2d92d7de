// Plays each .film on the page. It opens on the last frame, unless that is all one colour.
document.querySelectorAll(".film").forEach(async (film) => {
  const part = (tag) => film.querySelector(tag), [button, slider] = [part("button"), part("input")];
  const { squares, side, turns, keys } = JSON.parse(part("script").textContent), frames = await inflated(squares);
  let timer = 0;

  function show(frame) {
    const now = frames.subarray(frame * side * side, (frame + 1) * side * side);
    drawSquares(part("canvas"), now, side, keys);
    drawLegend(part("ul"), now, keys);
    slider.value = frame;
    part("output").textContent = slider.ariaValueText = `Turn ${turns[frame].toLocaleString("en")}`;
    if (frame === turns.length - 1) pause();
  }

  function pause() {
    clearTimeout(timer);
    [timer, button.textContent] = [0, "Play"];
  }

  function playOn() {
    timer = setTimeout(() => {
      playOn();
      show(slider.valueAsNumber + 1);
    }, 150 / part("select").value);
  }

  button.onclick = () => {
    if (timer) return pause();
    playOn();
    button.textContent = "Pause";
    if (slider.value === slider.max) show(0);
  };
  // Whoever takes hold of the slider wants to see that frame, so the film stops there.
  slider.onpointerdown = slider.oninput = () => {
    pause();
    show(Number(slider.value));
  };
  slider.max = turns.length - 1;
  button.disabled = false;
  show(new Set(frames.subarray(-side * side)).size > 1 ? turns.length - 1 : 0);
});
