// Makes a slide's type and pictures smaller, a step at a time, until all of it fits.
function fit(slide) {
  const frame = slide.querySelector(".frame");
  const overflows = () =>
    frame.scrollHeight > frame.clientHeight || frame.scrollWidth > frame.clientWidth;
  slide.style.setProperty("display", "block", "important");
  for (let percent = 100; percent >= 30; percent -= 2) {
    slide.style.setProperty("--scale", percent / 100);
    if (!overflows()) break;
  }
  slide.style.removeProperty("display");
}

// A browser may break the line after a formula or a piece of code, and so strand a full stop.
function keepWithPunctuation(element) {
  const text = element.nextSibling;
  if (text?.nodeType !== Node.TEXT_NODE || !/^[.,;:?!)]/.test(text.data)) return;
  text.splitText(1);
  const pair = Object.assign(document.createElement("span"), { className: "unbroken" });
  element.before(pair);
  pair.append(element, text);
}

addEventListener("load", async () => {
  await MathJax.startup.promise;
  document.querySelectorAll(".content :is(mjx-container, code)").forEach(keepWithPunctuation);
  document.querySelectorAll(".slides > section").forEach(fit);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    center: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    plugins: [RevealNotes],
  });
});
