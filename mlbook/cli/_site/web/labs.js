// A lab's inputs choose among pictures that were drawn when the site was built.

function position(input) {
  return Number(input.type === "checkbox" ? input.checked : input.value);
}

function move(input, to) {
  input[input.type === "checkbox" ? "checked" : "value"] = to;
}

function showValue(slider) {
  const text = JSON.parse(slider.dataset.texts)[slider.value];
  slider.setAttribute("aria-valuetext", text);
  slider.nextElementSibling.textContent = text;
}

function connect(form) {
  const lab = form.closest(".mlbook-lab");
  const picture = lab.querySelector("img");
  const readout = lab.querySelector(".mlbook-readout");
  const readouts = JSON.parse(lab.dataset.frames);
  const inputs = [...form.querySelectorAll("input, select")];
  const starts = new Map(inputs.map((input) => [input, position(input)]));
  const frame = () => `at-${inputs.map(position).join("-")}.webp`;
  let oldestFirst = inputs;
  let loading = false;

  // One picture loads at a time, so a quick drag on a slow line skips frames and ends on the last.
  async function showFrame() {
    form.querySelectorAll("[type=range]").forEach(showValue);
    if (loading) return;
    loading = true;
    const wanted = frame();
    const next = new Image();
    next.src = lab.dataset.folder + wanted;
    try {
      await next.decode();
      picture.src = next.src;
      readout.textContent = readouts[wanted];
    } catch {
      readout.textContent = "The picture for this setting did not load.";
    }
    loading = false;
    if (frame() !== wanted) showFrame();
  }

  form.addEventListener("input", ({ target }) => {
    // Where not every combination was drawn, the control moved longest ago goes back to its start.
    oldestFirst = [...oldestFirst.filter((input) => input !== target), target];
    for (const input of oldestFirst) {
      if (!(frame() in readouts)) move(input, starts.get(input));
    }
    showFrame();
  });
  // The form puts its inputs back only after this event.
  form.addEventListener("reset", () => setTimeout(showFrame));
  form.addEventListener("submit", (event) => event.preventDefault());
}

document.querySelectorAll(".mlbook-lab form").forEach(connect);
