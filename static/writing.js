// The writing page's toolbar and live preview. The page works without either.
const $ = (id) => document.getElementById(id);
const [form, text, image, toolbar] = ["copy", "id_markdown", "id_image", "toolbar"].map($);
const PAUSE = 400;
const RETRY = 5000;
const MOST_CHARACTERS = 500_000; // Past this the server may refuse the whole request.

function replace(start, end, words, from, to) {
  text.focus();
  text.setSelectionRange(start, end);
  // Unlike setRangeText, this can be undone.
  document.execCommand(words ? "insertText" : "delete", false, words);
  text.setSelectionRange(start + from, start + to);
}

// Markdown ignores a mark that stands beside a space.
function selection() {
  let { selectionStart: start, selectionEnd: end } = text;
  while (start < end && /\s/.test(text.value[start])) start++;
  while (start < end && /\s/.test(text.value[end - 1])) end--;
  return [start, end, text.value.slice(start, end)];
}

function around(mark) {
  const [start, end, words] = selection();
  const size = mark.length;
  const stars = Math.min(
    text.value.slice(Math.max(0, start - 3), start).match(/\**$/)[0].length,
    text.value.slice(end, end + 3).match(/^\**/)[0].length,
  );
  // One star is italic, two are bold, three are both.
  if (stars & size) replace(start - size, end + size, words, 0, words.length);
  else replace(start, end, mark + words + mark, size, size + words.length);
}

function before(mark) {
  const [from, to] = selection();
  const start = text.value.slice(0, from).lastIndexOf("\n") + 1;
  const end = `${text.value}\n`.indexOf("\n", to);
  const lines = text.value.slice(start, end).split("\n");
  const marked = lines.every((line) => line.startsWith(mark));
  const words = lines.map((line) => (marked ? line.slice(mark.length) : mark + line)).join("\n");
  replace(start, end, words, lines.length > 1 ? 0 : words.length, words.length);
}

function link() {
  const [start, end, words] = selection();
  const label = `[${words || "words"}](`;
  replace(start, end, `${label}https://)`, label.length, label.length + "https://".length);
}

toolbar.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.around) around(dataset.around);
  else if (dataset.before) before(dataset.before);
  else if ("link" in dataset) link();
});
text.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
  const button = [...toolbar.children].find(({ dataset }) => dataset.key === event.key);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
text.addEventListener("scroll", () => {
  const proof = $("preview").parentElement;
  const share = text.scrollTop / (text.scrollHeight - text.clientHeight);
  proof.scrollTop = share * (proof.scrollHeight - proof.clientHeight);
});
text.before(toolbar);
toolbar.hidden = false;
$("preview-button").hidden = true;

// Each preview also leaves the words with the server, so a closed tab loses none.
let edits = 0;
let kept = 0;
let timer, sending, sentImage, leaving;

function say(words) {
  $("keeping").textContent = words;
}

function refuseImage(fault) {
  image.value = "";
  $("image-fault")?.remove();
  const note = Object.assign(document.createElement("p"), { id: "image-fault", role: "alert" });
  image.before(Object.assign(note, { className: "errorlist", textContent: fault }));
}

async function send() {
  if (sending || leaving) return;
  const [edit, file, body] = [edits, image.files[0], new FormData(form)];
  body.set("action", "live");
  if (file === sentImage) body.delete("image");
  let wait = PAUSE;
  sending = true;
  try {
    const response = await fetch(form.getAttribute("action"), {
      method: "POST",
      body,
      redirect: "manual",
    });
    if (response.type === "opaqueredirect") {
      say("Your sign-in has expired. Your words are kept: save to go on.");
    } else if (response.ok) {
      $("preview").innerHTML = await response.text();
      if ($("upload-fault")) refuseImage($("upload-fault").content.textContent);
      if ($("preview").querySelector("figure")) $("removal").hidden = false;
      say("");
    } else throw new Error(response.statusText);
    [kept, sentImage] = [edit, file];
  } catch {
    say("The portal is not answering. Leave this page open: it will try again.");
    wait = RETRY;
  }
  sending = false;
  if (kept < edits) schedule(wait);
}

function schedule(wait) {
  clearTimeout(timer);
  timer = setTimeout(send, wait);
}

form.addEventListener("input", ({ target }) => {
  if (target === image) {
    $("image-fault")?.remove();
    if (image.files[0]?.size > image.dataset.mostBytes) return refuseImage(image.dataset.tooHeavy);
    $("id_remove_image").checked = false;
  }
  if (target.name === "remove_image") image.value = "";
  edits++;
  leaving = false;
  schedule(PAUSE);
});
form.addEventListener("submit", (event) => {
  leaving = text.value.length <= MOST_CHARACTERS;
  if (!leaving) {
    event.preventDefault();
    say("The text is far too long to send. Shorten it first.");
  }
});
addEventListener("beforeunload", (event) => {
  if (kept < edits && !leaving) event.preventDefault();
});
