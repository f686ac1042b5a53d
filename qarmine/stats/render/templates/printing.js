// For print, everything unfolds and a wide table is split into parts that repeat its row names.

const LETTERS_ON_A_LINE = 130, MOST_ROWS_UNFOLDED = 400;
const undoings = [];
let isPrepared = false;

// Estimate how many letters wide a column prints. Long texts wrap.
function lettersOf(table, column) {
  const [heading, ...cells] = [...table.rows].map(row => row.cells[column]);
  const most = cells[0].matches(".prose") ? 36 : 22;
  const texts = [...heading.textContent.split(" "), ...cells.map(cell => cell.textContent)];
  return 2 + Math.min(most, texts.reduce((longest, text) => Math.max(longest, text.length), 0));
}

// Copy a table into parts that each fit the paper. One that fits as it is gives none.
function split(table) {
  const letters = [...table.rows[0].cells].map((_, column) => lettersOf(table, column));
  const nKeys = Number(table.dataset.keys);
  const room = LETTERS_ON_A_LINE - letters.slice(0, nKeys).reduce((sum, own) => sum + own, 0);
  const parts = [];
  let used = Infinity;
  for (let column = nKeys; column < letters.length; column++) {
    if ((used += letters[column]) > room) {
      parts.push([]);
      used = letters[column];
    }
    parts.at(-1).push(column);
  }
  return parts.length < 2 ? [] : parts.map(columns => {
    const copy = table.cloneNode(true);
    for (const row of copy.rows) {
      row.replaceChildren(...[...row.cells].filter((_, c) => c < nKeys || columns.includes(c)));
    }
    return copy;
  });
}

// A browser may announce printing twice: by an event, and by the media query.
function prepare() {
  if (isPrepared) return;
  isPrepared = true;
  for (const item of document.querySelectorAll("details:not([open])")) {
    const isLong = item.querySelectorAll("tr").length > MOST_ROWS_UNFOLDED;
    item.classList.toggle("long", isLong);
    item.open = !isLong;
    undoings.push(() => { item.open = false; });
  }
  for (const table of document.querySelectorAll("table:has(td):not(details:not([open]) *)")) {
    const parts = split(table);
    if (!parts.length) continue;
    table.replaceWith(...parts);
    undoings.push(() => { parts[0].before(table); parts.forEach(part => part.remove()); });
  }
}

function restore() {
  undoings.splice(0).forEach(undo => undo());
  isPrepared = false;
}

addEventListener("beforeprint", prepare);
addEventListener("afterprint", restore);
matchMedia("print").addEventListener("change", query => (query.matches ? prepare : restore)());
