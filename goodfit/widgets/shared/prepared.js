// Fetches the pictures for the control that someone is about to move, and shows one as soon as the
// control gets there. Python's own answer follows and takes its place. This continues `panel.js`.
const REACH = 12; // positions on each side of where the control stands
const TAG = /;shows=([\d-]+)/; // in the URL of a picture that answers a real move

const ready = new Map(); // a picture and its caption, by the key of their setting
let answer = null; // the latest picture that Python sent for a real move
let aim = () => []; // from the controls' positions, the likely next ones
let asked = "";

const keyOf = (positions) => positions.join("-");

function keep(key, url, words) {
  if (ready.get(key)?.url === url && ready.get(key).words === words) return;
  // Held as a decoded image, so that it shows in the very frame in which the control moves.
  const loaded = Object.assign(new Image(), { src: url });
  loaded.decode().catch(() => {}); // a browser that is short of memory decodes it when it is shown
  ready.set(key, { url, words, loaded });
  if (ready.size > kept) ready.delete(ready.keys().next().value);
}

// The other positions of one control, nearest first.
function along(number, positions) {
  const distance = (index) => Math.abs(index - positions[number]);
  return [...controls[number].labels.keys()]
    .filter((index) => distance(index) > 0 && distance(index) <= REACH)
    .sort((a, b) => distance(a) - distance(b))
    .map((index) => Object.assign([...positions], { [number]: index }));
}

function takeAim({ target }) {
  const number = numberOf(target, "control") ?? numberOf(target, "steps");
  const preset = presets[labelOf(target)];
  if (number !== null) aim = (positions) => along(number, positions);
  else if (preset) aim = (positions) => [Object.assign([...positions], Object.fromEntries(preset))];
  refresh();
}

function ask(keys) {
  const box = panel.querySelector(".goodfit-wanted input");
  if (keys.join(" ") === asked || !box) return;
  box.value = asked = keys.join(" ");
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

// Python's picture and caption show where they are of the controls' setting, and prepared ones
// where they are not. With neither, what is there stays until Python answers.
function refresh() {
  const image = panel.querySelector("img");
  const caption = panel.querySelector("[data-shown]");
  if (!image || !caption) return;
  for (const picture of panel.querySelectorAll("[data-prepared]")) {
    keep(picture.dataset.prepared, picture.dataset.url, picture.textContent);
    picture.remove();
  }

  const showing = image.getAttribute("src") ?? "";
  const tag = showing.slice(0, showing.indexOf(",")).match(TAG);
  if (tag) answer = { key: tag[1], url: showing };
  caption.original ??= caption.textContent;

  const positions = controls.map((_, number) => position(number));
  const key = keyOf(positions);
  const [painted, captioned] = [answer?.key === key, caption.dataset.shown === key];
  const url = painted ? answer.url : ready.get(key)?.url;
  const words = captioned ? caption.original : ready.get(key)?.words;
  if (url && url !== showing) image.src = url;
  if (words !== undefined && words !== caption.textContent) caption.textContent = words;

  const atRest = painted && captioned && caption.dataset.working === "false";
  // A live widget starts again when one comes back to a setting. Any other shows its result.
  if (atRest && !live) keep(key, url.replace(TAG, ""), words);
  if (atRest) ask(aim(positions).map(keyOf).filter((next) => next !== key && !ready.has(next)));
}

if (firstRun) {
  const attributeFilter = ["src", "aria-valuenow"];
  new MutationObserver(refresh).observe(panel, { subtree: true, childList: true, attributeFilter });
  for (const type of ["pointerover", "focusin", "keydown"]) panel.addEventListener(type, takeAim);
  panel.addEventListener("change", refresh);
  refresh();
}
