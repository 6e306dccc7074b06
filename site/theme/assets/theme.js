// Brings the current page into view in a long sidebar, or in the strip that it is on a phone.
addEventListener("DOMContentLoaded", () => {
  const nav = document.querySelector(".site-nav");
  const current = [...nav.querySelectorAll("[aria-current]")].pop();
  if (!current) return;
  const [outer, inner] = [nav, current].map((node) => node.getBoundingClientRect());
  if (inner.bottom > outer.bottom) nav.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.right > outer.right) nav.scrollLeft += inner.left - outer.left - outer.width / 3;
});

// Light or dark. It runs before the first paint, so that a stored choice does not flash.
(() => {
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.scheme ?? (prefersDark.matches ? "dark" : "light")) === "dark";
  try {
    const stored = localStorage.getItem("apidefgen-scheme");
    if (stored) root.dataset.scheme = stored;
  } catch {
    // Storage is off: the system's choice holds.
  }

  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector("button.scheme");
    const label = () => {
      button.title = button.ariaLabel = `Switch to ${isDark() ? "light" : "dark"} mode`;
    };
    button.hidden = false;
    label();
    prefersDark.addEventListener("change", label);
    button.addEventListener("click", () => {
      root.dataset.scheme = isDark() ? "light" : "dark";
      label();
      try {
        localStorage.setItem("apidefgen-scheme", root.dataset.scheme);
      } catch {
        // The choice then lasts for this page.
      }
    });
  });
})();
