// Search and copy buttons. Pages are complete without them.
(() => {
  const INDEX_URL = new URL("search-index.js", document.currentScript.src);
  const MAX_RESULTS = 30;

  function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  // Ranking

  const squeeze = (name) => name.toLowerCase().replace(/[\s_.>]/g, "");

  function prepare(index) {
    return index.ops.map((op) => ({
      ...op,
      opKey: squeeze(op.name),
      pythonKeys: op.python.flatMap((name) => [squeeze(name), squeeze(`${index.package}.${name}`)]),
      functionKeys: op.python.map((name) => squeeze(name.split(".").pop())),
      searchedNames: [op.name, ...op.python.filter((name) => !name.startsWith("_internal."))].map(squeeze),
      summaryWords: ` ${op.summary.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")}`,
      docWords: ` ${op.words} ${op.words.replaceAll("_", " ")}`,
    }));
  }

  /** Lower is better, and -1 is no match. */
  function rank(op, query, key, words) {
    const inNames = (word) => op.searchedNames.some((name) => name.includes(word));
    return [
      () => op.name === query,
      () => op.opKey === key,
      () => op.pythonKeys.includes(key),
      () => op.functionKeys.includes(key),
      () => [op.opKey, ...op.functionKeys, ...op.searchedNames].some((name) => name.startsWith(key)),
      () => inNames(key) || words.every(inNames),
      () => words.every((word) => inNames(word) || op.summaryWords.includes(` ${word}`)),
      () => words.every((word) => inNames(word) || op.docWords.includes(` ${word}`)),
    ].findIndex((matches) => matches());
  }

  function search(ops, query) {
    const key = squeeze(query);
    const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu);
    if (!key || !words) return [];
    const standing = (op) => ["", "hidden", "deprecated"].indexOf(op.badge);
    return ops
      .map((op) => ({ op, rank: rank(op, query, key, words) }))
      .filter((hit) => hit.rank >= 0)
      .sort((a, b) => a.rank - b.rank || standing(a.op) - standing(b.op) || a.op.name.length - b.op.name.length)
      .map((hit) => hit.op);
  }

  // The search box

  let loading;
  function loadOps() {
    loading ??= new Promise((resolve, reject) => {
      const onload = () => resolve(prepare(window.apidefgenIndex));
      document.head.append(element("script", { src: INDEX_URL, onload, onerror: reject }));
    });
    return loading;
  }

  function addSearch(box) {
    const input = element("input", {
      type: "search",
      placeholder: "Search ops  ( / )",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
      role: "combobox",
      ariaLabel: "Search ops",
      ariaAutoComplete: "list",
      ariaExpanded: "false",
    });
    const list = element("div", { id: "adg-results", role: "listbox", ariaLabel: "Ops" });
    const status = element("p", { role: "status" });
    const panel = element("div", { className: "adg-results", hidden: true, tabIndex: -1 }, list, status);
    input.setAttribute("aria-controls", list.id);
    box.append(input, panel);
    let selected = 0;
    let updating = Promise.resolve();

    function show(isOpen) {
      panel.hidden = !isOpen;
      input.ariaExpanded = String(isOpen);
    }

    function select(position) {
      const options = [...list.children];
      selected = (position + options.length) % options.length;
      options.forEach((option, each) => (option.ariaSelected = String(each === selected)));
      input.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
      options[selected]?.scrollIntoView({ block: "nearest" });
    }

    function option(op, position) {
      const href = `${box.dataset.root}${op.folder}/${box.dataset.indexName}`;
      return element(
        "a",
        { id: `adg-result-${position}`, href, role: "option", tabIndex: -1 },
        element("strong", {}, op.name),
        element("samp", {}, op.python[0]),
        op.badge && element("span", { className: `adg-badge adg-${op.badge}` }, op.badge),
        element("small", {}, op.summary),
      );
    }

    async function update() {
      const ops = await loadOps().catch(() => null);
      const query = input.value.trim();
      const found = ops ? search(ops, query) : [];
      list.replaceChildren(...found.slice(0, MAX_RESULTS).map(option));
      const shown = found.length > MAX_RESULTS ? `The first ${MAX_RESULTS} of ` : "";
      const count = `${shown}${found.length || "No"} ${found.length === 1 ? "op" : "ops"}`;
      status.textContent = ops ? count : "The search index could not be loaded.";
      show(query !== "" && box.contains(document.activeElement));
      select(0);
    }

    for (const type of ["focus", "input"]) input.addEventListener(type, () => (updating = update()));
    input.addEventListener("keydown", async (event) => {
      if (event.key === "ArrowDown" || event.key === "ArrowUp") {
        event.preventDefault();
        select(selected + (event.key === "ArrowDown" ? 1 : -1));
      } else if (event.key === "Enter") {
        await updating; // A quick typist can be ahead of the index.
        list.children[selected]?.click();
      } else if (event.key === "Escape") {
        input.value = "";
        list.replaceChildren();
        show(false);
      }
    });
    // Safari does not focus a clicked link, and the panel would close under the pointer.
    panel.addEventListener("mousedown", (event) => event.preventDefault());
    input.addEventListener("blur", () => show(false));
    addEventListener("keydown", (event) => {
      const isTyping = event.target.closest?.("input, textarea, select, [contenteditable]");
      if (event.key === "/" && !isTyping && !event.defaultPrevented) {
        event.preventDefault();
        input.focus();
      }
    });
  }

  // Copy buttons

  function addCopyButton(pre) {
    const button = element("button", { type: "button", className: "adg-copy", ariaLive: "polite" }, "Copy");
    const wrapper = element("div", { className: "adg-copyable" });
    pre.replaceWith(wrapper);
    wrapper.append(pre, button);
    button.addEventListener("click", async () => {
      const code = pre.cloneNode(true);
      code.querySelectorAll(".gp, .go").forEach((promptOrOutput) => promptOrOutput.remove());
      const copying = navigator.clipboard.writeText(code.textContent.trim());
      button.textContent = await copying.then(() => "Copied", () => "Not allowed");
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
  }

  const box = document.querySelector(".adg-search");
  if (box) addSearch(box);
  if (navigator.clipboard) document.querySelectorAll(".adg-code, #content pre").forEach(addCopyButton);
})();
