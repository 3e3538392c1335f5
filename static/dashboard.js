document.addEventListener("change", ({ target }) => {
  if (target.id === "tick-all") {
    for (const box of target.form.querySelectorAll("[name=source]")) box.checked = target.checked;
  }
  // Refuse what is too large before it is sent.
  if (target.dataset.largest) {
    const tooLarge = (target.files?.[0] ?? new Blob([target.value])).size > target.dataset.largest;
    target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
    target.reportValidity();
  }
});

// A refresh would take away the text that someone is copying.
document.addEventListener("htmx:beforeRequest", (event) => {
  const selection = getSelection();
  const live = event.target.id === "live";
  if (live && !selection.isCollapsed && event.target.contains(selection.anchorNode)) {
    event.preventDefault();
  }
});

// It would also take away a button between its press and its release. The last one has to be shown.
const LAST_REFRESH = 286;
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.matches("#live:active") && detail.xhr.status !== LAST_REFRESH) {
    detail.shouldSwap = false;
  }
});

// By the second click of a double click, the button may be another: Enable has become Disable.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});
