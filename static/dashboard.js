document.addEventListener("change", ({ target }) => {
  if (target.id === "tick-all") {
    for (const box of target.form.querySelectorAll("[name=source]")) box.checked = target.checked;
  }
  // Refuse a file that is too large before it is uploaded.
  if (target.dataset.largest) {
    const tooLarge = target.files[0]?.size > target.dataset.largest;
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
