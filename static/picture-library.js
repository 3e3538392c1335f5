// The library's uploads, with progress. The page works without it.
import { acceptDrops, upload } from "./picture-uploads.js";

const form = document.getElementById("upload");
const input = form.elements.pictures;
const list = form.querySelector(".uploads");

function showNewest() {
  document.getElementById("q").value = "";
  history.replaceState(null, "", location.pathname);
  const swap = { target: "#results", select: "#results", swap: "outerHTML" };
  return htmx.ajax("GET", location.pathname, swap).catch(() => {});
}

function take(files) {
  for (const file of files) upload(file, { list, use: showNewest });
  input.value = "";
}

input.addEventListener("change", () => take([...input.files]));
acceptDrops(document.querySelector("main"), take);
form.querySelector("button").hidden = true;
