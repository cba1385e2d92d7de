// A table that is wider than the page would hide columns, so it is stacked instead.
// A matrix keeps its shape, and scrolls sideways.
const MOST_PRINTED_COLUMNS = 6;
// A long table that is narrow enough is printed in columns, each of which fits on a page.
const ROWS_IN_A_COLUMN = 51, LETTERS_IN_A_COLUMN = 60;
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

function printInColumns(box) {
  const rows = [...box.querySelectorAll("tbody tr:not(.unprinted)")];
  if (rows.length <= ROWS_IN_A_COLUMN || rows.some((row) => row.textContent.length > LETTERS_IN_A_COLUMN)) return;
  const columns = Object.assign(document.createElement("div"), { className: "columns in-print" });
  while (rows.length) {
    const column = columns.appendChild(document.createElement("table"));
    column.append(box.querySelector("thead").cloneNode(true));
    column.createTBody().append(...rows.splice(0, ROWS_IN_A_COLUMN).map((row) => row.cloneNode(true)));
  }
  box.after(columns);
}

for (const box of tables) {
  if (box.querySelectorAll("th").length <= MOST_PRINTED_COLUMNS) {
    printInColumns(box);
    continue;
  }
  nameCells(box);
  box.classList.add("many");
}
stackWideTables();
addEventListener("resize", stackWideTables);
