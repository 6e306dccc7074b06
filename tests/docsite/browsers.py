"""Starts the machine's own browsers, and measures what they show. The benchmark uses it too."""

import shutil

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
QUIET = [
    f"--disable-{each}" for each in ("background-networking", "component-update", "sync", "quic")
]
PHONE = {"width": 390, "height": 844}


def launch(playwright, name):
    """Start a browser. Return None if it is not installed."""
    path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if path and name == "firefox":
        # This channel drives a stock Firefox, through WebDriver BiDi.
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    # Playwright turns this cache off, but readers have it.
    unwanted = ["--disable-back-forward-cache"]
    return path and playwright.chromium.launch(
        executable_path=path, args=QUIET, ignore_default_args=unwanted
    )


# Lists the layout problems that hide some of the page's text.
LAYOUT_PROBLEMS = """async () => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  document.body.offsetWidth; // Starts loading the fonts that the page needs.
  await document.fonts.ready;
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const problems = [];
  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) problems.push("the page scrolls sideways");
  for (const button of document.querySelectorAll(".adg-copy")) {
    const pre = button.previousElementSibling;
    const visibleEnd = pre.getBoundingClientRect().left + pre.clientLeft + pre.clientWidth;
    const range = new Range();
    range.selectNodeContents(pre);
    const box = button.getBoundingClientRect();
    const isUnder = (text) =>
      Math.min(text.right, visibleEnd) > box.left + 1 &&
      text.top < box.bottom && text.bottom > box.top;
    if ([...range.getClientRects()].some(isUnder)) problems.push("a button covers text");
  }
  for (const node of document.querySelectorAll("main *")) {
    if (node.scrollWidth <= node.clientWidth + 1 || !node.clientWidth) continue;
    const style = getComputedStyle(node);
    const hasSign = style.backgroundImage.includes("gradient") || style.textOverflow === "ellipsis";
    if (style.overflowX !== "visible" && !hasSign) problems.push(`a ${node.localName} is cut off`);
  }
  return problems;
}"""

# The least contrast, as WCAG defines it, between any text and what is behind it.
LEAST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => v / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const hasText = (node) => [...node.childNodes].some((c) => c.nodeType === 3 && c.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((node) => {
    const behind = [];
    for (let n = node; n; n = n.parentElement) behind.unshift(getComputedStyle(n).backgroundColor);
    const [back, front] = [luminance(behind), luminance([getComputedStyle(node).color])];
    return Math.max(back / front, front / back);
  }));
}"""

# What each of the page's copy buttons copies.
COPIED = """() => {
  const texts = [];
  navigator.clipboard.writeText = async (text) => texts.push(text);
  document.querySelectorAll(".adg-copy").forEach((button) => button.click());
  return texts;
}"""


def names_found(page, query):
    """Type into the search box, and return the names of the results."""
    page.get_by_role("combobox").fill(query)
    page.get_by_role("status").filter(has_text="result").wait_for()
    return page.locator("[role=option] strong").all_inner_texts()
