// A table that is wider than the page would hide columns, so it is stacked instead.
// A matrix keeps its shape, and scrolls sideways.
const MOST_PRINTED_COLUMNS = 6;
const tables = document.querySelectorAll(".table:not(.matrix)");

function nameCells(box) {
  const columns = box.querySelectorAll("th");
  for (const cell of box.querySelectorAll("td")) cell.dataset.column = columns[cell.cellIndex].textContent;
}

function stackWideTables() {
  for (const box of tables) {
    box.classList.remove("stacked");
    if (box.scrollWidth <= box.clientWidth) continue;
    nameCells(box);
    box.classList.add("stacked");
  }
}

for (const box of tables) {
  if (box.querySelectorAll("th").length <= MOST_PRINTED_COLUMNS) continue;
  nameCells(box);
  box.classList.add("many");
}
stackWideTables();
addEventListener("resize", stackWideTables);
