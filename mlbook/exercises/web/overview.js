// Other chapters write the progress file, so this asks for it afresh on coming into view.

const LARGEST_FILE = 8e6; // Jupyter drops its connection at a message of 10 MB

function render({ model, el }) {
  el.classList.add("mlbook-overview");
  el.innerHTML = `<div></div><button>Download my progress</button><button>Restore from a file…</button>
    <input type="file" accept=".json" hidden><p role="status"></p><p></p>`;
  const [table, download, restore, picker, said, notice] = el.children;

  const draw = () => {
    table.innerHTML = model.get("table");
    notice.textContent = model.get("notice");
  };
  draw();
  model.on("change:table", draw);
  model.on("change:notice", draw);

  let wantsFile = false; // every view of the widget hears the answer
  download.onclick = () => {
    wantsFile = true;
    model.send({ download: true });
  };
  restore.onclick = () => picker.click();
  picker.onchange = async () => {
    const [file] = picker.files;
    if (file.size > LARGEST_FILE) said.textContent = "That file is too large to be a progress file.";
    else model.send({ restore: await file.text() });
    picker.value = "";
  };
  model.on("msg:custom", (answer) => {
    if (answer.said) said.textContent = answer.said;
    if (answer.text && wantsFile) save(answer.name, answer.text);
    wantsFile = false;
  });

  const watcher = new IntersectionObserver(([seen]) => seen.isIntersecting && model.send({}));
  watcher.observe(el);
  const undo = [keepKeys(el), watchKernel(model, el), () => watcher.disconnect()];
  return () => undo.forEach((step) => step());
}

function save(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export default { render };
