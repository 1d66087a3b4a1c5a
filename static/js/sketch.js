// One picture is asked for at a time, always for where the sliders now stand.
const form = document.getElementById("sketch");
const [sliders, trouble] = [[...form.querySelectorAll("[type=range]")], document.getElementById("trouble")];
const wanted = () => String(new URLSearchParams(sliders.map(({ name, value }) => [name, value])));
let drawing = false;

async function draw(moves) {
  const reply = await fetch(`${form.dataset.drawn}?${moves}`, { headers: { "X-Requested-With": "fetch" } });
  if (!reply.ok) return reply.text();
  const { picture, figures } = await reply.json();
  const bytes = Uint8Array.from(atob(picture), (letter) => letter.charCodeAt(0));
  form.querySelector("canvas").getContext("2d").drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
  document.getElementById("figures").innerHTML = figures;
  form.dataset.shows = moves;
}

async function follow() {
  for (const { value, previousElementSibling: output } of sliders) output.value = `${Math.abs(value).toFixed(1)} mm`;
  document.getElementById("show-unchanged").checked = false;
  if (drawing) return;
  drawing = true;
  let fault;
  while (!fault && form.dataset.shows !== wanted()) fault = await draw(wanted()).catch(() => gettext("Check the connection and try again."));
  Object.assign(trouble, { textContent: fault ?? "", hidden: !fault });
  drawing = false;
}

for (const slider of sliders) slider.addEventListener("input", follow);
document.getElementById("clear").onclick = () => {
  for (const slider of sliders) slider.value = 0;
  follow();
};
form.addEventListener("submit", (event) => {
  if (sliders.some(({ value }) => Number(value))) return;
  event.preventDefault();
  Object.assign(trouble, { textContent: gettext("Nothing has been moved yet."), hidden: false });
});
follow();
