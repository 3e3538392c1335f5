// The writing page's lead picture: uploading or choosing it, and pointing at its focal point.
import { choose } from "./picture-chooser.js";
import { acceptDrops, upload } from "./picture-uploads.js";

const $ = (id) => document.getElementById(id);
const [card, file, target] = ["lead", "id_image", "focus-target"].map($);
const [across, down, removal] = ["id_image_focus", "id_image_focus_down", "id_remove_image"].map($);
const list = card.querySelector(".uploads");
const { article } = $("pictures").dataset;
const changed = () => card.dispatchEvent(new Event("input", { bubbles: true }));

function show(source) {
  for (const view of $("focus-views").querySelectorAll("img")) view.src = source;
  $("focus-views").hidden = $("removal").hidden = false;
  showFocus();
}

function showFocus() {
  const [left, top] = [across, down].map(({ value }) => `${value * 10}%`);
  Object.assign(target.lastElementChild.style, { left, top });
  for (const crop of card.querySelectorAll(".crop")) crop.style.objectPosition = `${left} ${top}`;
  $("focus").hidden = $("focus-views").hidden || removal.checked;
}

// The words of the picture that it replaces go with that picture, but newly typed ones stay.
function use(picture) {
  const replaces = !$("removal").hidden;
  for (const name of ["alt", "caption", "credit"]) {
    const input = $(`id_image_${name}`);
    if (!input.value || (replaces && input.value === input.defaultValue)) {
      input.value = input.defaultValue = picture[name];
    }
  }
  $("id_image_code").value = picture.code;
  across.value = down.value = 5;
  removal.checked = false;
  show(`/desk/media/${picture.code}/small.webp`);
  changed();
}

function take([chosen]) {
  for (const refusal of list.querySelectorAll("li:has([role=alert])")) refusal.remove();
  if (chosen) upload(chosen, { list, article, use });
  file.value = "";
}

file.addEventListener("input", (event) => event.stopPropagation());
file.addEventListener("change", () => take(file.files));
acceptDrops(card, take);
$("choose-lead").hidden = false;
$("choose-lead").onclick = () => choose({ many: false, use: ([picture]) => use(picture) });
target.addEventListener("click", ({ clientX, clientY }) => {
  const { left, top, width, height } = target.getBoundingClientRect();
  across.value = Math.round((10 * (clientX - left)) / width);
  down.value = Math.round((10 * (clientY - top)) / height);
  changed();
});
card.addEventListener("input", showFocus);
if (card.dataset.source) show(card.dataset.source);
