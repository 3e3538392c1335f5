// The pictures in a text, each a line of Markdown. editorial/pictures/syntax.py has the same form.
const LINE = /^([ \t>]*)!\[((?:(?!\]\(picture:).)*)\]\(picture:([0-9a-f]{16})(?: +["“](.*)["”])? *\)[ \t]*$/gm;
const CAPTION_AND_CREDIT = /^((?:\\.?|[^\\])*?)(?:["”] +["“](.*))?$/;
const plain = (words = "") => words.replace(/\\([\\"”\]])/g, "$1");

export function picturesIn(text) {
  return [...text.matchAll(LINE)].map(({ 0: line, 1: indent, 2: alt, 3: code, 4: quoted, index }) => {
    const [, caption, credit] = CAPTION_AND_CREDIT.exec(quoted ?? "");
    const place = { start: index + indent.length, end: index + line.length };
    return { ...place, code, alt: plain(alt), caption: plain(caption), credit: plain(credit) };
  });
}

export function lineFor({ code, alt, caption, credit }) {
  const words = credit ? [caption, credit] : [caption].filter(Boolean);
  const quoted = words.map((each) => ` "${each.replace(/[\\"]|”(?= +["“])/g, "\\$&")}"`);
  return `![${alt.replace(/[\\\]]/g, "\\$&")}](picture:${code}${quoted.join("")})`;
}
