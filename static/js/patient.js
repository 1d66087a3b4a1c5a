import { cardFor, takeFiles, upload } from "./upload.js";

for (const visit of document.querySelectorAll("[data-visit]")) {
  const form = visit.querySelector("form");
  takeFiles(visit, (files) => files.forEach((file) => upload(form.action, form, file, cardFor(file, visit.querySelector(".uploads")))));
}
