// Times a repaint from inside the page: from the input event until the new content is on screen.

const RESULT = ".mlbook-readout, .floor";

// Element Timing reports when a frame was presented, but only for new text. So paint a full stop.
function nextPresentation() {
  const mark = document.body.appendChild(document.createElement("span"));
  mark.setAttribute("elementtiming", "stopwatch");
  mark.style.cssText = "position: fixed; left: 0; top: 0; z-index: 9999";
  mark.textContent = ".";
  return new Promise((resolve) => {
    new PerformanceObserver((entries, observer) => {
      observer.disconnect();
      mark.remove();
      resolve(entries.getEntries()[0].renderTime);
    }).observe({ type: "element" });
  });
}

window.stopwatch = {
  // Resolves once `root` shows a new picture or new text. null means that nothing changed.
  arm(root) {
    let start;
    const note = (event) => (start ??= event.timeStamp);
    const inputs = ["keydown", "click", "change"];
    inputs.forEach((kind) => addEventListener(kind, note, true));
    const content = () => [
      root.querySelector("img")?.getAttribute("src"),
      root.querySelector(RESULT)?.textContent,
    ];
    const before = content();
    this.result = new Promise((resolve) => {
      const changes = new MutationObserver(async () => {
        const picture = root.querySelector("img");
        const isNew = content().some((part, index) => part !== before[index]);
        if (!isNew || !(picture || root.querySelector(".floor"))) return;
        changes.disconnect();
        if (picture && !picture.complete) {
          await new Promise((loaded) => picture.addEventListener("load", loaded, { once: true }));
        }
        resolve((await nextPresentation()) - start);
      });
      changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      setTimeout(() => resolve(null), 3000);
    }).finally(() => inputs.forEach((kind) => removeEventListener(kind, note, true)));
  },

  // The times, from now on, at which a picture finished loading or a label changed.
  count(element) {
    this.frames = [];
    element.onload = () => this.frames.push(performance.now());
    new MutationObserver(element.onload).observe(element, { childList: true });
  },
};
