// Draws a grid of squares and its legend. A key is [name, colour, mark, dashes], as in views/blocks.py.
async function inflated(text) {
  const bytes = new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);
  return new Uint8Array(await new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

function ink(colour) {
  const [red, green, blue] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#000" : "#fff";
}

function drawSquares(canvas, squares, side, keys) {
  const scale = Math.max(1, Math.round((canvas.clientWidth * devicePixelRatio) / side)), pen = canvas.getContext("2d");
  const image = new ImageData(side, side), pixels = new Uint32Array(image.data.buffer);
  const palette = new Uint32Array(Uint8Array.from(keys.flatMap(([, colour]) => [...channels(colour), 255])).buffer);
  squares.forEach((key, square) => (pixels[square] = palette[key]));
  const small = new OffscreenCanvas(side, side);
  small.getContext("2d").putImageData(image, 0, 0);
  canvas.width = canvas.height = side * scale;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(small, 0, 0, canvas.width, canvas.height);
  if (canvas.clientWidth < 8 * side) return; // Marks would be too small to read.
  Object.assign(pen, { font: `bold ${0.7 * scale}px sans-serif`, textAlign: "center", textBaseline: "middle", globalAlpha: 0.7 });
  keys.forEach(([, colour, mark], wanted) => {
    pen.fillStyle = ink(colour);
    squares.forEach((key, square) => {
      if (key === wanted) pen.fillText(mark, ((square % side) + 0.5) * scale, (Math.floor(square / side) + 0.55) * scale);
    });
  });
}

function swatchFor([, colour, mark]) {
  const swatch = document.createElement("b");
  Object.assign(swatch.style, { background: colour, color: ink(colour) });
  swatch.textContent = mark;
  return swatch;
}

const tally = (count, all) => `${count.toLocaleString("en")} (${((100 * count) / all).toFixed(1)}%)`;

function drawLegend(list, squares, keys) {
  const counts = keys.map(() => 0);
  squares.forEach((key) => counts[key]++);
  const entries = keys.map((key, place) => {
    const [entry, count] = ["li", "span"].map((tag) => document.createElement(tag));
    count.textContent = tally(counts[place], squares.length);
    entry.append(swatchFor(key), ` ${key[0]} `, count);
    return entry;
  });
  list.replaceChildren(...entries);
}
