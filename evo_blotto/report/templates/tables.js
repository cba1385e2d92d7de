// A table that is wider than the page would hide columns, so it is stacked instead.
// A matrix keeps its shape, and scrolls sideways.
function stackWideTables() {
  for (const box of document.querySelectorAll(".table:not(.matrix)")) {
    box.classList.remove("stacked");
    if (box.scrollWidth <= box.clientWidth) continue;
    const columns = box.querySelectorAll("th");
    for (const cell of box.querySelectorAll("td")) cell.dataset.column = columns[cell.cellIndex].textContent;
    box.classList.add("stacked");
  }
}

stackWideTables();
addEventListener("resize", stackWideTables);
