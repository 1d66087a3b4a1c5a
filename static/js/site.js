// A slider drives a CSS property of the element that it names.
document.addEventListener("input", ({ target }) => {
  if (target.dataset.property) {
    document.getElementById(target.dataset.target).style.setProperty(target.dataset.property, `${target.value}%`);
  }
});

document.addEventListener("change", ({ target }) => {
  if ("send" in target.dataset) target.form.requestSubmit();
  if ("kept" in target.dataset) sessionStorage.setItem(target.id, target.checked);
});
for (const box of document.querySelectorAll("[data-kept]")) box.checked = JSON.parse(sessionStorage.getItem(box.id)) ?? box.checked;

// A menu stays on the screen, and closes when something else is chosen.
document.addEventListener("toggle", ({ target }) => {
  if (!target.matches(".menu[open]")) return;
  target.style.setProperty("--shift", "0px");
  target.style.setProperty("--shift", `${Math.max(0, 8 - target.lastElementChild.getBoundingClientRect().left)}px`);
}, true);
const closeMenus = (but) => document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu.contains(but)));
document.addEventListener("click", ({ target }) => closeMenus(target));
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(null));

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

// A picture that is damaged says so in its place, in the server's words.
document.addEventListener("error", async ({ target }) => {
  const address = target.src ?? target.href?.baseVal;
  if (!target.matches?.("main :is(img, image)") || target.closest("#rating") || !address) return;
  const reply = await fetch(address, { headers: { "X-Requested-With": "fetch" } }).catch(() => null);
  if (!reply?.headers.get("Content-Type")?.startsWith("text/plain")) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: await reply.text() });
  (target.closest(".layers") ?? target).before(notice);
  target.setAttribute("visibility", "hidden");
  target.hidden = true;
}, true);

// A server is told only the names of a chosen folder's files, so their paths go in a field of their own.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.paths) return;
  document.getElementById(target.dataset.paths).value = JSON.stringify([...target.files].map((file) => file.webkitRelativePath));
  target.setCustomValidity(target.files.length > target.dataset.most ? target.dataset.tooMany : "");
});
