// The form works by itself. This only tells the kernel what was chosen, for the progress summary.

function render({ model, el }) {
  el.innerHTML = model.get("form");
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the up and down arrows
  el.querySelectorAll("input").forEach((input, index) => {
    input.checked = index === model.get("chosen");
    input.onchange = () => {
      model.set("chosen", index);
      model.save_changes();
    };
  });
}

export default { render };
