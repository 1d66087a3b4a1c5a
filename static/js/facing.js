// Pages that the patient sees.
const part = (id) => document.getElementById(id);

// The page before this one may show a score or another patient, so Back asks first. Browsers honour that after a touch.
const hold = () => history.state?.held || history.pushState({ held: true }, "");
hold();
for (const name of ["pointerup", "keyup"]) document.addEventListener(name, hold);
window.addEventListener("popstate", () => {
  hold();
  part("leave").open = true;
});

part("fill").hidden = !document.fullscreenEnabled;
part("fill").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());

const slides = () => [...document.querySelectorAll("[data-slide]")];
let shown = location.hash.slice(1);

function show(name, behavior = "instant") {
  const slide = slides().find((one) => one.dataset.slide === name) ?? slides()[0];
  slide?.parentElement.scrollTo({ left: slide.offsetLeft, behavior });
  if (slide) mark(slide);
}

function mark(slide) {
  shown = slide.dataset.slide;
  for (const link of document.querySelectorAll(".strip a")) link.ariaCurrent = link.hash === `#${shown}` ? "true" : null;
}

document.addEventListener("scroll", ({ target }) => {
  if (target.matches?.(".slides")) mark(target.children[Math.round(target.scrollLeft / target.clientWidth)]);
}, true);

document.addEventListener("click", (event) => {
  const link = event.target.closest(".strip a[href^='#']");
  if (!link) return;
  event.preventDefault();
  show(link.hash.slice(1));
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || !slides().length || event.target.matches("select")) return;
  event.preventDefault();
  show(slides()[slides().findIndex((one) => one.dataset.slide === shown) + step]?.dataset.slide ?? shown);
});

document.addEventListener("submit", ({ target }) => target.method === "get" && (target.action = `#${shown}`));
document.addEventListener("htmx:afterSwap", () => show(shown));
show(shown);
