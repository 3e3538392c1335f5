// Pictures in the writing page's text: adding them, and a row of fields for each one's words.
import { choose } from "./picture-chooser.js";
import { lineFor, picturesIn } from "./picture-lines.js";
import { acceptDrops, allUploaded, isUploading, upload } from "./picture-uploads.js";

const $ = (id) => document.getElementById(id);
const [form, text, rows, files] = ["copy", "id_markdown", "picture-rows", "text-files"].map($);
const { article } = $("pictures").dataset;
const list = Object.assign(document.createElement("ul"), { className: "uploads", ariaLive: "polite" });
const places = []; // Where pictures that are on their way will go. They move as the text changes.
let known = text.value;

function replace(start, end, words) {
  const { selectionStart, selectionEnd } = text;
  if (document.activeElement === text && words) {
    text.setSelectionRange(start, end);
    document.execCommand("insertText", false, words); // Unlike setRangeText, this can be undone.
    const moved = (at) => (at > start ? at + words.length - (end - start) : at);
    text.setSelectionRange(moved(selectionStart), moved(selectionEnd));
  } else {
    text.setRangeText(words, start, end, "preserve");
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

const endOfLine = (at) => `${text.value}\n`.indexOf("\n", at);

// Returns a function that puts pictures, one under the other, after the line with the caret.
function inserter() {
  const place = { at: text.selectionEnd };
  places.push(place);
  return (picture) => {
    const at = endOfLine(place.at);
    const [before, after] = [text.value.slice(0, at), text.value.slice(at)];
    const joins = picturesIn(before).at(-1)?.end === at;
    const lacking = (breaks) => "\n\n".slice(breaks.length);
    const above = joins ? "\n" : before && lacking(before.slice(-2).match(/\n*$/)[0]);
    const isInGallery = joins && picturesIn(after)[0]?.start === 1;
    const below = isInGallery ? "" : lacking(after.match(/^\n{0,2}/)[0]);
    const line = above + lineFor(picture);
    const caretWasHere = text.selectionStart === at && !after;
    replace(at, at, line + below);
    if (caretWasHere) text.setSelectionRange(text.value.length, text.value.length);
    place.at = at + line.length;
  };
}

function movePlaces() {
  const now = text.value;
  let same = 0;
  while (same < known.length && known[same] === now[same]) same++;
  for (const place of places) {
    if (place.at > same) place.at = Math.max(same, place.at + now.length - known.length);
  }
  known = now;
}

function take(chosen) {
  const use = inserter();
  for (const file of chosen) upload(file, { list, article, use });
}

function showRows() {
  const pictures = picturesIn(text.value);
  while (rows.children.length > pictures.length) rows.lastElementChild.remove();
  pictures.forEach((picture, index) => {
    if (!rows.children[index]) rows.append($("picture-row").content.cloneNode(true));
    const row = rows.children[index];
    const source = `/desk/media/${picture.code}/small.webp`;
    if (row.firstElementChild.getAttribute("src") !== source) row.firstElementChild.src = source;
    for (const input of row.querySelectorAll("input")) {
      const words = picture[input.dataset.word];
      if (input.value !== words) input.value = words;
      input.ariaLabel = `${input.parentElement.textContent.trim()} of picture ${index + 1}`;
    }
    for (const button of row.querySelectorAll("[data-move]")) {
      button.disabled = !pictures[index + Number(button.dataset.move)];
    }
  });
}

const indexOf = (target) => [...rows.children].indexOf(target.closest("li"));

rows.addEventListener("input", ({ target }) => {
  const picture = picturesIn(text.value)[indexOf(target)];
  replace(picture.start, picture.end, lineFor({ ...picture, [target.dataset.word]: target.value }));
});
rows.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  const [pictures, index] = [picturesIn(text.value), indexOf(target)];
  const { move } = target.dataset;
  if (!move) return replace(pictures[index].start, pictures[index].end + 1, "");
  const other = index + Number(move);
  const [first, second] = pictures.slice(Math.min(index, other));
  const between = text.value.slice(first.end, second.start);
  replace(first.start, second.end, lineFor(second) + between + lineFor(first));
  rows.children[other].querySelector(`[data-move="${move}"]`).focus();
});
text.addEventListener("input", () => {
  movePlaces();
  showRows();
});

files.addEventListener("input", (event) => event.stopPropagation());
files.addEventListener("change", () => {
  take([...files.files]);
  files.value = "";
});
acceptDrops(text.closest(".card"), take);
acceptDrops($("pictures"), take);
// Word and Excel put a picture of the copied text beside it, which is not what was meant.
form.addEventListener(
  "paste",
  (event) => {
    const { files } = event.clipboardData;
    const html = event.clipboardData.getData("text/html");
    if (event.target !== text || !files.length || html.replace(/<[^>]*>/g, "").trim()) return;
    event.preventDefault();
    event.stopPropagation();
    take([...files]);
  },
  { capture: true },
);

// A save waits for the pictures that are on their way, and is called off if one fails.
let heldButton;
addEventListener(
  "submit",
  async (event) => {
    if (event.target !== form || !isUploading()) return;
    event.preventDefault();
    event.stopPropagation();
    const isHeld = heldButton !== undefined;
    heldButton = event.submitter;
    $("save-status").textContent = "Saving once the pictures have arrived…";
    if (isHeld) return;
    if (await allUploaded()) form.requestSubmit(heldButton);
    else $("save-status").textContent = "Not saved: a picture was not added. Save again to go on without it.";
    heldButton = undefined;
  },
  { capture: true },
);

function addButton(textContent, onclick) {
  const button = document.createElement("button");
  $("toolbar").append(Object.assign(button, { type: "button", className: "small", textContent, onclick }));
}

addButton("Upload pictures", () => files.click());
addButton("Library", () => choose({ many: true, use: (pictures) => pictures.forEach(inserter()) }));
text.before(list);
$("pictures-without-script").hidden = true;
$("pictures-with-script").hidden = false;
showRows();
