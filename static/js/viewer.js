// Arrow keys and swipes lead to the visit's next photo.
const stage = document.querySelector(".stage");
const editing = () => document.querySelector("#unlock[aria-pressed=true]");
const go = (way) => editing() || stage.querySelector(`[rel=${way}]`)?.click();
let start = null;

document.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (way && !event.altKey && !event.metaKey && !event.target.matches("input:not([type=checkbox]), select, .table")) go(way);
});

stage.addEventListener("pointerdown", (event) => (start = event.isPrimary && event.pointerType !== "mouse" ? event : null));
stage.addEventListener("pointerup", (event) => {
  const [dx, dy] = [event.clientX - start?.clientX, event.clientY - start?.clientY];
  if (Math.abs(dx) > Math.max(50, 2 * Math.abs(dy))) go(dx < 0 ? "next" : "prev");
  start = null;
});
