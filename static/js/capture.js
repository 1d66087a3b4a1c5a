// The guided camera. A photo is kept on the device first, then sent until the server has it, and then judged.
import { forget, keep, kept, opened } from "./outbox.js";
import { drawThumbnail } from "./thumbnail.js";

const RETRY_MS = 2000;
const PATIENCE_MS = 120_000; // for one photo's upload
const part = (id) => document.getElementById(id);
const form = part("camera");
const [video, steps] = [form.querySelector("video"), [...form.querySelectorAll(".steps a")]];
const { key, occasion } = form.dataset;
const unsent = [];
const unjudged = new Map(); // a stored photo's address: its step
const refused = new Map(); // a step: why its last photo was not stored
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const stepOf = (slot) => steps.find((one) => one.dataset.slot === slot);
let [current, sending, asking, facing, known] = [null, false, false, "environment", {}];

function say(text, mood = "", step = null) {
  const textContent = step ? interpolate(gettext("%(view)s: %(advice)s"), { view: step.textContent, advice: text }, true) : text;
  Object.assign(part("verdict"), { textContent: textContent.replaceAll("。 ", "。"), className: mood, hidden: !text });
}

function goTo(step) {
  current = step;
  for (const one of steps) one.ariaCurrent = one === step ? "step" : null;
  part("how").firstElementChild.textContent = step.textContent;
  part("how").lastElementChild.textContent = step.dataset.how;
  for (const ghost of part("ghosts").children) ghost.hidden = ghost.dataset.for !== step.dataset.slot;
  part("ghosting").hidden = !part("ghosts").querySelector(":not([hidden])");
}

const nextAfter = (step) => [...steps.slice(steps.indexOf(step) + 1), ...steps].find((one) => !one.matches(".good, .waiting"));
const moveOn = (step) => step === current && goTo(nextAfter(step) ?? step);

function paint() {
  const awaited = [...unsent.map(({ slot }) => stepOf(slot)), ...unjudged.values()];
  for (const step of steps) {
    const photo = Object.values(known).find((one) => one.chosen && one.slot === step.dataset.slot);
    step.className = awaited.includes(step) ? "waiting" : refused.has(step) ? "bad" : !photo ? "" : photo.retake ? "bad" : "good";
    const picture = step.firstElementChild;
    picture.hidden = !photo?.thumbnail;
    if (photo?.thumbnail && picture.getAttribute("src") !== photo.thumbnail) picture.src = photo.thumbnail;
  }
}

async function refresh() {
  // As htmx's polls do, this leaves the session to end when nobody is there.
  const reply = await fetch(form.dataset.advice, { headers: { "HX-Request": "true" } }).catch(() => null);
  if (reply?.ok) known = await reply.json().catch(() => known);
  return reply?.ok;
}

async function judge() {
  if (asking) return;
  asking = true;
  for (let round = 0; unjudged.size; round += 1) {
    const asked = [...unjudged];
    const answered = await refresh();
    for (const [address, step] of answered ? asked : []) {
      if (!known[address]?.pending) announce(address, step);
    }
    paint();
    if (round === 25) [...unjudged.values()].forEach(moveOn); // a busy worker must not hold the patient up
    await pause(round < 25 ? 150 : 1000);
  }
  asking = false;
}

function refuse(step, cause) {
  refused.set(step, cause);
  say(cause, "bad", step);
}

function announce(address, step) {
  unjudged.delete(address);
  paint();
  const photo = known[address];
  if (photo?.slot !== step.dataset.slot) return refuse(step, gettext("This photo is already stored elsewhere."));
  if (photo.retake) return say(`${gettext("Retake it.")} ${photo.sentences.join(" ")}`, "bad", step);
  const done = steps.every((one) => one.matches(".good"));
  if (done && !photo.sentences.length) say(gettext("All six views are taken."), "good");
  else say(photo.sentences.join(" ") || gettext("Good."), photo.sentences.length ? "" : "good", step);
  moveOn(step);
}

