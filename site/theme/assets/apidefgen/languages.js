// The language tabs. An element with `data-adg-for` lists the labels of the languages that show it.
// Without this script, a page shows every language.
(() => {
  const KEY = "apidefgen-language";
  const tabs = () => [...document.querySelectorAll(".adg-tabs > *")];
  const labelsOf = (node) => node.dataset.adgFor.split(" ");
  const sheet = new CSSStyleSheet();
  let selected; // The label of the language that is shown.

  function show(tab) {
    selected = tab.textContent;
    const others = `[data-adg-for]:not([data-adg-for~="${CSS.escape(selected)}"])`;
    sheet.replaceSync(`${others} { display: none !important; }`);
    document.documentElement.dataset.adgLanguage = tab.dataset.name;
    for (const each of document.querySelectorAll(".adg-tabs > button")) {
      each.ariaSelected = String(each === tab);
      each.tabIndex = each === tab ? 0 : -1;
    }
    dispatchEvent(new Event("adg-language"));
  }

  function choose(tab) {
    show(tab);
    try {
      localStorage.setItem(KEY, tab.dataset.name);
    } catch {
      // Storage is off, so the choice lasts for this page only.
    }
  }

  function restore() {
    // Opening a page of one language, such as a namespace, chooses that language.
    const current = tabs().find((tab) => tab.ariaCurrent);
    if (current) return choose(current);
    let stored;
    try {
      stored = localStorage.getItem(KEY);
    } catch {
      // Storage is off, so the first language is shown.
    }
    const tab = tabs().find((each) => each.dataset.name === stored) ?? tabs()[0];
    if (tab) show(tab);
  }

  /** Returns whether the selected language shows a node. */
  function isSelected(node) {
    const marked = node.closest("[data-adg-for]");
    return !marked || (labelsOf(marked).includes(selected) && isSelected(marked.parentElement));
  }

  /** Switches to the language of the part that the address points to, without remembering it. */
  function showTarget() {
    const target = document.getElementById(location.hash.slice(1));
    if (!target || isSelected(target)) return;
    const labels = labelsOf(target.closest("[data-adg-for]"));
    show(tabs().find((tab) => labels.includes(tab.textContent)));
    target.scrollIntoView();
  }

  /** Makes the theme's table of contents follow the tabs, like the sections that it links to. */
  function markContents() {
    for (const link of document.querySelectorAll('nav a[href*="#"]')) {
      if (link.pathname !== location.pathname) continue;
      const part = document.getElementById(link.hash.slice(1))?.closest("[data-adg-for]");
      if (part) link.dataset.adgFor = part.dataset.adgFor;
    }
  }

  function addButtons(row) {
    Object.assign(row, { hidden: false, role: "tablist", ariaLabel: "Language" });
    const buttons = [...row.children];
    buttons.forEach((button, position) => {
      button.role = "tab";
      button.addEventListener("click", () => choose(button));
      button.addEventListener("keydown", (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        const next = step && buttons.at((position + step) % buttons.length);
        next?.focus();
        next?.click();
      });
    });
  }

  function enhancePage() {
    document.querySelectorAll("div.adg-tabs").forEach(addButtons);
    restore();
    const whenParsed = () => (markContents(), showTarget());
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", whenParsed);
    else whenParsed();
  }

  // Material for MkDocs can swap pages, and then runs this script again in the same window.
  if (!window.apidefgenLanguages) {
    window.apidefgenLanguages = { isSelected, enhancePage };
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    addEventListener("hashchange", showTarget);
    // Back shows a page from memory without running its scripts again.
    addEventListener("pageshow", (event) => event.persisted && restore());
  }
  window.apidefgenLanguages.enhancePage();
})();
