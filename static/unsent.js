// Delivers words that a writing page left in this browser because the portal never got them.
const KEPT_FOR = 30 * 24 * 60 * 60 * 1000;
const offers = document.getElementById("unsaved");
let edited = false;
addEventListener("input", () => (edited = true));

async function deliver(name) {
  const stored = localStorage.getItem(name);
  const { writer, path, key, fields } = JSON.parse(stored);
  if (Date.now() - fields.typed_at > KEPT_FOR) return localStorage.removeItem(name);
  // An open writing page sends its own.
  if (writer !== offers.dataset.writer || key === document.forms.copy?.dataset.key) return;
  const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken, action: "live" });
  const response = await fetch(path, { method: "POST", body, redirect: "manual" });
  if (!response.ok) return;
  if (localStorage.getItem(name) === stored) localStorage.removeItem(name);
  if (response.headers.get("Words") !== "kept") return;
  const href = `${path}?unsaved=${key}`;
  if (location.pathname + location.search === href && !edited) return location.reload();
  offers.querySelector(`[data-key="${key}"]`)?.remove();
  const offer = Object.assign(document.createElement("p"), { className: "banner info" });
  const textContent = fields.title.slice(0, 80) || "No title";
  offer.append("You left unsaved words in this browser: ");
  offer.append(Object.assign(document.createElement("a"), { href, textContent, dir: "auto" }));
  offers.prepend(offer);
}

async function deliverAll() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith("unsent:"));
  await Promise.allSettled(names.map(deliver));
}

// A browser may refuse storage, and what fails to arrive stays for the next page.
deliverAll().catch(() => {});
