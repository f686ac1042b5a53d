// Sorting by a click on a heading. An empty value comes last in either direction.

const alphabet = new Intl.Collator(undefined, { numeric: true });

function ordered(a, b, sign) {
  const [aIsEmpty, bIsEmpty] = [a, b].map(value => value === "" || Number.isNaN(value));
  if (aIsEmpty || bIsEmpty) return aIsEmpty - bIsEmpty;
  return sign * (typeof a === "string" ? alphabet.compare(a, b) : (a > b) - (a < b));
}

function markSorted(table, column, sign) {
  [...table.tHead.rows[0].cells].forEach((heading, place) => {
    if (place === column && sign) heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    else heading.removeAttribute("aria-sort");
  });
}

// Clicks go through ascending, descending and the original order: the signs 1, -1 and 0.
function makeSortable(table, sort) {
  [...table.tHead.rows[0].cells].forEach((heading, column) => {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const sign = { ascending: -1, descending: 0 }[heading.getAttribute("aria-sort")] ?? 1;
      markSorted(table, column, sign);
      sort(column, sign);
    });
  });
}

function valueOf(cell) {
  if (cell.matches(".text, .prose")) return cell.textContent;
  return parseFloat(cell.textContent.replace("†", "").replace("∞", "Infinity"));
}

for (const table of document.querySelectorAll("table:has(td)")) {
  const rows = [...table.tBodies[0].rows];
  makeSortable(table, (column, sign) => {
    const keyed = rows.map(row => [valueOf(row.cells[column]), row]);
    if (sign) keyed.sort((a, b) => ordered(a[0], b[0], sign));
    table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
  });
}
