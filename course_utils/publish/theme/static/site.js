// The site's explorers. A frame is a background with one small layer over it, both drawn at
// build time, and loaded once someone reaches for a control.

const MISSING = "This picture could not be loaded. Check the connection, and move a control again.";
const IMAGES_KEPT = 200;

const stopOf = (field) => field.selectedIndex ?? Number(field.max ? field.value : field.checked);
const stopsIn = (field) => field.length ?? Number(field.max || 1) + 1;

function moveTo(field, stop) {
  if (field.options) field.selectedIndex = stop;
  else field[field.max ? "value" : "checked"] = stop;
}

function showReadout(field) {
  if (!field.dataset.readouts) return;
  const readout = JSON.parse(field.dataset.readouts)[field.value];
  field.setAttribute("aria-valuetext", readout);
  field.nextElementSibling.textContent = readout;
}

function load(tag, src) {
  return new Promise((resolve, onerror) => {
    const node = document.createElement(tag);
    // A captive portal answers anything, with a page that is no index.
    const onload = () => (tag === "img" || node.frames ? resolve(node) : onerror());
    Object.assign(node, { src, onload, onerror });
    if (tag === "script") document.head.append(node);
  });
}

function bringToLife(figure) {
  const fields = [...figure.querySelectorAll("input, select")];
  const [opening, caption] = ["img", "figcaption"].map((tag) => figure.querySelector(tag));
  const picture = document.createElement("canvas");
  picture.setAttribute("role", "img");
  picture.style.width = `${opening.getAttribute("width")}px`;
  const files = new Map(); // from a name to its promise; last used last
  let [started, shown] = [0, 0];

  function file(tag, name) {
    const promise = files.get(name) ?? load(tag, figure.dataset.frames + name);
    promise.catch(() => files.delete(name));
    files.delete(name);
    files.set(name, promise);
    if (files.size > IMAGES_KEPT) files.delete(files.keys().next().value);
    return promise;
  }

  async function frameAt(position) {
    const number = position.reduce((sum, stop, i) => sum * stopsIn(fields[i]) + stop, 0);
    const wanted = [file("script", "index.js"), file("img", `${number}.webp`)];
    const [{ frames }, layer] = await Promise.all(wanted);
    const [scene, left, top, sentence] = frames[number];
    return { background: await file("img", `background${scene}.webp`), layer, left, top, sentence };
  }

  function draw({ background, layer, left, top, sentence }) {
    opening.replaceWith(picture);
    Object.assign(picture, { width: background.width, height: background.height });
    const pen = picture.getContext("2d");
    pen.drawImage(background, 0, 0);
    pen.drawImage(layer, left, top);
    picture.setAttribute("aria-label", sentence);
  }

  async function update() {
    const turn = ++started;
    fields.forEach(showReadout);
    figure.classList.add("stale");
    const frame = await frameAt(fields.map(stopOf)).catch(() => undefined);
    if (turn < shown) return; // overtaken while loading
    shown = turn;
    if (frame) draw(frame);
    caption.textContent = frame?.sentence ?? MISSING;
    figure.classList.toggle("failed", !frame);
    figure.classList.toggle("stale", turn < started);
  }

  // The frames along the control in reach, nearest first. A failure shows if one is wanted.
  function loadAhead({ target }) {
    const place = fields.indexOf(target.closest("label")?.control);
    if (place < 0) return;
    const here = fields.map(stopOf);
    const distance = (stop) => Math.abs(stop - here[place]);
    const stops = [...Array(stopsIn(fields[place])).keys()];
    for (const stop of stops.sort((a, b) => distance(a) - distance(b))) {
      frameAt(here.with(place, stop)).catch(() => undefined);
    }
  }

  figure.addEventListener("input", update);
  figure.addEventListener("submit", (event) => event.preventDefault());
  for (const event of ["pointerover", "focusin"]) figure.addEventListener(event, loadAhead);
  for (const button of figure.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      JSON.parse(button.dataset.position).forEach((stop, i) => moveTo(fields[i], stop));
      update();
    });
  }
}

document.querySelectorAll(".regcourse-explorer").forEach(bringToLife);

// Sphinx leaves the level off the navigation's headings.
for (const heading of document.querySelectorAll(".caption[role=heading]")) heading.ariaLevel = 2;

// Whatever scrolls must be in a keyboard's reach.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const { scrollWidth, clientWidth, scrollHeight, clientHeight } = target;
    if (scrollWidth > clientWidth || scrollHeight > clientHeight) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
for (const box of document.querySelectorAll("pre, .table-wrapper, .math-wrapper, .text_html")) {
  scrollers.observe(box);
}
