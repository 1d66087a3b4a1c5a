// The landmark editor. It may be loaded into the viewer later, so everything listens on the document.
const HEAD = new DOMRect(0, 0, 1000, 1000);
const REACH = { touch: 28, pen: 16, mouse: 12 }; // screen pixels from a point
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const part = (id) => document.getElementById(id);
const handle = (name) => document.querySelector(`[data-point="${name}"]`);
const place = (circle) => new DOMPoint(circle.cx.baseVal.value, circle.cy.baseVal.value);
const inView = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(part("editor").getScreenCTM().inverse());
const photoMatrix = () => part("photo-space").transform.baseVal[0].matrix;
let saving = Promise.resolve();
let drag = null;
const unsent = new Map(); // a point moved by keys, and the timer that will send it

function put(circle, { x, y }) {
  circle.setAttribute("cx", x);
  circle.setAttribute("cy", y);
  circle.dataset.moved = "";
  drawRuler();
}

function drawRuler() {
  const ends = ["ruler_start", "ruler_end"].map((name) => place(handle(name)));
  part("ruler-line").setAttribute("d", `M${ends.map(({ x, y }) => `${x} ${y}`).join(" ")}`);
}

// A ruler may lie anywhere in the photo.
function bounds() {
  if (!part("ruler").open) return HEAD;
  const { width, height } = part("photo-space").firstElementChild.getBBox();
  const corners = [[0, 0], [width, 0], [width, height], [0, height]].map(([x, y]) => new DOMPoint(x, y).matrixTransform(photoMatrix()));
  const box = new DOMQuad(...corners).getBounds();
  const side = Math.max(box.width, box.height);
  return new DOMRect(box.x + (box.width - side) / 2, box.y + (box.height - side) / 2, side, side);
}

function look(x, y) {
  const [whole, zoom] = [bounds(), Number(part("zoom").value)];
  const side = whole.width / zoom;
  const corner = (centre, start) => Math.min(Math.max(centre - side / 2, start), start + whole.width - side);
  part("editor").setAttribute("viewBox", `${corner(x, whole.x)} ${corner(y, whole.y)} ${side} ${side}`);
  part("editor").style.setProperty("--zoom", HEAD.width / side);
  part("editor").classList.toggle("zoomed", zoom > 1);
}

function lookAtChosen() {
  const { x, y } = part("chosen").value ? place(handle(part("chosen").value)) : { x: HEAD.width / 2, y: HEAD.height / 2 };
  look(x, y);
}

// Points lie closer together than a finger is wide, so the nearest counts, not the topmost.
function nearest(event) {
  const [at, pixel] = [inView(event), part("editor").getScreenCTM().a];
  const distance = (circle) => Math.hypot(place(circle).x - at.x, place(circle).y - at.y) * pixel;
  const open = [...document.querySelectorAll(part("ruler").open ? "circle.ruler" : "[data-point]:not(.ruler)")];
  return open.sort((one, other) => distance(one) - distance(other)).find((circle) => distance(circle) < (REACH[event.pointerType] ?? REACH.mouse));
}

function show(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const [focused, chosen] = [document.activeElement.id, part("chosen").value];
  for (const live of fresh.querySelectorAll("[data-live]")) {
    // A length that is being typed stays.
    if (live.id !== "length" || focused !== "millimetres" || live.querySelector("input").value) part(live.id).replaceChildren(...live.childNodes);
  }
  for (const circle of fresh.querySelectorAll("[data-point]")) {
    const shown = handle(circle.dataset.point);
    if ("moved" in shown.dataset) continue; // the doctor is ahead of the server
    for (const name of ["cx", "cy", "class", "aria-label"]) shown.setAttribute(name, circle.getAttribute(name));
    shown.replaceChildren(...circle.childNodes);
  }
  drawRuler();
  part("chosen").value = chosen;
  if (focused) part(focused)?.focus({ preventScroll: true });
  document.body.dispatchEvent(new Event("corrected")); // the score follows the points
}

