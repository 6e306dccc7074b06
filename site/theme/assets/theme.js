// Scrolls the navigation to the current page. It is a sidebar, or a strip on a phone.
addEventListener("DOMContentLoaded", () => {
  const nav = document.querySelector(".site-nav");
  const current = [...nav.querySelectorAll("[aria-current]")].findLast((link) => link.offsetParent);
  if (!current) return;
  const [outer, inner] = [nav, current].map((node) => node.getBoundingClientRect());
  if (inner.bottom > outer.bottom) nav.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.right > outer.right) nav.scrollLeft += inner.left - outer.left - outer.width / 3;
});

// Light or dark mode. This runs before the first paint, so that the wrong one does not flash.
(() => {
  const KEY = "apidefgen-scheme";
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.scheme ?? (prefersDark.matches ? "dark" : "light")) === "dark";

  function updateButton() {
    const button = document.querySelector("button.scheme");
    if (!button) return;
    button.hidden = false;
    button.title = button.ariaLabel = `Switch to ${isDark() ? "light" : "dark"} mode`;
  }

  function restore() {
    try {
      const stored = localStorage.getItem(KEY);
      if (stored) root.dataset.scheme = stored;
    } catch {
      // Storage is off, so the system's setting applies.
    }
    updateButton();
  }

  function toggle() {
    root.dataset.scheme = isDark() ? "light" : "dark";
    updateButton();
    try {
      localStorage.setItem(KEY, root.dataset.scheme);
    } catch {
      // The choice then lasts for this page only.
    }
  }

  restore();
  // Back shows a page from memory without running its scripts again, and other tabs stay open.
  addEventListener("pageshow", restore);
  addEventListener("storage", restore);
  prefersDark.addEventListener("change", updateButton);
  addEventListener("DOMContentLoaded", () => {
    updateButton();
    document.querySelector("button.scheme").addEventListener("click", toggle);
  });
})();
