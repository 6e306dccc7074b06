// Copy buttons, the filter of long lists and scroll shadows. Pages are complete without them.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];

  function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  // Copy buttons

  /** Returns the text to copy. For an interactive session, that is its commands without prompts. */
  function runnableText(code) {
    const prompt = /^>>> /m.test(code) ? /^(>>>|\.\.\.)( |$)/ : /^\$ /.test(code) && /^\$ /;
    if (!prompt) return code.trimEnd();
    const count = (text, signs) => text.match(signs)?.length ?? 0;
    const commands = [];
    let isUnfinished = false;
    let isCommand = false;
    let depth = 0;
    for (const line of code.split("\n")) {
      // Output, too, can start with dots, but then it follows no command.
      isCommand = isUnfinished || (prompt.test(line) && (isCommand || !line.startsWith(".")));
      if (!isCommand) continue;
      if (/^(>>>|\$) /.test(line)) depth = 0;
      commands.push(line.replace(prompt, ""));
      const bare = line.replace(/"[^"]*"|'[^']*'|#.*/g, "");
      depth += count(bare, /[([{]/g) - count(bare, /[)\]}]/g);
      isUnfinished = depth > 0 || line.endsWith("\\");
    }
    return commands.join("\n").trimEnd();
  }

  function addCopyButton(pre) {
    const button = element("button", { type: "button", className: "adg-copy", ariaLive: "polite" });
    const say = (text) => (button.title = button.ariaLabel = text);
    const wrapper = element("div", { className: "adg-copyable" });
    pre.replaceWith(wrapper);
    wrapper.append(pre, button);
    say("Copy");
    button.addEventListener("click", async () => {
      const copying = navigator.clipboard.writeText(runnableText(pre.textContent));
      say(await copying.then(() => "Copied", () => "Not allowed to copy"));
      setTimeout(() => say("Copy"), 1500);
    });
  }

  // The filter of a long list

  const squeeze = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, "");
  /** Returns whether a node belongs to the selected language. See languages.js. */
  const isInLanguage = (node) => window.apidefgenLanguages?.isSelected(node) ?? true;

  /** Returns a node's text without the parts that only other languages show. */
  function textInLanguage(node) {
    if (!node.querySelector?.("[data-adg-for]")) return node.textContent;
    const isShown = (child) => !child.dataset?.adgFor || isInLanguage(child);
    return [...node.childNodes].filter(isShown).map(textInLanguage).join("");
  }

  function addFilter(form) {
    const { query, everything } = form.elements;
    const lists = all(".adg-entries", form.parentElement);
    const rows = lists.flatMap((list) => [...list.children]);
    const textsByLanguage = {};
    const isSwitchedOff = (row) => everything?.checked === false && all(".adg-hidden, .adg-removed", row).some(isInLanguage);

    function update() {
      const language = document.documentElement.dataset.adgLanguage;
      const texts = (textsByLanguage[language] ??= rows.map((row) => [row, squeeze(textInLanguage(row))]));
      const words = squeeze(query.value).split(/\s+/);
      let shown = 0;
      let switchedOff = 0;
      for (const [row, text] of texts) {
        const matches = isInLanguage(row) && words.every((word) => text.includes(word));
        row.hidden = !matches || isSwitchedOff(row);
        if (!row.hidden) shown++;
        else if (matches) switchedOff++;
      }
      for (const list of lists) {
        const heading = list.previousElementSibling;
        // Material for MkDocs makes links absolute, so only their ends can be compared.
        const letter = form.parentElement.querySelector(`.adg-letters [href$="#${heading.id}"]`);
        list.hidden = heading.hidden = letter.hidden = !list.querySelector(":scope > :not([hidden])");
      }
      const rest = switchedOff ? `, and ${switchedOff.toLocaleString("en")} more that ${switchedOff > 1 ? "are" : "is"} hidden or removed` : "";
      form.querySelector("[aria-live]").textContent = `${shown.toLocaleString("en")} shown${rest}`;
    }

    form.hidden = false;
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", update);
    // Other sites link to the hidden ops, and to their letters.
    if (everything && /^#([\w-]+-)?hidden/.test(location.hash)) everything.checked = true;
    update();
    if (location.hash) document.querySelector(":target")?.scrollIntoView();
  }

  // After Back, the browser fills the form in again without an input event.
  for (const type of ["pageshow", "adg-language"]) {
    addEventListener(type, () => all(".adg-filter").forEach((form) => form.dispatchEvent(new Event("input"))));
  }

  // Links to a closed section

  function openTarget() {
    const target = document.getElementById(location.hash.slice(1));
    target?.closest("details")?.setAttribute("open", "");
  }
  addEventListener("hashchange", openTarget);

  // Shadows on what can scroll sideways, because phones show no scroll bars

  function markScrolling(node) {
    const hiddenWidth = node.scrollWidth - node.clientWidth;
    node.classList.toggle("adg-more-left", node.scrollLeft > 1);
    node.classList.toggle("adg-more-right", hiddenWidth - node.scrollLeft > 1);
    if (hiddenWidth > 1) node.tabIndex = 0; // So that arrow keys can scroll it.
  }
  const resizing = new ResizeObserver((changes) => changes.forEach(({ target }) => markScrolling(target)));

  function watchScrolling(node) {
    resizing.observe(node);
    node.addEventListener("scroll", () => markScrolling(node), { passive: true });
    document.fonts.ready.then(() => markScrolling(node));
  }

  function enhancePage() {
    const copyable = ":is(.adg-code, #content pre):not(.adg-copyable > *, .adg-signature > *)";
    if (navigator.clipboard) all(copyable).forEach(addCopyButton);
    all(".adg-filter").forEach(addFilter);
    openTarget();
    resizing.disconnect();
    all(":is(.adg, #content) :is(pre, table, .adg-formula, .adg-inline-formula), .site-nav").forEach(watchScrolling);
  }

  // Material for MkDocs can swap pages without loading scripts again, and then announces each.
  if (window.document$) window.document$.subscribe(enhancePage);
  else enhancePage();
})();
