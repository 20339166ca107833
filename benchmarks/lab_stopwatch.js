// Times a repaint from inside the page: from the input event to the frame after the new content.

const RESULT = ".mlbook-readout, .floor";

window.stopwatch = {
  // Resolves once `root` shows a new picture or new text. null means that nothing changed.
  arm(root) {
    let start;
    const note = (event) => (start ??= event.timeStamp);
    const inputs = ["keydown", "click", "change"];
    inputs.forEach((kind) => addEventListener(kind, note, true));
    const content = () => `${root.querySelector("img")?.src} ${root.querySelector(RESULT)?.textContent}`;
    const before = content();
    this.result = new Promise((resolve) => {
      const changes = new MutationObserver(async () => {
        const picture = root.querySelector("img");
        if (content() === before || !(picture || root.querySelector(".floor"))) return;
        changes.disconnect();
        await picture?.decode();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      });
      changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      setTimeout(() => resolve(null), 3000);
    }).finally(() => inputs.forEach((kind) => removeEventListener(kind, note, true)));
  },

  // The times at which `picture` finished loading, from now on.
  count(picture) {
    this.frames = [];
    picture.onload = () => this.frames.push(performance.now());
  },
};