// True when there is nothing more to try with this photo.
async function deliver(photo) {
  const [step, body] = [stepOf(photo.slot), new FormData(form)];
  body.append("photo", photo.file, photo.name);
  body.append("view", step.dataset.view);
  if (step.dataset.view === "frontal") body.append("smiling", photo.slot === "smiling");
  const options = { method: "POST", body, headers: { "X-Requested-With": "fetch" }, signal: AbortSignal.timeout(PATIENCE_MS) };
  const reply = await fetch(form.action, options).catch(() => null);
  const address = reply?.ok && reply.headers.get("Location"); // a hotspot's own page has none
  if (address) return unjudged.set(address, step);
  const cause = reply?.headers.get("Content-Type")?.startsWith("text/plain") ? await reply.text().catch(() => "") : "";
  // A proxy can turn a broken upload into a refusal, so one is believed only when it is repeated.
  if (cause && [400, 413].includes(reply.status) && (photo.refusals = (photo.refusals ?? 0) + 1) > 2) {
    refuse(step, interpolate(gettext("Not stored. %(cause)s"), { cause }, true));
    return true;
  }
  const where = photo.kept ? gettext("Not sent yet. The photos are kept on this device.") : gettext("Not sent yet. Keep this page open.");
  say(`${where} ${cause || (reply?.status === 403 ? gettext("Reload the page.") : "")}`, "bad");
  unsent.forEach(({ slot }) => moveOn(stepOf(slot)));
  return false;
}

async function send() {
  paint();
  if (sending) return;
  sending = true;
  while (unsent.length) {
    if (await deliver(unsent[0])) await forget(unsent.shift()).catch(() => {});
    else await pause(RETRY_MS);
    paint();
    judge();
  }
  sending = false;
}

function queue(photo) {
  unsent.push(photo);
  refused.delete(stepOf(photo.slot));
  drawThumbnail(photo.file, stepOf(photo.slot).querySelector("canvas"));
}

async function take(file, name, step) {
  const photo = { id: `${Date.now()} ${Math.random()}`, page: location.pathname, occasion, slot: step.dataset.slot, name, file };
  photo.kept = await keep(photo, key).then(() => true, () => false);
  queue(photo);
  say(gettext("Checking…"), "", step);
  send();
}

async function openCamera() {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  part("shutter").disabled = true;
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: facing, width: { ideal: 4096 }, height: { ideal: 3072 } } });
    video.srcObject.getVideoTracks()[0].onended = openCamera;
    await video.play();
    part("shutter").disabled = false;
    part("turn").hidden = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput").length < 2;
  } catch {
    part("no-camera").hidden = false;
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [step, canvas] = [current, new OffscreenCanvas(video.videoWidth, video.videoHeight)];
  part("shutter").disabled = true; // a second tap would file this pose under the next view
  canvas.getContext("2d").drawImage(video, 0, 0);
  await Promise.all([canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 }).then((file) => take(file, `${step.dataset.slot}.jpg`, step)), pause(600)]);
  part("shutter").disabled = false;
});

form.addEventListener("change", ({ target }) => {
  if (!target.files?.length) return;
  take(target.files[0], target.files[0].name, current);
  target.value = "";
});

for (const step of steps) {
  step.onclick = (event) => {
    event.preventDefault();
    goTo(step);
    const photo = Object.values(known).find((one) => one.chosen && one.slot === step.dataset.slot);
    say(refused.get(step) ?? photo?.sentences.join(" ") ?? "", step.matches(".bad") ? "bad" : "", step);
  };
}
video.onresize = () => part("ghosts").style.setProperty("--aspect", video.videoWidth / video.videoHeight);
part("turn").onclick = () => {
  facing = facing === "user" ? "environment" : "user";
  openCamera();
};
window.addEventListener("beforeunload", (event) => unsent.length && event.preventDefault());

// A visit that was deleted and made again has another address, and is the same occasion.
const earlier = (await kept().catch(() => [])).filter((photo) => photo.page === location.pathname || photo.occasion === occasion);
for (const photo of earlier) await opened(photo, key).then((whole) => queue({ ...whole, kept: true }), () => {});
await refresh();
for (const [address, photo] of Object.entries(known)) if (photo.pending) unjudged.set(address, stepOf(photo.slot));
paint();
goTo(stepOf(location.hash.slice(1)) ?? nextAfter(null) ?? steps[0]);
send();
judge();
openCamera();
