// A slider drives a CSS property of the element that it names.
document.addEventListener("input", ({ target }) => {
  if (target.dataset.property) {
    document.getElementById(target.dataset.target).style.setProperty(target.dataset.property, `${target.value}%`);
  }
});

document.addEventListener("focusin", ({ target }) => {
  if ("select" in target.dataset) target.select();
});

// Typing counts as activity, so that a long note is not lost to the idle timeout.
let reportedAt = Date.now();
document.addEventListener("keydown", () => {
  if (Date.now() - reportedAt < 60_000) return;
  reportedAt = Date.now();
  fetch("/session/", { headers: { "X-Requested-With": "fetch" } });
});
