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
