// The columns of an entry. Its points and its mean are text, with commas between the thousands.
const [RANK, NAME, POINTS, MEAN, WINS, TIES, LOSSES, ALLOCATION] = [0, 1, 2, 3, 4, 5, 6, 7];
// Rows are added this many at a time, which keeps a large contest quick.
const PAGE = 100;
const KINDS = ["lost", "tied", "won"];

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const entries = contest.entries;
const searched = entries.map((entry) => [plain(entry[NAME]), listed(entry[ALLOCATION])]);
const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 }).format;

// Only ever text, since the names are the entrants' own.
function element(tag, ...contents) {
  const made = document.createElement(tag);
  made.append(...contents);
  return made;
}

function nameCell(index) {
  const button = element("button", entries[index][NAME]);
  button.onclick = () => openRecord(index);
  return element("td", button, element("small", entries[index][ALLOCATION].join(", ")));
}

// Calls the first function when the page is about to be printed, and the second afterwards.
function aroundPrinting(before, after) {
  addEventListener("beforeprint", before);
  addEventListener("afterprint", after);
  matchMedia("print").addEventListener("change", (event) => (event.matches ? before() : after()));
}

// A table with a search. Returns a function that fills it with the entries of the given indices.
function searchable(table, suffix, cellsOf) {
  const body = find(`${table} tbody`);
  const search = find(`#search${suffix}`);
  const more = find(`#more${suffix}`);
  let indices = [];
  let matching = [];
  let onScreen = PAGE;

  function show(count) {
    while (body.rows.length > count) body.lastElementChild.remove();
    for (const index of matching.slice(body.rows.length, count)) {
      body.append(element("tr", ...cellsOf(index)));
    }
    more.hidden = body.rows.length === matching.length;
    const typed = search.value.trim();
    const found = typed ? ` found for “${typed}”` : "";
    find(`#shown${suffix}`).textContent = `Showing ${number(body.rows.length)} of ${number(matching.length)}${found}.`;
  }

  function refill() {
    matching = indices;
    if (search.value.trim()) {
      const fit = fitOf(search.value);
      const fits = searched.map(([name, allocation]) => fit(name, allocation));
      matching = indices.filter((index) => fits[index] >= 0).sort((a, b) => fits[a] - fits[b]);
    }
    body.replaceChildren();
    onScreen = PAGE;
    show(onScreen);
  }

  search.addEventListener("input", refill);
  more.onclick = () => {
    onScreen += PAGE;
    show(onScreen);
  };
  aroundPrinting(() => show(matching.length), () => show(onScreen));
  return (given) => {
    indices = given;
    refill();
  };
}

// An entry's wars.

const record = find("#record");
let wars = [];
let opponents = [];

const fillWars = searchable("#wars", "-wars", (index) => [
  element("td", number(entries[index][RANK])),
  nameCell(index),
  element("td", KINDS[wars[index].outcome + 1]),
  element("td", wars[index].scores?.map(number).join(" to ") ?? "not kept"),
]);

function showKind(chosen) {
  for (const button of findAll("#kinds button")) {
    const kind = button.value;
    const those = opponents.filter((other) => kind === "all" || kind === KINDS[wars[other].outcome + 1]);
    button.textContent = `${kind} ${number(those.length)}`;
    button.setAttribute("aria-pressed", kind === chosen);
    if (kind === chosen) fillWars(those);
  }
}
findAll("#kinds button").forEach((button) => (button.onclick = () => showKind(button.value)));

function showRecord(index) {
  const entry = entries[index];
  const points = `${entry[POINTS]} ${Number(entry[POINTS]) === 1 ? "point" : "points"}`;
  const mean = `a mean score of ${entry[MEAN]}`;
  const [ranked, other] = contest.byMean ? [mean, points] : [points, mean];
  find("#whose").textContent = entry[NAME];
  find("#summary").textContent =
    `Rank ${number(entry[RANK])} of ${number(entries.length)}, with ${ranked}. It sent ${entry[ALLOCATION].join(", ")}, ` +
    `and has ${other}. Each score below starts with this entry's own.`;
  wars = entries.map((_, theirs) => war(index, theirs));
  opponents = [...entries.keys()].filter((theirs) => theirs !== index);
  opponents.sort((a, b) => wars[a].outcome - wars[b].outcome); // The losses come first.
  find("#search-wars").value = "";
  showKind("all");
  if (!record.open) record.showModal();
  record.scrollTop = 0;
}

// Each entry that is opened is a step in the browser's history, so that Back returns from it.
function openRecord(index) {
  history.pushState({ index, depth: (history.state?.depth ?? 0) + 1 }, "");
  showRecord(index);
}

function followHistory() {
  if (entries[history.state?.index]) showRecord(history.state.index);
  else record.close();
}

addEventListener("popstate", followHistory);
find("#close").onclick = () => record.close();
record.onclose = () => {
  if (record.open) return; // Another entry was opened before this event came.
  if (history.state?.depth) history.go(-history.state.depth);
};

// The table.

const fillStandings = searchable("#standings", "", (index) => [
  element("td", number(entries[index][RANK])),
  nameCell(index),
  ...[POINTS, MEAN].map((column) => element("td", entries[index][column])),
  ...[WINS, TIES, LOSSES].map((column) => element("td", number(entries[index][column]))),
]);

find("#search").addEventListener("input", () => {
  const typed = find("#search").value.trim();
  const fit = fitOf(typed);
  const found = typed ? contest.absent.filter(([name]) => fit(plain(name)) >= 0) : [];
  found.sort(([a], [b]) => fit(plain(a)) - fit(plain(b)));
  const first = found.slice(0, 3).map(([name, reason]) => `${name} (${reason})`);
  const rest = found.length > 3 ? `, and ${number(found.length - 3)} more` : "";
  find("#found-absent").textContent = `Left out: ${first.join(", ")}${rest}.`;
  find("#found-absent").hidden = !found.length;
});

const headings = findAll("#standings th");
const byName = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(column) {
  const before = headings[column].getAttribute("aria-sort");
  const isAscending = before ? before === "descending" : column <= NAME;
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", isAscending ? "ascending" : "descending");
  const keys = entries.map((entry) => (column === NAME ? entry[NAME] : Number(`${entry[column]}`.replaceAll(",", ""))));
  const compare = column === NAME ? byName : (first, second) => first - second;
  const direction = isAscending ? 1 : -1;
  fillStandings([...entries.keys()].sort((a, b) => direction * compare(keys[a], keys[b])));
}

headings.forEach((heading, column) => {
  // On paper a button is missing from the headings that repeat on each page, so the text stays too.
  heading.replaceChildren(element("button", heading.textContent), element("span", heading.textContent));
  heading.onclick = () => sortBy(column);
});
findAll(".scripted, #record").forEach((part) => (part.hidden = false));
sortBy(RANK);
followHistory();
