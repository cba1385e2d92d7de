// The columns of an entry.
const [RANK, NAME, POINTS, MEAN, WINS, TIES, LOSSES, ALLOCATION] = [0, 1, 2, 3, 4, 5, 6, 7];
// Rows are added this many at a time, which keeps a large contest quick.
const PAGE = 100;

const find = (selector) => document.querySelector(selector);
const entries = contest.entries;
const texts = entries.map((entry) => `${entry[NAME]} ${entry[ALLOCATION]}`.toLowerCase());

// Only ever text, since the names are the entrants' own.
function element(tag, ...contents) {
  const made = document.createElement(tag);
  made.append(...contents);
  return made;
}

function number(value) {
  const digits = Math.abs(value) < 0.1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 3 };
  return value.toLocaleString("en", digits);
}

function nameCell(index) {
  const button = element("button", entries[index][NAME]);
  button.onclick = () => showRecord(index);
  return element("td", button, element("small", entries[index][ALLOCATION].join(", ")));
}

// A table with a search. Returns a function that fills it with the entries of the given indices.
function searchable(table, suffix, cellsOf) {
  const body = find(`${table} tbody`);
  const search = find(`#search${suffix}`);
  const more = find(`#more${suffix}`);
  let indices = [];
  let matching = [];

  function showMore() {
    for (const index of matching.slice(body.rows.length, body.rows.length + PAGE)) {
      body.append(element("tr", ...cellsOf(index)));
    }
    more.hidden = body.rows.length === matching.length;
    find(`#shown${suffix}`).textContent = `Showing ${number(body.rows.length)} of ${number(matching.length)}.`;
  }

  function refill() {
    const wanted = search.value.trim().toLowerCase();
    const asAllocation = wanted.replace(/,\s+/g, ",");
    matching = indices.filter((index) => texts[index].includes(wanted) || texts[index].includes(asAllocation));
    body.replaceChildren();
    showMore();
  }

  search.oninput = refill;
  more.onclick = showMore;
  return (given) => {
    indices = given;
    refill();
  };
}

// Each of these gives 1 if the first entry wins, -1 if it loses, and 0 for a tie.

function fought(ours, theirs) {
  let ourScore = 0;
  let theirScore = 0;
  let run = 0; // Our wins in a row, or below 0 the enemy's.
  for (const [battle, strength] of contest.strengths.entries()) {
    if (contest.firstTo && Math.max(ourScore, theirScore) >= contest.firstTo) break;
    if (Math.abs(run) !== contest.inARow) {
      const winner = Math.sign(strength[ours] - strength[theirs]);
      run = winner === Math.sign(run) ? run + winner : winner;
    }
    const [forAWin, forATie] = contest.prizes[battle];
    if (run >= 0) ourScore += run > 0 ? forAWin : forATie;
    if (run <= 0) theirScore += run < 0 ? forAWin : forATie;
  }
  return Math.max(ourScore, theirScore) > contest.toExceed ? Math.sign(ourScore - theirScore) : 0;
}

function lookedUp(ours, theirs) {
  if (ours < theirs) return -lookedUp(theirs, ours);
  const bytes = atob(contest.outcomes[ours]);
  const bit = (place) => (bytes.charCodeAt(place >> 3) >> (7 - (place % 8))) & 1;
  return bit(theirs) - bit(ours + theirs);
}

function war(ours, theirs) {
  const outcome = contest.outcomes ? lookedUp(ours, theirs) : fought(ours, theirs);
  return ["lost", "tied", "won"][outcome + 1];
}

let chosen = 0;
const fillWars = searchable("#wars", "-wars", (index) => [
  element("td", number(entries[index][RANK])),
  nameCell(index),
  element("td", war(chosen, index)),
]);

function showRecord(index) {
  chosen = index;
  const entry = entries[index];
  find("#record h2").textContent = entry[NAME];
  find("#summary").textContent =
    `With ${entry[ALLOCATION].join(", ")} it won ${number(entry[WINS])}, tied ${number(entry[TIES])} ` +
    `and lost ${number(entry[LOSSES])}, for rank ${number(entry[RANK])}.`;
  find("#search-wars").value = "";
  fillWars([...entries.keys()].filter((other) => other !== index));
  if (!find("#record").open) find("#record").showModal();
  find("#record").scrollTop = 0;
}
find("#close").onclick = () => find("#record").close();

const fillStandings = searchable("#standings", "", (index) => [
  element("td", number(entries[index][RANK])),
  nameCell(index),
  ...[POINTS, MEAN, WINS, TIES, LOSSES].map((column) => element("td", number(entries[index][column]))),
]);

const headings = [...document.querySelectorAll("#standings th")];
const byName = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(column) {
  const before = headings[column].getAttribute("aria-sort");
  const isAscending = before ? before === "descending" : column <= NAME;
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", isAscending ? "ascending" : "descending");
  const compare = column === NAME ? byName : (first, second) => first - second;
  const direction = isAscending ? 1 : -1;
  fillStandings([...entries.keys()].sort((a, b) => direction * compare(entries[a][column], entries[b][column])));
}
headings.forEach((heading, column) => (heading.onclick = () => sortBy(column)));
sortBy(RANK);
