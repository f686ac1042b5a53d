// A table that has no file within the page is saved as it is shown.

function csvCell(cell) {
  const isFormula = cell.matches("th, .text, .prose") && /^\s*[=+@-]/.test(cell.textContent);
  return `"${isFormula ? "'" : ""}${cell.textContent.replaceAll('"', '""')}"`;
}

for (const button of document.querySelectorAll("button[data-saves]")) {
  button.addEventListener("click", () => {
    const { rows } = button.closest("details, section").querySelector("table");
    const lines = [...rows].map(row => `${[...row.cells].map(csvCell).join(",")}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: button.dataset.saves }).click();
  });
}
