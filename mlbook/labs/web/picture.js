// The handles over a lab's picture, and the picture's size.
// A frame's `scales` give a panel's data coordinates at even steps along x and y.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const KEY_STEP = 0.02; // of the panel's width or height
const WIDEST_PICTURE = 2600;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function valueAt(scale, share) {
  const place = clamp(share, 0, 1) * (scale.length - 1);
  const step = Math.min(Math.floor(place), scale.length - 2);
  return scale[step] + (place - step) * (scale[step + 1] - scale[step]);
}

function shareOf(scale, value) {
  const direction = Math.sign(scale.at(-1) - scale[0]);
  const step = clamp(scale.findLastIndex((mark) => (value - mark) * direction >= 0), 0, scale.length - 2);
  const place = step + (value - scale[step]) / (scale[step + 1] - scale[step]);
  return clamp(place / (scale.length - 1), 0, 1);
}

// Point number `row` of a control, or the line of a slider. Returns a function that puts it in place.
function addHandle(stage, control, row, lab) {
  const { name, drag, values } = control;
  const button = add(stage, "button", { className: "mlbook-handle" });
  const isLine = control.kind === "slider";
  const number = !isLine && control.start.length > 1 ? ` ${row + 1}` : "";
  const scales = () => lab.scales[control.panel];
  const shares = () =>
    [..."xy"].map((axis, index) => {
      const position = lab.positions[name];
      return shareOf(scales()[axis], isLine ? values[position] : position[row][index]);
    });
  button.dataset.kind = `${isLine ? "line" : "point"}-${drag}`;
  button.dataset.control = name;
  button.ariaLabel = `${control.label}${number}: drag, or use the arrow keys`;

  function moveTo(place) {
    const target = [..."xy"].map((axis, index) => valueAt(scales()[axis], place[index]));
    if (isLine) {
      const misses = values.map((value) => Math.abs(value - target["xy".indexOf(drag)]));
      return lab.move(name, misses.indexOf(Math.min(...misses)));
    }
    const point = lab.positions[name][row].map((old, i) => (drag.includes("xy"[i]) ? target[i] : old));
    lab.move(name, lab.positions[name].with(row, point));
  }
  button.onpointerdown = (event) => {
    button.setPointerCapture(event.pointerId);
    button.focus({ preventScroll: true });
  };
  button.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!button.hasPointerCapture(pointerId)) return;
    const { left, bottom, width, height } = stage.getBoundingClientRect();
    const [x, y, across, up] = scales().box;
    moveTo([((clientX - left) / width - x) / across, ((bottom - clientY) / height - y) / up]);
  };
  button.onkeydown = (event) => {
    if (!(event.key in ARROWS) || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    const by = ARROWS[event.key].map((presses) => presses * (event.shiftKey ? 5 : 1));
    if (isLine) lab.move(name, clamp(lab.positions[name] + by[0] + by[1], 0, values.length - 1));
    else moveTo(shares().map((share, index) => share + KEY_STEP * by[index]));
  };

  return () => {
    button.hidden = !scales();
    if (button.hidden) return;
    const [x, y, across, up] = scales().box;
    const [atX, atY] = shares();
    const [spansX, spansY] = [isLine && drag === "y", isLine && drag === "x"];
    const [left, bottom, width, height] = [
      spansX ? x : x + atX * across,
      spansY ? y : y + atY * up,
      spansX ? across : 0,
      spansY ? up : 0,
    ].map((share) => `${100 * share}%`);
    Object.assign(button.style, { left, bottom, width, height });
  };
}

// Report exactly as many pixels as the screen shows, but only once the lab is in view.
function followScreen(stage, onWidth) {
  let timer;
  const screen = { inView: false };
  function report() {
    const width = Math.round(stage.getBoundingClientRect().width * devicePixelRatio);
    if (screen.inView && width >= 200) onWidth(Math.min(width, WIDEST_PICTURE));
  }
  function reportSoon() {
    clearTimeout(timer);
    timer = setTimeout(report, 150);
  }
  const resizes = new ResizeObserver(reportSoon);
  const scrolls = new IntersectionObserver((entries) => {
    screen.inView = entries.at(-1).isIntersecting;
    reportSoon();
  });
  resizes.observe(stage);
  scrolls.observe(stage.parentElement);
  addEventListener("resize", reportSoon);
  screen.close = () => {
    clearTimeout(timer);
    resizes.disconnect();
    scrolls.disconnect();
    removeEventListener("resize", reportSoon);
  };
  return screen;
}
