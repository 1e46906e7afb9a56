"use strict";

const PAGE = 15;
const collator = new Intl.Collator("en", { numeric: true });
const count = (number) => number.toLocaleString("en");

/** Keep a table's rows out of the document, and show one page of those that match the search. */
function enliven(box) {
  const body = box.querySelector("tbody");
  const [search, position, previous, next] = box.querySelector(".tools").children;
  const headers = [...box.querySelectorAll("th")];
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent.trim());
    return { element, cells, text: cells.join("\t").toLowerCase() };
  });
  let start = 0;

  function show(from) {
    const words = search.value.toLowerCase().split(/\s+/);
    const matching = rows.filter((row) => words.every((word) => row.text.includes(word)));
    const end = Math.min(from + PAGE, matching.length);
    start = from;
    body.replaceChildren(...matching.slice(start, end).map((row) => row.element));
    for (const cell of body.querySelectorAll("td")) if (cell.textContent.length > 24) cell.title = cell.textContent;
    position.value = end ? `${count(start + 1)} to ${count(end)} of ${count(matching.length)}` : "Nothing matches";
    previous.disabled = start === 0;
    next.disabled = end === matching.length;
  }

  function sort(header, column) {
    const numeric = ["number", "share"].includes(header.dataset.kind);
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    const compare = numeric ? (a, b) => a.replaceAll(",", "") - b.replaceAll(",", "") : collator.compare;
    // Empty cells go last, whichever way the rest run.
    rows.sort(({ cells: { [column]: a } }, { cells: { [column]: b } }) => (a && b ? sign * compare(a, b) : !a - !b));
    for (const each of headers) each.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    show(0);
  }

  headers.forEach((header, column) => header.addEventListener("click", () => sort(header, column)));
  search.addEventListener("input", () => show(0));
  previous.addEventListener("click", () => show(start - PAGE));
  next.addEventListener("click", () => show(start + PAGE));
  search.parentElement.hidden = rows.length <= PAGE;
  show(0);
}

function enlivenTabs(tabs) {
  const buttons = [...tabs.querySelector(".choices").children];
  const tables = tabs.querySelectorAll(".table");
  function choose(chosen) {
    buttons.forEach((button, number) => {
      button.ariaPressed = button === chosen;
      tables[number].hidden = button !== chosen;
    });
  }
  for (const button of buttons) button.addEventListener("click", () => choose(button));
  choose(buttons.at(-1));
}

document.querySelectorAll(".table").forEach(enliven);
document.querySelectorAll(".tabs").forEach(enlivenTabs);
