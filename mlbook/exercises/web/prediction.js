// The form works by itself. This only keeps the choice and the kernel in step.

function render({ model, el }) {
  el.innerHTML = `${model.get("form")}<p class="mlbook-unsaved"></p>`;
  const [inputs, notice] = [el.querySelectorAll("input"), el.lastChild];
  function draw() {
    inputs.forEach((input, index) => (input.checked = index === model.get("chosen")));
    notice.textContent = model.get("notice");
  }
  draw();
  model.on("change:chosen", draw);
  model.on("change:notice", draw);
  inputs.forEach((input, index) => {
    input.onchange = () => {
      model.set("chosen", index);
      model.save_changes();
    };
  });
  const undo = [keepKeys(el), watchKernel(model, el)];
  return () => undo.forEach((step) => step());
}

export default { render };
