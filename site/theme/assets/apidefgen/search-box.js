// The search box, and the suggestions on the page for a missing address.
(() => {
  const SCRIPT_URL = document.currentScript.src;
  const MAX_NEAREST = 5;

  function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  function loadScript(name) {
    return new Promise((onload, onerror) => {
      document.head.append(element("script", { src: new URL(name, SCRIPT_URL), onload, onerror }));
    });
  }

  let search; // From a query to its results, once the index has loaded.
  let loading;
  /** Loads the index. On failure `search` stays unset, and the next call tries again. */
  function loadSearch() {
    loading ??= Promise.all(["search-names.js", "search.js", "search-index.js"].map(loadScript))
      .then(() => (search = window.apidefgenSearch(window.apidefgenIndex)))
      .catch(() => (loading = undefined));
    return loading;
  }

  /** Returns the language that the reader has chosen, on this page or an earlier one. */
  function chosenLanguage() {
    try {
      return document.documentElement.dataset.adgLanguage ?? localStorage.getItem("apidefgen-language") ?? undefined;
    } catch {
      return undefined; // Storage is off.
    }
  }

  const find = (text) => search?.(text, chosenLanguage()) ?? { results: [] };

  function resultLink(entry, box) {
    return element(
      "a",
      { href: box.dataset.root + entry.url },
      element("strong", {}, entry.name),
      element("samp", {}, entry.detail),
      entry.badge && element("span", { className: `adg-badge adg-${entry.badge}` }, entry.badge),
      element("small", {}, entry.summary),
    );
  }

  function countOf({ results, count }) {
    if (count > results.length) return `The first ${results.length} of ${count} results`;
    return `${count || "No"} ${count === 1 ? "result" : "results"}`;
  }

  function noteOn({ results, missing }) {
    if (!missing) return [];
    const related = results.length ? " These results are related." : "";
    return [`No ${missing.kind} here has exactly the name `, element("code", {}, missing.name), `.${related}`];
  }

  function addSearch(box) {
    const label = box.dataset.label ?? "Search ops";
    const input = element("input", {
      type: "search",
      placeholder: `${label}  ( / )`,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
      role: "combobox",
      ariaLabel: label,
      ariaAutoComplete: "list",
      ariaExpanded: "false",
    });
    const list = element("div", { id: "adg-results", role: "listbox", ariaLabel: "Results" });
    const status = element("p", { role: "status" });
    const note = element("p", { className: "adg-inexact", ariaLive: "polite" });
    const panel = element("div", { className: "adg-results", hidden: true, tabIndex: -1 }, note, list, status);
    input.setAttribute("aria-controls", list.id);
    box.replaceChildren(input, panel);
    let selected = 0;
    let updating = Promise.resolve();

    function show(isOpen) {
      panel.hidden = !isOpen;
      input.ariaExpanded = String(isOpen);
    }

    function select(position) {
      const options = [...list.children];
      selected = options.length ? (position + options.length) % options.length : 0;
      options.forEach((option, each) => (option.ariaSelected = String(each === selected)));
      input.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
      if (selected) options[selected].scrollIntoView({ block: "nearest" });
      else panel.scrollTop = 0;
    }

    function present(found, message) {
      const option = (entry, position) =>
        Object.assign(resultLink(entry, box), { id: `adg-result-${position}`, role: "option", tabIndex: -1 });
      list.replaceChildren(...found.results.map(option));
      note.replaceChildren(...noteOn(found));
      status.textContent = message;
      show(input.value.trim() !== "" && box.contains(document.activeElement));
      select(0);
    }

    async function update() {
      if (!search) {
        present({ results: [] }, "Loading…");
        await loadSearch();
      }
      const found = find(input.value);
      present(found, search ? countOf(found) : "The search index could not be loaded. Press Enter to try again.");
    }

    for (const type of ["focus", "input"]) input.addEventListener(type, () => (updating = update()));
    input.addEventListener("keydown", async (event) => {
      if (event.key === "ArrowDown" || event.key === "ArrowUp") {
        event.preventDefault();
        select(selected + (event.key === "ArrowDown" ? 1 : -1));
      } else if (event.key === "Enter") {
        await updating; // The index may still be loading.
        if (search) list.children[selected]?.click();
        else updating = update();
      } else if (event.key === "Escape") {
        input.value = "";
        present({ results: [] }, "");
      }
    });
    // Safari does not focus a clicked link, and the panel would close under the pointer.
    panel.addEventListener("mousedown", (event) => event.preventDefault());
    // A result may be on this very page.
    list.addEventListener("click", () => input.blur());
    input.addEventListener("blur", () => show(false));
  }

  /** On the page for a missing address, lists what that address may have meant. */
  async function addNearest(container, box) {
    const path = new URLSearchParams(`path=${location.pathname}`).get("path");
    const parts = path.replace(/(index)?\.html$/, "").split("/").filter(Boolean);
    await loadSearch();
    // `python/linalg/inv/` is the address of `package.linalg.inv`, which a release may have removed.
    const fullNames = (window.apidefgenIndex?.languages ?? [])
      .filter(([language]) => parts.includes(language))
      .map(([language, root]) => [root, ...parts.slice(parts.indexOf(language) + 1)].join("."));
    const exact = fullNames.map(find).find(({ results, missing }) => results.length && !missing);
    const found = (exact ?? find(parts.at(-1) ?? "")).results;
    if (!found.length) return;
    const links = found.slice(0, MAX_NEAREST).map((entry) => resultLink(entry, box));
    container.replaceChildren(element("h2", {}, "Did you mean"), ...links);
  }

  addEventListener("keydown", (event) => {
    const input = document.querySelector(".adg-search input");
    const isTyping = event.target.closest?.("input, textarea, select, [contenteditable]");
    if (event.key === "/" && input && !isTyping && !event.defaultPrevented) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });

  function enhancePage() {
    const box = document.querySelector(".adg-search");
    if (!box) return;
    addSearch(box);
    document.querySelectorAll(".adg-nearest").forEach((container) => addNearest(container, box));
  }

  // Material for MkDocs can swap pages without loading scripts again, and then announces each.
  if (window.document$) window.document$.subscribe(enhancePage);
  else enhancePage();
})();
