// The rule browser. Its choices live in the address, so they survive Back, reloading and a bookmark.

(async () => {
  const section = document.getElementById("rules");
  const [form, table] = [section.querySelector("form"), section.querySelector("table")];
  const packed = Uint8Array.from(atob(section.querySelector("#rule-data").text), c => c.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { columns, algorithms, runs } = await new Response(unpacked).json();
  const rightToLeft = {{ right_to_left | tojson }};
  const state = Object.fromEntries(new URLSearchParams(location.search));
  const TESTS = {
    "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b,
    "=": (a, b) => a === b, "!=": (a, b) => a < b || a > b,
  };

  const value = (rule, column) => (column ? Number(rule[column] ?? NaN) : rule[0]);
  const plain = name => name.toLowerCase().replace(/[^a-z]/g, "");

  function shown(number, decimals) {
    if (Number.isNaN(number)) return "–";
    return number.toFixed(decimals).replace("Infinity", "∞").replace(/^-(?=[0.]*$)/, "");
  }

  // Fill an element with a text whose right-to-left words cannot turn the signs around them.
  function write(element, text) {
    const isolated = textContent => Object.assign(document.createElement("bdi"), { textContent });
    const parts = text.split(new RegExp(`(${rightToLeft})`));
    element.replaceChildren(...parts.map((part, place) => (place % 2 ? isolated(part) : part)));
    return element;
  }

  function row(tag, texts) {
    const tr = document.createElement("tr");
    texts.forEach((text, column) => {
      tr.append(write(document.createElement(tag), text));
      tr.lastChild.dataset.label = columns[column].heading;
    });
    tr.firstChild.className = "prose";
    return tr;
  }

  // Offer the names, and keep the reader's choice among them.
  function choose(field, names) {
    const chosen = names.includes(state[field]) ? state[field] : names[0];
    const options = [...new Set(names)].map(name => new Option(name, name, false, name === chosen));
    form.elements[field].replaceChildren(...options);
    return chosen;
  }

  function chosenRun() {
    const dataset = choose("dataset", runs.map(run => run.dataset));
    const algorithm = choose("algorithm", algorithms);
    const own = runs.filter(run => run.dataset === dataset && run.algorithm === algorithm);
    const name = choose("run", own.map(run => run.run));
    return own.find(run => run.run === name) ?? { dataset, algorithm, status: "not run", rules: [] };
  }

  // A rule must have every word and "quoted phrase", and none with a minus before a letter or quote.
  function wordTests(text) {
    return [...text.toLowerCase().matchAll(/(-(?=["\p{L}]))?(?:"([^"]*)"?|(\S+))/gu)].map(
      ([, minus, phrase, word]) => rule => rule[0].toLowerCase().includes(phrase ?? word) === !minus);
  }

  function numberTests(text) {
    const spelled = text.replaceAll("≤", "<=").replaceAll("≥", ">=").replaceAll("−", "-");
    const pattern = /([^<>=!]+?)\s*([<>!=]=|[<>=])\s*(-?(?:inf\w*|∞)|[-+]?[\d.]+(?:e-?\d+)?)(?:\s|[,;]|and\b)*/giy;
    const found = [...spelled.trim().matchAll(pattern)];
    if (found.map(match => match[0]).join("") !== spelled.trim()) {
      throw new RangeError("Write the numbers as in: lift > 2, cf >= 0.5.");
    }
    return found.map(([, name, sign, number]) => {
      const column = columns.findIndex(own => [own.key, own.heading].map(plain).includes(plain(name)));
      const bound = Number(number.replace(/inf\w*|∞/i, "Infinity"));
      if (column < 1) {
        throw new RangeError(`No column is called “${name}”. Choose from ${columns.slice(1).map(own => own.key).join(", ")}.`);
      }
      // A number is compared as it is shown, unless the bound has more decimals than that.
      const rounded = own => Number(own.toFixed(columns[column].decimals));
      const compared = rounded(bound) === bound ? rounded : Number;
      return rule => TESTS[sign.replace("==", "=")](compared(value(rule, column)), bound);
    });
  }

  // Say which of a run's rules are shown, or why there are none.
  function account(run, nFound) {
    const where = `${run.algorithm} on ${run.dataset}`;
    if (run.status !== "ok") return `No result from ${where} (${run.status}). ${run.message ?? ""}`;
    if (!run.total) return `This run of ${where} found no rules. ${run.message}`;
    if (!run.file) return "The file of this run's rules is missing or damaged.";
    const total = run.total.toLocaleString("en");
    const held = run.rules.length < run.total ? `the best ${run.rules.length} of ${total} by certainty factor × support` : `all ${total}`;
    return `${nFound < run.rules.length ? `${nFound} found in` : "Showing"} ${held}. From the report's folder, all are in ${run.file}`;
  }

  function show() {
    const run = chosenRun();
    let rules = [], status;
    try {
      const tests = [...wordTests(state.words ?? ""), ...numberTests(state.numbers ?? "")];
      rules = run.rules.filter(rule => tests.every(test => test(rule)));
      status = account(run, rules.length);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      status = error.message;
    }
    const column = columns.findIndex(own => own.key === state.sort), sign = Number(state.sign);
    if (column >= 0 && sign) rules.sort((a, b) => ordered(value(a, column), value(b, column), sign));
    markSorted(table, column, sign);
    write(section.querySelector("#rule-count"), status);
    table.tBodies[0].replaceChildren(...rules.map(rule => row(
      "td", columns.map((own, place) => (place ? shown(value(rule, place), own.decimals) : rule[0])))));
  }

  function remember() {
    const query = new URLSearchParams(Object.entries(state).filter(([, own]) => own)).toString();
    try {
      history.replaceState(null, "", location.pathname + (query && `?${query}`) + location.hash);
    } catch {
      // A preview in a mail program may have no address to change.
    }
  }

  function change(choices) {
    Object.assign(state, choices);
    show();
    remember();
  }

  table.tHead.append(row("th", columns.map(column => column.heading)));
  makeSortable(table, (column, sign) => change({ sort: sign && columns[column].key, sign }));
  for (const field of ["words", "numbers"]) form.elements[field].value = state[field] ?? "";
  form.addEventListener("input", ({ target }) => change({ [target.name]: target.value }));
  form.addEventListener("submit", event => event.preventDefault());
  addEventListener("popstate", remember);
  show();
})();
