// What a panel does in the browser. This and `prepared.js` are the body of the `load` handler of its
// <style> element, which `browser.py` makes. Where it does not run, the panel still works.
const panel = this.closest(".goodfit-live");
const { controls, presets, live, kept } = JSON.parse(this.dataset.panel);
const CHECK_MILLISECONDS = 500;
const firstRun = !panel.checking; // it runs again whenever the panel is put back in the page

const find = (number, part) => panel.querySelector(`.goodfit-control-${number} ${part}`);
const slider = (number) => find(number, ".noUi-target")?.noUiSlider; // ipywidgets 7 has another
const labelOf = (target) => target.closest("button")?.textContent.trim();

// The number of the "control" that an element is part of, or whose "steps" it takes, or else null.
function numberOf(target, kind) {
  const number = controls.findIndex((_, each) => target.closest(`.goodfit-${kind}-${each}`));
  return number >= 0 ? number : null;
}

// Where a control stands, or -1 on a page that draws it in some other way.
function position(number) {
  const list = find(number, "select");
  const checkbox = find(number, "input[type=checkbox]");
  if (list) return list.selectedIndex;
  if (checkbox) return Number(checkbox.checked);
  const readout = find(number, ".widget-readout");
  return slider(number)?.get() ?? controls[number].labels.indexOf(readout?.textContent);
}

function move(number, index) {
  if (position(number) === index) return;
  slider(number)?.set(index);
  find(number, "input[type=checkbox]")?.click();
  const list = find(number, "select");
  if (list) {
    list.selectedIndex = index;
    list.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

// While the kernel is busy, ipywidgets holds a control's latest move back, and a press overtakes
// it. Moving the control here too replaces that move, so the last thing done is what counts.
panel.onclick = ({ target }) => {
  for (const [number, index] of presets[labelOf(target)] ?? []) move(number, index);
};

// Back and Next move their slider here, and Python hears only of that move.
function step(event) {
  const number = numberOf(event.target, "steps");
  if (!slider(number)) return;
  event.stopPropagation();
  move(number, position(number) + (labelOf(event.target) === "Next" ? 1 : -1));
}
if (firstRun) panel.addEventListener("click", step, true);

// The position whose words were typed, or else whose number is nearest, or else -1.
function typedPosition({ labels, numbers, inPercent }, typed) {
  const text = typed.trim().toLowerCase();
  const named = labels.findIndex((label) => label.toLowerCase() === text);
  const plain = text.replace(/(?<=[1-9]\d*),(?=\d{3})/g, "").replace(",", ".").replace("−", "-");
  const wanted = parseFloat(plain) / (text.endsWith("%") && !inPercent ? 100 : 1);
  const distances = numbers.map((number) => Math.abs((number ?? Infinity) - wanted));
  const least = Math.min(...distances);
  return named >= 0 || !Number.isFinite(least) ? named : distances.indexOf(least);
}

// ipywidgets lets one type beside a slider, and then ignores it.
function acceptTyping(readout, number) {
  getSelection().selectAllChildren(readout);
  readout.onblur = () => {
    const index = typedPosition(controls[number], readout.textContent);
    if (index >= 0) move(number, index);
    readout.textContent = controls[number].labels[position(number)];
  };
  readout.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") readout.textContent = "";
    find(number, ".noUi-handle").focus();
  };
}

panel.addEventListener("focusin", ({ target }) => {
  const number = controls.findIndex((_, each) => find(each, ".widget-readout") === target);
  if (slider(number)) acceptTyping(target, number);
  else if (number >= 0) target.blur(); // a number that cannot be applied is not to be typed
});

// Marks a picture that has been behind the controls for a whole interval, whatever the cause.
let behindSince = null;
function check() {
  if (!panel.isConnected) return clearInterval(panel.checking);
  const shown = panel.querySelector("[data-shown]")?.dataset.shown;
  const differs = (index, number) => position(number) >= 0 && position(number) !== Number(index);
  const behind = shown?.split("-").some(differs);
  panel.classList.toggle("goodfit-behind", Boolean(behind) && behindSince === shown);
  behindSince = behind ? shown : null;
}
clearInterval(panel.checking);
panel.checking = setInterval(check, CHECK_MILLISECONDS);

// In JupyterLab, style rules hide the still picture above. Other pages are built differently.
if (!panel.closest(".jp-OutputArea")) {
  const both = [...document.querySelectorAll(".goodfit-still, .goodfit-live")];
  const above = both[both.indexOf(panel) - 1];
  if (above?.matches(".goodfit-still")) above.hidden = true;
}
