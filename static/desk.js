// The desk works without this. It adds shortcuts, selecting a whole page, and frames that fit.
const all = (selector) => [...document.querySelectorAll(selector)];
const shortcutsOn = () => localStorage.getItem("shortcuts") !== "off";

function step(by) {
  const titles = all(".queue .title");
  const here = titles.findIndex((title) => title.closest("tr").matches(":focus-within"));
  const next = titles[here < 0 ? 0 : here + by];
  if (next) next.focus();
  else document.querySelector(`.pager [rel=${by > 0 ? "next" : "prev"}]`)?.focus();
}

const LIST_KEYS = {
  j: () => step(1),
  k: () => step(-1),
  x: () => document.querySelector(".queue tbody tr:focus-within [type=checkbox]")?.click(),
  "/": () => document.querySelector("[type=search]").select(),
};

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !shortcutsOn()) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const control = all("[data-key]").find((each) => each.dataset.key === event.key);
  const act = control ? () => control.click() : all("#results").length && LIST_KEYS[event.key];
  if (!act) return;
  event.preventDefault();
  act();
  if (event.key === "?") control.focus();
}

function showSelection() {
  const boxes = all(".queue [name=article]");
  const picked = boxes.filter((box) => box.checked).length;
  for (const button of all("[data-bulk]")) button.disabled = !picked;
  for (const everything of all("#pick-all")) {
    everything.hidden = false;
    everything.checked = picked === boxes.length;
    everything.indeterminate = picked > 0 && picked < boxes.length;
  }
}

function fit(frame) {
  const page = frame.contentDocument;
  if (!page?.body) return;
  page.body.style.minHeight = "0"; // A page as tall as its window would never shrink.
  const resize = () => (frame.style.height = `${page.documentElement.offsetHeight + 1}px`);
  new ResizeObserver(resize).observe(page.documentElement);
  page.addEventListener("keydown", press);
}

document.addEventListener("keydown", press);
document.addEventListener("change", ({ target }) => {
  if (target.id === "shortcuts-on") localStorage.setItem("shortcuts", target.checked ? "on" : "off");
  if (target.id === "pick-all") for (const box of all("[name=article]")) box.checked = target.checked;
  showSelection();
});
// A filter that is wrong answers 400, with the reason where the results would be.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status === 400 && detail.target.id === "results") {
    Object.assign(detail, { shouldSwap: true, isError: false });
  }
});
document.addEventListener("htmx:afterSettle", showSelection);
window.addEventListener("pageshow", showSelection);

// On a phone the tabs scroll sideways, and the open one may be out of sight.
for (const tab of all("#tabs [aria-current]")) tab.parentElement.scrollLeft = tab.offsetLeft - 80;
for (const help of all("#shortcuts")) help.hidden = false;
for (const box of all("#shortcuts-on")) box.checked = shortcutsOn();
for (const frame of all("iframe.preview")) {
  frame.addEventListener("load", () => fit(frame));
  if (frame.contentDocument?.readyState === "complete") fit(frame);
}
