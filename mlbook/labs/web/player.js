// Play, step and restart. A tick is asked for only after the last was answered.

const SHORTEST_TICK_MS = 40;

function render({ model, el }) {
  el.classList.add("mlbook-player");
  el.setAttribute("role", "group");
  el.ariaLabel = model.get("label");
  function addButton(text, command) {
    const button = el.appendChild(document.createElement("button"));
    button.className = "jupyter-button";
    button.textContent = text;
    button.onclick = () => model.send(command());
    return button;
  }
  const play = addButton("Play", () => (model.get("playing") ? "pause" : "play"));
  addButton("Step", () => "step");
  addButton("Restart", () => "restart");

  let busy = false;
  let askedAt = 0;
  let timer;
  function ask() {
    if (!model.get("playing")) return;
    const onShow = el.isConnected && getComputedStyle(el).visibility === "visible";
    busy = onShow;
    askedAt = performance.now();
    model.send(onShow ? "tick" : "pause");
  }
  function carryOn() {
    play.textContent = model.get("playing") ? "Pause" : "Play";
    clearTimeout(timer);
    if (!busy) timer = setTimeout(ask, askedAt + SHORTEST_TICK_MS - performance.now());
  }
  model.on("change:playing", carryOn);
  model.on("msg:custom", () => {
    busy = false;
    carryOn();
  });
  carryOn();
  return () => clearTimeout(timer);
}

export default { render };
