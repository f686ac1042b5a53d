(async () => {
  const section = document.getElementById("rules");
  const selects = [...section.querySelectorAll("select")];
  const search = section.querySelector("input");
  const packed = Uint8Array.from(atob(section.querySelector("#rule-data").text), c => c.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { order, headings, runs } = await new Response(unpacked).json();

  function row(tag, texts) {
    const tr = document.createElement("tr");
    for (const textContent of texts) {
      tr.append(Object.assign(document.createElement(tag), { textContent }));
    }
    tr.firstChild.className = "prose";
    return tr;
  }

  // Each list offers what the choices before it leave, and keeps its own choice if it can.
  function chosenRun() {
    let left = runs;
    selects.forEach((select, level) => {
      const names = [...new Set(left.map(run => run.place[level]))];
      const chosen = names.includes(select.value) ? select.value : names[0];
      select.replaceChildren(...names.map(name => new Option(name, name, false, name === chosen)));
      left = left.filter(run => run.place[level] === chosen);
    });
    return left[0];
  }

  function show() {
    const run = chosenRun();
    const wanted = search.value.toLowerCase();
    const rules = run.rules.filter(rule => rule[0].toLowerCase().includes(wanted));
    const held = run.rules.length < run.total ? `the best ${run.rules.length} of` : "all";
    const count = `${held} ${run.total.toLocaleString("en")}, in order of ${order}`;
    section.querySelector("#rule-count").textContent = !run.total ? "This run found no rules."
      : wanted ? `${rules.length} found in ${count}.` : `Showing ${count}.`;
    section.querySelector("#rule-file").href = run.file;
    section.querySelector("tbody").replaceChildren(...rules.map(rule => row("td", rule)));
  }

  section.querySelector("thead").append(row("th", headings));
  selects.forEach(select => select.addEventListener("change", show));
  search.addEventListener("input", show);
  show();
})();
