// Measures from inside the page, and stands in for a network.

// Every message to or from the kernel waits half of `network.roundTrip` milliseconds.
window.network = { roundTrip: 0, bytes: 0 };
{
  const later = (work) => (network.roundTrip ? setTimeout(work, network.roundTrip / 2) : work());
  const { send } = WebSocket.prototype;
  const listen = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage").set;
  WebSocket.prototype.send = function (data) {
    later(() => send.call(this, data));
  };
  Object.defineProperty(WebSocket.prototype, "onmessage", {
    set(handle) {
      listen.call(this, (event) => {
        network.bytes += event.data.byteLength ?? event.data.length;
        later(() => handle?.(event));
      });
    },
  });
}

window.stopwatch = {
  // From the next input to the first animation frame in which `root` has a new picture or read-out.
  arm(root) {
    const content = () => `${root.querySelector("img")?.src} ${root.querySelector("[role=status]")?.textContent}`;
    const before = content();
    const listening = new AbortController();
    this.result = new Promise((resolve) => {
      async function watch({ timeStamp }) {
        listening.abort();
        do await new Promise(requestAnimationFrame);
        while (!(root.querySelector("img")?.complete && content() !== before) && performance.now() < timeStamp + 1000);
        resolve(content() === before ? null : performance.now() - timeStamp);
      }
      for (const input of ["keydown", "click", "change"]) {
        addEventListener(input, watch, { capture: true, signal: listening.signal });
      }
    });
  },

  // Counts the animation frames that show a new picture, and how far a handle trails the pointer.
  start(root) {
    const [image, start] = [root.querySelector("img"), performance.now()];
    let [source, frames, trail, running] = [image.src, 0, 0, true];
    root.onpointermove = ({ target, clientX, clientY }) => {
      if (!target.dataset.kind?.startsWith("point")) return;
      const { x, y, width, height } = target.getBoundingClientRect();
      trail = Math.max(trail, Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY));
    };
    (function count() {
      frames += image.src !== source;
      source = image.src;
      if (running) requestAnimationFrame(count);
    })();
    this.stop = () => {
      running = false;
      return { rate: (1000 * frames) / (performance.now() - start), trail };
    };
  },
};
