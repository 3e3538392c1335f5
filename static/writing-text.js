// Pasting with its formatting, the buttons for footnotes, pull quotes and cards, and the word count.
const $ = (id) => document.getElementById(id);
const [form, text, note] = ["copy", "id_markdown", "paste-note"].map($);
const PATIENCE = 20_000;
const LONGEST_HTML = 1_000_000;
const NOTE_NUMBER = /(?<!\\)\[\^(\d+)\]/g;
const OPENS_A_BLOCK = /^(#+ |> |- |\d+\. |\| |```|\[.*\]\(\S+( "card")?\)$)/;

// The caret keeps its place in the words around.
function replace(start, end, words) {
  const shift = words.length - (end - start);
  const moved = (at) => (at >= end ? at + shift : Math.min(at, start + words.length));
  const caret = [text.selectionStart, text.selectionEnd].map(moved);
  if (document.activeElement === text) {
    text.setSelectionRange(start, end);
    document.execCommand("insertText", false, words); // Unlike setRangeText, this can be undone.
  } else {
    text.setRangeText(words, start, end);
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }
  text.setSelectionRange(...caret);
}

// The line breaks to put before and after a block, so that blank lines surround it.
function margins(start, end) {
  const [before, after] = [text.value.slice(0, start), text.value.slice(end)];
  return [
    before ? "\n\n".slice(before.slice(-2).match(/\n*$/)[0].length) : "",
    after ? "\n\n".slice(after.match(/^\n*/)[0].length) : "",
  ];
}

function lastNote() {
  return Math.max(0, ...[...text.value.matchAll(NOTE_NUMBER)].map((found) => Number(found[1])));
}

async function converted(html) {
  // Office's settings and pictures written into the page can be most of its size.
  const lean = html.replace(/<!--\[if gte[^]*?-->| src="data:[^"]*"/g, "");
  if (lean.length > LONGEST_HTML) return { fault: "It is too long. Paste it in parts." };
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("html", lean);
  try {
    const options = { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(PATIENCE) };
    return await (await fetch(note.dataset.converter, options)).json();
  } catch {
    return { fault: "The portal cannot be reached, or you are signed out." };
  }
}

// The plain words are in the text already, so nothing is lost if this fails or is slow.
async function addFormatting(html, plain, pastedAt) {
  note.textContent = "Keeping the formatting…";
  const { markdown, pictures, fault } = await converted(html);
  const start = text.value.startsWith(plain, pastedAt) ? pastedAt : soleIndexOf(plain);
  if (markdown === undefined || start < 0) {
    const cause = start < 0 ? "The words were changed before it was ready." : fault;
    note.textContent = `Pasted without its formatting. ${cause ?? ""}`;
    return;
  }
  const [end, offset] = [start + plain.length, lastNote()];
  const words = markdown.replace(NOTE_NUMBER, (_, number) => `[^${Number(number) + offset}]`);
  const [before, after] =
    words.includes("\n\n") || OPENS_A_BLOCK.test(words)
      ? margins(start, end)
      : [plain.match(/^\s*/)[0], plain.slice(plain.trimEnd().length)];
  if (words && before + words + after !== plain) replace(start, end, before + words + after);
  note.textContent = pictures ? "Pasted without its pictures. Add those from their files." : "";
}

function soleIndexOf(words) {
  const first = text.value.indexOf(words);
  return first === text.value.lastIndexOf(words) ? first : -1;
}

const converting = new Set();
text.addEventListener("paste", ({ clipboardData }) => {
  const html = clipboardData.getData("text/html");
  const plain = clipboardData.getData("text/plain").replace(/\r\n?/g, "\n");
  const isSource = clipboardData.types.includes("vscode-editor-data");
  note.textContent = "";
  if (!html || !plain.trim() || isSource || /^https?:\S+$/.test(plain.trim())) return;
  const start = text.selectionStart;
  // The browser may change the words as it pastes them, so they are read back from the text.
  const onPasted = () => {
    const work = addFormatting(html, text.value.slice(start, text.selectionEnd), start);
    converting.add(work);
    work.finally(() => converting.delete(work));
  };
  text.addEventListener("input", onPasted, { once: true });
});

// A save waits for the formatting that is on its way.
addEventListener(
  "submit",
  async (event) => {
    if (event.target !== form || !converting.size) return;
    event.preventDefault();
    event.stopPropagation();
    await Promise.allSettled(converting);
    setTimeout(() => form.requestSubmit(event.submitter));
  },
  { capture: true },
);

function insertBlock(opening, placeholder, closing = "") {
  const { selectionStart: start, selectionEnd: end } = text;
  const words = text.value.slice(start, end).trim().replace(/\s*\n\s*/g, " ") || placeholder;
  const [before, after] = margins(start, end);
  replace(start, end, before + opening + words + closing + after);
  const first = start + before.length + opening.length;
  text.setSelectionRange(first, first + words.length);
}

const INSERTIONS = {
  footnote() {
    const mark = `[^${lastNote() + 1}]`;
    replace(text.selectionEnd, text.selectionEnd, mark);
    text.setSelectionRange(text.value.length, text.value.length);
    insertBlock(`${mark}: `, "The note");
  },
  pullQuote: () => insertBlock("> [!pullquote]\n> ", "The words to stand out"),
  card: () => insertBlock("[", "Its title", '](https:// "card")'),
};
$("toolbar").addEventListener("click", ({ target: { dataset } }) => {
  if (!dataset.insert) return;
  text.focus();
  INSERTIONS[dataset.insert]();
});

// On a phone the preview is far below, so its count is repeated under the text.
function showCount() {
  $("count-by-text").textContent = $("word-count")?.textContent ?? "";
}
new MutationObserver(showCount).observe($("preview"), { childList: true });
showCount();