function save(fields) {
  const section = part("measuring");
  const headers = { "X-CSRFToken": section.querySelector("[name=csrfmiddlewaretoken]").value, "X-Requested-With": "fetch" };
  saving = saving.then(async () => {
    const body = new URLSearchParams(fields);
    body.set("revision", part("history").elements.revision.value); // now, after the saves that were ahead of this one
    let trouble = "";
    try {
      const response = await fetch(section.dataset.url, { method: "POST", body, headers });
      if (response.ok) show(await response.text());
      else {
        trouble = response.headers.get("Content-Type").startsWith("text/plain") ? await response.text() : gettext("Reload the page.");
        const stored = await fetch(section.dataset.url.replace(/correct\/$/, ""), { headers });
        if (stored.status === 200) show(await stored.text());
      }
    } catch {
      trouble = gettext("Check the connection and reload the page.");
    }
    part("trouble").textContent = interpolate(gettext("Not saved. %(cause)s"), { cause: trouble }, true);
    part("trouble").hidden = !trouble;
  });
}

function savePoint(circle) {
  const { x, y } = place(circle).matrixTransform(photoMatrix().inverse());
  delete circle.dataset.moved;
  save({ point: circle.dataset.point, x, y });
}

function abandonDrag() {
  if (drag?.circle) {
    put(drag.circle, drag.start);
    delete drag.circle.dataset.moved;
  }
  drag = null;
}

const unlocked = () => part("unlock").getAttribute("aria-pressed") === "true";

function unlock(on) {
  part("unlock").setAttribute("aria-pressed", on);
  if (on) return;
  part("zoom").value = 1; // the other layers lie over the whole head
  part("ruler").open = false;
  lookAtChosen();
}

document.addEventListener("pointerdown", (event) => {
  if (!event.target.closest("#editor") || event.button) return;
  if (drag) return abandonDrag(); // a second finger
  if (!unlocked()) return;
  const circle = nearest(event);
  drag = { circle, from: inView(event), start: circle && place(circle) };
  circle?.focus({ preventScroll: true });
  part("editor").setPointerCapture(event.pointerId);
});

// Or the browser would move the focus off the point that was just given it.
document.addEventListener("mousedown", (event) => event.target.closest("#editor") && event.preventDefault());

document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const now = inView(event);
  const [dx, dy] = [now.x - drag.from.x, now.y - drag.from.y];
  const box = part("editor").viewBox.baseVal;
  const wobble = (event.pointerType === "mouse" ? 2 : 5) / part("editor").getScreenCTM().a; // a tap is no correction
  if (!drag.circle) look(box.x + box.width / 2 - dx, box.y + box.height / 2 - dy);
  else if ("moved" in drag.circle.dataset || Math.hypot(dx, dy) > wobble) put(drag.circle, { x: drag.start.x + dx, y: drag.start.y + dy });
});

document.addEventListener("pointerup", (event) => {
  if (!drag?.circle || !("moved" in drag.circle.dataset)) return (drag = null);
  const { left, right, top, bottom } = part("editor").getBoundingClientRect();
  if (event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom) return abandonDrag();
  savePoint(drag.circle);
  drag = null;
});
document.addEventListener("pointercancel", abandonDrag);

document.addEventListener("keydown", (event) => {
  const circle = event.target.closest("[data-point]");
  if (!circle || !ARROWS[event.key]) return;
  event.preventDefault();
  const [dx, dy] = ARROWS[event.key].map((step) => step * (event.shiftKey ? 5 : 1));
  put(circle, { x: place(circle).x + dx, y: place(circle).y + dy });
  clearTimeout(unsent.get(circle));
  unsent.set(circle, setTimeout(() => savePoint(circle), 300));
});

document.addEventListener("focusin", ({ target }) => target.dataset.point && (part("chosen").value = target.dataset.point));
document.addEventListener("input", ({ target }) => ["zoom", "chosen"].includes(target.id) && lookAtChosen());

document.addEventListener("toggle", ({ target }) => {
  if (target.id !== "ruler") return;
  if (target.open) unlock(true);
  drawRuler();
  lookAtChosen();
}, true);

document.addEventListener("click", ({ target }) => {
  if (target.closest("#unlock")) unlock(!unlocked());
  if (target.id !== "grab") return;
  unlock(true);
  const name = part("chosen").value;
  if (name.startsWith("ruler")) part("ruler").open = true;
  (name ? handle(name) : part("chosen")).focus();
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("#measuring [data-live]")) return;
  event.preventDefault();
  const question = event.submitter?.dataset.ask;
  if (!question || confirm(question)) save(new FormData(event.target, event.submitter));
});

document.addEventListener("pointerover", ({ target }) => {
  const name = target.closest("[data-measure]")?.dataset.measure;
  for (const mark of document.querySelectorAll("#marks path")) mark.classList.toggle("pointed", Boolean(name) && mark.dataset.measure === name);
});
