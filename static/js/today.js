// Points to photos that a camera's page left on this device.
import { forget, kept } from "./outbox.js";

const [photos, template] = [await kept().catch(() => []), document.getElementById("unsent")];
for (const page of new Set(photos.map((photo) => photo.page))) {
  const notice = template.content.firstElementChild.cloneNode(true);
  notice.querySelector("b").textContent = photos.filter((photo) => photo.page === page).length;
  notice.querySelector("a").href = page;
  notice.querySelector("button").onclick = async ({ target }) => {
    if (!confirm(target.dataset.ask)) return;
    await Promise.all(photos.filter((photo) => photo.page === page).map(forget));
    notice.remove();
  };
  template.after(notice);
}
