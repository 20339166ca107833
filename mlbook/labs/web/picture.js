// A lab's picture, the handles over it and the read-out under it.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const WIDEST_PICTURE = 2600;

function add(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

// One move is with the kernel at a time and later ones merge, so a drag leaves no backlog.
function moveSender(model) {
  const waiting = new Map();
  let busy = false;
  function sendNext() {
    const [move] = waiting.values();
    busy = move !== undefined;
    if (!busy) return;
    waiting.delete(move.handle);
    model.send(move);
  }
  model.on("msg:custom", sendNext);
  return (move) => {
    const earlier = waiting.get(move.handle)?.by;
    if (move.by && earlier) move.by = move.by.map((presses, axis) => presses + earlier[axis]);
    waiting.set(move.handle, move);
    if (!busy) sendNext();
  };
}

function addHandle(stage, handle, send) {
  const button = add(stage, "button", "mlbook-handle");
  button.onpointerdown = (event) => button.setPointerCapture(event.pointerId);
  button.onpointermove = (event) => {
    if (!button.hasPointerCapture(event.pointerId)) return;
    const { left, bottom, width, height } = stage.getBoundingClientRect();
    send({ handle, to: [(event.clientX - left) / width, (bottom - event.clientY) / height] });
  };
  button.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    event.stopPropagation();
    send({ handle, by: ARROWS[event.key].map((presses) => presses * (event.shiftKey ? 5 : 1)) });
  };
  return button;
}

// Ask for exactly as many pixels as the screen shows, but only once the lab is in view.
function followScreen(model, image) {
  let inView = false;
  let timer;
  function report() {
    const shown = Math.round(image.getBoundingClientRect().width * devicePixelRatio);
    const width = Math.min(shown, WIDEST_PICTURE);
    if (!inView || width < 200 || width === model.get("device_width")) return;
    model.set("device_width", width);
    model.save_changes();
  }
  function reportSoon() {
    clearTimeout(timer);
    timer = setTimeout(report, 150);
  }
  const resizes = new ResizeObserver(reportSoon);
  const scrolls = new IntersectionObserver((entries) => {
    inView = entries.at(-1).isIntersecting;
    reportSoon();
  });
  resizes.observe(image);
  scrolls.observe(image);
  addEventListener("resize", reportSoon);
  return () => {
    resizes.disconnect();
    scrolls.disconnect();
    removeEventListener("resize", reportSoon);
  };
}

function render({ model, el }) {
  const stage = add(el, "div", "mlbook-stage");
  const image = add(stage, "img", "mlbook-picture");
  const readout = add(el, "div", "mlbook-readout");
  const send = moveSender(model);
  const buttons = [];
  let mostLines = 0;

  stage.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the up and down arrows
  Object.assign(image, { alt: model.get("alt"), decoding: "sync", draggable: false });
  readout.setAttribute("role", "status");

  const show = {
    // A data URL is ready at once. A blob's would wait for another process, and miss a refresh.
    source: (url) => url && (image.src = url),
    readout(text) {
      readout.textContent = text;
      // The read-out never shrinks, so the page below does not jump to and fro.
      mostLines = Math.max(mostLines, text.split("\n").length);
      readout.style.minHeight = `${1.4 * mostLines}em`;
    },
    failed: (failed) => el.classList.toggle("mlbook-failed", failed),
    handles(handles) {
      handles.forEach(({ label, kind, bounds }, index) => {
        const button = (buttons[index] ??= addHandle(stage, index, send));
        const [left, bottom, width, height] = bounds.map((share) => `${100 * share}%`);
        button.dataset.kind = kind;
        button.ariaLabel = `${label}: drag, or use the arrow keys`;
        Object.assign(button.style, { left, bottom, width, height });
      });
    },
  };
  for (const [name, update] of Object.entries(show)) {
    update(model.get(name));
    model.on(`change:${name}`, () => update(model.get(name)));
  }

  return followScreen(model, image);
}

export default { render };
