// Changes to a feed go out one after another, each as it stood when it was asked for, and each has
// its own line in #said. htmx's queue reads a form only when its turn comes, if it is still there.
const pending = new Set();
const REFUSALS = { 403: "refused", 404: "retired" }; // The template for each of these statuses.
let lastInTurn = Promise.resolve();

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (!form.matches("[data-in-turn]")) return;
  event.preventDefault();
  const fields = new FormData(form, button);
  if (button.closest("tr")) fields.delete("source");
  const request = `${new URLSearchParams([...fields].filter(([name]) => !name.startsWith("csrf")))}`;
  if (pending.has(request)) return;
  pending.add(request);

  const name = button.ariaLabel ?? `${button.textContent} ${fields.get("address") ?? ""}`.trim();
  form.closest("#said > *")?.remove();
  const line = newLine(request);
  say(line, "waiting", name);
  lastInTurn = lastInTurn
    .then(() => send(form.action, fields, line, name))
    .catch(() => say(line, "unanswered", name))
    .finally(() => pending.delete(request));
});

document.addEventListener("click", (event) => {
  if (!event.target.matches("[data-dismiss]")) return;
  event.preventDefault();
  event.target.closest("#said > *").remove();
});

addEventListener("beforeunload", (event) => pending.size && event.preventDefault());

// A failure or a question stays until it is dealt with: it may have come just before this click.
function newLine(request) {
  const said = document.getElementById("said");
  for (const old of [...said.children]) {
    const stays = pending.has(old.dataset.request) || old.querySelector(".error, .confirm");
    if (!stays || old.dataset.request === request) old.remove();
  }
  const line = said.appendChild(document.createElement("div"));
  line.dataset.request = request;
  return line;
}

function say(line, template, name) {
  line.replaceChildren(document.getElementById(template).content.cloneNode(true));
  line.querySelector("strong").textContent = name;
}

async function send(action, fields, line, name) {
  // The answer holds the list, so it is asked for under the filters that are on show.
  const [url, filters] = [new URL(action), location.search];
  const query = new URLSearchParams(filters);
  query.set("feed", url.searchParams.get("feed"));
  url.search = query;
  const headers = { "HX-Request": "true", "HX-Current-URL": location.href };
  const reply = await fetch(url, { method: "POST", body: fields, headers });
  if (reply.headers.has("HX-Redirect")) {
    pending.clear();
    return location.assign(reply.headers.get("HX-Redirect"));
  }
  if (reply.status in REFUSALS) return say(line, REFUSALS[reply.status], name);
  if (!reply.ok) throw new Error(reply.statusText);
  let page = await reply.text();
  htmx.swap(line, page, { swapStyle: "innerHTML" }, { select: "#said > *" });
  line.querySelector(".confirm")?.focus();
  if (line.querySelector(".success")) clearAddress(fields.get("address"));
  if (location.search !== filters) page = await (await fetch(location.href, { headers })).text();
  await showList(page);
}

function clearAddress(added) {
  const address = document.getElementById("address");
  if (address?.value !== added) return;
  address.value = "";
  address.dispatchEvent(new Event("input"));
}

async function showList(page) {
  // A button that is replaced while it is being pressed would lose the click.
  while (document.querySelector("#found:active")) await new Promise(requestAnimationFrame);
  const ticked = [...document.querySelectorAll("#found :checked")].map((box) => box.id);
  const readOnly = new DOMParser().parseFromString(page, "text/html").getElementById("read-only");
  const part = readOnly ? "#feed" : "#found";
  htmx.swap(part, page, { swapStyle: "outerHTML" }, { select: part });
  for (const box of document.querySelectorAll("#found [type=checkbox]")) {
    box.checked = ticked.includes(box.id);
  }
}
