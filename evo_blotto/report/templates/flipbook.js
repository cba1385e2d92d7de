// Plays each .flipbook that has more than one frame.
document.querySelectorAll(".flipbook:has(button)").forEach((book) => {
  const [button, slider, speed, output] = ["button", "input", "select", "output"].map((tag) => book.querySelector(tag));
  const frames = [...book.querySelector("figure").children], last = frames.length - 1;
  // In milliseconds. A short match is one to read, and a long one is a film.
  const pace = Math.min(700, Math.max(60, 15000 / frames.length));
  let timer = 0;

  function show(place) {
    frames.forEach((frame, at) => frame.classList.toggle("now", at === place));
    slider.value = place;
    output.textContent = slider.ariaValueText = `${frames[place].dataset.number} of ${frames[last].dataset.number}`;
    if (place === last) pause();
  }

  function pause() {
    clearTimeout(timer);
    timer = 0;
    button.textContent = "Play";
  }

  function playOn() {
    timer = setTimeout(() => {
      playOn();
      show(slider.valueAsNumber + 1);
    }, pace / speed.value);
  }

  button.onclick = () => {
    if (timer) return pause();
    playOn();
    button.textContent = "Pause";
    if (slider.valueAsNumber === last) show(0);
  };
  slider.oninput = () => {
    pause();
    show(slider.valueAsNumber);
  };
  slider.max = last;
  button.disabled = false;
  show(last);
});
