// One request a photo, one after another: each has its own progress, and one failure spoils no other.
let queue = Promise.resolve();
let unfinished = 0;

// Resolves to whether the photo is now stored where it was meant to go.
function send(address, body, card, maxBytes) {
  const state = card.querySelector(".state");
  const progress = card.querySelector("progress");
  const fail = (cause) => {
    progress.remove();
    state.className = "notice error";
    state.textContent = interpolate(gettext("Not stored. %(cause)s"), { cause }, true);
  };
  if (body.get("photo").size > maxBytes) {
    return fail(interpolate(gettext("The file is over the limit of %(size)s MB."), { size: maxBytes / 2 ** 20 }, true));
  }
  return new Promise((done) => {
    const request = new XMLHttpRequest();
    state.textContent = gettext("Uploading");
    request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
    request.onload = () => {
      htmx.trigger(document.body, "uploaded");
      if (request.status === 201) return card.remove();
      if (request.status < 300) return htmx.swap(card, request.responseText, { swapStyle: "outerHTML" });
      const plain = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
      fail(plain ? request.responseText : gettext("Reload the page and try again."));
    };
    request.onerror = () => fail(gettext("The connection failed, or the file could not be read. Try again."));
    request.onloadend = () => done(request.status === 201);
    request.open("POST", address);
    request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
    request.send(body);
  });
}

export function cardFor(file, list) {
  const card = document.getElementById("uploading").content.firstElementChild.cloneNode(true);
  card.querySelector(".name").textContent = file.name;
  list.append(card);
  return card;
}

export function upload(address, form, file, card) {
  const body = new FormData();
  for (const name of ["csrfmiddlewaretoken", "view"]) body.append(name, form.elements[name]?.value ?? "");
  body.append("photo", file);
  unfinished += 1;
  return (queue = queue.then(() => send(address, body, card, form.dataset.maxBytes)).finally(() => (unfinished -= 1)));
}

export function takeFiles(area, take) {
  area.addEventListener("change", ({ target }) => {
    if (!target.files) return;
    take([...target.files]);
    target.value = "";
  });
  area.addEventListener("dragover", () => area.classList.add("dragging"));
  area.addEventListener("dragleave", () => area.classList.remove("dragging"));
  area.addEventListener("drop", (event) => {
    area.classList.remove("dragging");
    take([...event.dataTransfer.files]);
  });
}

// A photo dropped beside a visit would otherwise replace the page.
for (const name of ["dragover", "drop"]) window.addEventListener(name, (event) => event.preventDefault());
window.addEventListener("beforeunload", (event) => unfinished && event.preventDefault());
