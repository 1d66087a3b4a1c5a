// A new patient's photos wait here until the record is saved, so a slip in the form does not lose them.
import { cardFor, takeFiles, upload } from "./upload.js";
import { drawThumbnail } from "./thumbnail.js";

const part = (id) => document.getElementById(id);
const form = part("registering");
const waiting = new Map(); // card: file
let busy = false;

takeFiles(form, (files) => {
  for (const file of busy ? [] : files) {
    const card = cardFor(file, form.querySelector(".uploads"));
    const remove = Object.assign(document.createElement("button"), { type: "button", className: "bare", textContent: gettext("Remove") });
    remove.onclick = () => waiting.delete(card) && card.remove();
    card.firstElementChild.append(remove);
    card.prepend(Object.assign(document.createElement("canvas"), { width: 200, height: 200, hidden: true }));
    drawThumbnail(file, card.firstElementChild);
    waiting.set(card, file);
  }
});

async function savePatient(submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  body.set("photos", "");
  const reply = await fetch(form.action, { method: "POST", body });
  if (reply.status === 201) return reply.json();
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!page.getElementById("registering")) return say(gettext("Reload the page and try again."));
  for (const id of ["patient-fields", "visit-fields"]) part(id).replaceWith(page.getElementById(id));
  form.elements.csrfmiddlewaretoken.value = page.querySelector("#registering [name=csrfmiddlewaretoken]").value;
  form.querySelector(".errorlist")?.scrollIntoView({ block: "center" });
}

function say(trouble) {
  Object.assign(part("trouble"), { textContent: trouble, hidden: !trouble });
}

form.addEventListener("submit", async (event) => {
  if (!waiting.size) return;
  event.preventDefault();
  if (busy) return;
  busy = true;
  say("");
  const saved = await savePatient(event.submitter).catch(() => say(gettext("Check the connection and try again.")));
  if (!saved) return (busy = false);
  for (const piece of [part("saving"), form.querySelector(".drop"), ...form.querySelectorAll(".card button, .errorlist")]) piece.hidden = true;
  const stored = await Promise.all([...waiting].map(([card, file]) => upload(saved.upload, form, file, card)));
  if (stored.every(Boolean)) return location.assign(saved.onward);
  part("saved").hidden = false;
  part("saved").querySelector("a").href = saved.onward;
});
