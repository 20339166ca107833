// An extension for JupyterLab and Notebook 7. Their Run All jumps to the last cell; in a chapter
// of the book, this keeps the reader's place instead. No widget could, since none is alive before.
{
  const RUN_ALL = ["notebook:run-all-cells", "notebook:restart-run-all"];
  const READER_ACTS = ["wheel", "touchmove", "pointerdown", "keydown"];
  const SETTLING_MS = 3000; // widgets appear after their cells have finished

  // Outputs vanish and come back at other heights, so hold one cell where it is: the selected
  // one if it is in view, or else the topmost.
  function holdStill(notebook) {
    const scroller = notebook.outerNode;
    const view = scroller.getBoundingClientRect();
    const box = (cell) => cell.node.getBoundingClientRect();
    const isInView = (cell) => box(cell).bottom > view.top && box(cell).top < view.bottom;
    const anchor = [notebook.activeCell, ...notebook.widgets].find(isInView) ?? notebook.activeCell;
    const place = box(anchor).top;
    const resizes = new ResizeObserver(() => (scroller.scrollTop += box(anchor).top - place));
    resizes.observe(notebook.viewportNode);
    const listening = new AbortController();
    function letGo() {
      resizes.disconnect();
      listening.abort();
      notebook.activeCellChanged.disconnect(letGo);
    }
    for (const act of READER_ACTS) {
      notebook.node.addEventListener(act, letGo, { capture: true, passive: true, signal: listening.signal });
    }
    return letGo;
  }

  function runInPlace(notebook, run) {
    const { activeCellIndex } = notebook;
    const letGo = holdStill(notebook);
    notebook.scrollToItem = async () => {};
    const running = run();
    notebook.activeCellIndex = activeCellIndex;
    notebook.activeCellChanged.connect(letGo);
    delete notebook.scrollToItem;
    return running.finally(() => setTimeout(letGo, SETTLING_MS));
  }

  function activate({ commands, shell }) {
    const execute = commands.execute.bind(commands);
    commands.execute = (id, args) => {
      const notebook = RUN_ALL.includes(id) && shell.currentWidget?.content;
      if (!notebook?.model?.getMetadata?.("mlbook")) return execute(id, args);
      return runInPlace(notebook, () => execute(id, args));
    };
  }

  // What a bundler would write: JupyterLab asks this object for the module "./extension".
  const plugin = { id: "mlbook:keep-place", autoStart: true, activate };
  (window._JUPYTERLAB ??= {}).mlbook = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
}
