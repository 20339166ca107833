// Gets a lab its frames: from those that it holds, or else from the kernel. See _ahead.py.
// Held frames lie on a line: they differ in the position of one control, called `along`.

const MOST_HELD_CHARACTERS = 40e6;
const ASK_AGAIN_AFTER_FRAMES = 8;
const QUIET_MS = 300;
const REST_MS = 70;
const LEAST_GAP_MS = 22;
const IN_HAND = "mlbook-lab-in-hand";

class Frames {
  #view = Math.random();
  #line = Math.random();
  #along = null;
  #inHand = false;
  #kernelDraws = false;
  #held = new Map();
  #characters = 0;
  // Each change of setting gets the next id, and a frame is never shown after a later one.
  #wanted = 0;
  #sent = 0;
  #shown = 0;
  #isTick = false;
  #unanswered = [];
  #seconds = 0.02;
  #gap = null;
  #quiet = null;
  #rest = null;

  // `state` has the controls' `positions` and the picture's `width`, and its owner changes them.
  constructor(model, state, { show, wait }) {
    Object.assign(this, { model, state, show, wait });
    const kernel = model.widget_manager?.kernel;
    const onSend = (_, { msg }) => msg.header.msg_type === "execute_request" && this.#makeWay();
    const onOtherLab = ({ detail }) => detail !== this && this.release();
    model.on("msg:custom", (message) => this.#receive(message));
    kernel?.anyMessage.connect(onSend);
    addEventListener(IN_HAND, onOtherLab);
    this.close = () => {
      this.release();
      clearTimeout(this.#gap);
      clearTimeout(this.#rest);
      kernel?.anyMessage.disconnect(onSend);
      removeEventListener(IN_HAND, onOtherLab);
    };
  }

  // Several requests may be on their way, but never more than the kernel draws in a quarter second.
  get ready() {
    return !this.#gap && this.#unanswered.length < Math.min(Math.max(0.25 / this.#seconds, 2), 8);
  }

  // The control `name` has moved, or with no name anything else has changed. While it is dragged, a
  // held frame within `slack` positions stands in, with its own number, until the pointer rests.
  changed(name, { isTick = false, slack = 0 } = {}) {
    this.#wanted += 1;
    this.#isTick = isTick;
    clearTimeout(this.#rest);
    this.#rest = null;
    if (name !== this.#along) this.#drop();
    const at = this.state.positions[name];
    const [nearest] = [...this.#held.keys()].sort((a, b) => Math.abs(a - at) - Math.abs(b - at));
    if (nearest === undefined || Math.abs(nearest - at) > slack) {
      this.wait(true);
      return this.#askIfWanted();
    }
    this.#show(this.#held.get(nearest), nearest === at ? this.#wanted : this.#wanted - 0.5);
    if (nearest !== at) {
      this.#rest = setTimeout(() => {
        this.#rest = null;
        this.#askIfWanted();
      }, REST_MS);
    }
    // Each message makes JupyterLab lay out its page, so the kernel hears of this move later.
    this.#quiet ??= setTimeout(() => this.#askAhead(), QUIET_MS);
  }

  // The pointer or the focus has reached the control `name`. With no name, it has left.
  take(name = null) {
    if (name === (this.#inHand ? this.#along : null)) return;
    this.#inHand = name !== null;
    if (!name) return this.#send(false);
    dispatchEvent(new CustomEvent(IN_HAND, { detail: this }));
    if (name !== this.#along) this.#drop();
    this.#along = name;
    this.#askAhead();
  }

  // The student has turned to something else, which may change the lab's data.
  release() {
    this.take();
    this.#drop();
    this.#along = null;
  }

  // Answers may have been lost with the connection.
  reconnected() {
    this.#unanswered = [];
    this.#drop();
    if (this.#shown < this.#wanted) this.changed();
  }

  #drop() {
    this.#line += 1;
    this.#held.clear();
    this.#characters = 0;
  }

  #makeWay() {
    if (this.#kernelDraws) this.#send(false, null);
    this.#drop();
  }

  #receive({ forget, frame, line, view, id, seconds }) {
    if (forget) {
      this.#drop();
      clearTimeout(this.#quiet);
      this.#quiet = setTimeout(() => this.#askAhead(), QUIET_MS);
      return;
    }
    if (line === this.#line && this.#along && !frame.failed) this.#hold(frame, id === undefined);
    if (view !== this.#view) return;
    this.#seconds = seconds;
    this.#unanswered = this.#unanswered.filter((later) => later > id);
    if (frame.failed && this.#isTick) [this.#unanswered, id] = [[], this.#wanted];
    if (id > this.#shown) this.#show(frame, id);
    this.#askIfWanted();
  }

  #hold(frame, isAhead) {
    const at = frame.positions[this.#along];
    if (this.#held.has(at) || this.#characters > MOST_HELD_CHARACTERS) return;
    this.#held.set(at, frame);
    this.#characters += frame.picture.length + frame.readout.length;
    const awaited = this.#shown < this.#wanted && at === this.state.positions[this.#along];
    if (awaited) this.#show(frame, this.#wanted);
    if (isAhead && this.#held.size % ASK_AGAIN_AFTER_FRAMES === 0) this.#askAhead();
  }

  #show(frame, id) {
    this.#shown = id;
    this.show(frame);
    this.wait(id < this.#wanted);
  }

  #askIfWanted() {
    if (!this.ready || this.#rest || Math.max(this.#sent, this.#shown) === this.#wanted) return;
    this.#unanswered.push((this.#sent = this.#wanted));
    this.#send(true);
    this.#gap = setTimeout(() => {
      this.#gap = null;
      this.#askIfWanted();
    }, Math.max(LEAST_GAP_MS, Math.min(1000 * this.#seconds, 100)));
  }

  #askAhead() {
    clearTimeout(this.#quiet);
    this.#quiet = null;
    if (this.#inHand) this.#send(false);
  }

  #send(show, along = this.#inHand && this.#characters <= MOST_HELD_CHARACTERS ? this.#along : null) {
    if (!this.state.live) return;
    this.#kernelDraws = along !== null;
    const { positions, width } = structuredClone(this.state);
    const address = { view: this.#view, id: this.#wanted, line: this.#line };
    this.model.send({ positions, width, show, along, tick: this.#isTick, ...address });
  }
}
