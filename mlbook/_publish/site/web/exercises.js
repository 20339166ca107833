// An editor and a Check button for each exercise.

import { ask, load, start, Stopped } from "./python.js";

const EDITOR = ["codemirror.css", "codemirror.js", "python.js", "matchbrackets.js"];
const ENDLESS = "✗ It was still running after many seconds, which suggests an endless loop, so it was stopped.";

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function connect(box) {
  const { exercise: key, stub } = box.dataset;
  box.replaceChildren();
  const editor = CodeMirror(box, {
    value: progress.read("answers", key) ?? stub,
    mode: "python",
    indentUnit: 4,
    lineNumbers: true,
    lineWrapping: true,
    matchBrackets: true,
    viewportMargin: Infinity,
    screenReaderLabel: `Your answer to ${key.split("/")[1]}. Escape leaves the editor.`,
    extraKeys: {
      Tab: () => editor.execCommand(editor.somethingSelected() ? "indentMore" : "insertSoftTab"),
      "Shift-Tab": "indentLess",
      "Shift-Enter": check,
      "Ctrl-Enter": check,
      Esc: () => button.focus(),
    },
  });
  const bar = add(box, "div", { className: "mlbook-bar" });
  const button = add(bar, "button", { textContent: "Check", onclick: check });
  // Ctrl+Z brings the answer back.
  add(bar, "button", { textContent: "Start again", onclick: () => (editor.setValue(stub), editor.focus()) });
  add(bar, "small", { textContent: "Shift + Enter checks. Esc leaves the editor." });
  const reply = add(box, "div", { className: "mlbook-reply", role: "status" });
  const say = (textContent) => reply.replaceChildren(Object.assign(document.createElement("pre"), { textContent }));
  if (progress.read("exercises", key) === "solved") say("✓ You have solved this one.");
  editor.on("focus", start);
  editor.on("changes", () => progress.write("answers", key, editor.getValue()));

  async function check() {
    if (box.ariaBusy === "true") return;
    box.ariaBusy = "true";
    say("Checking… The first check on a page also loads Python.");
    try {
      const { report, printed, standing } = await ask(() => ({ exercise: key, code: editor.getValue() }));
      reply.innerHTML = report;
      if (printed) reply.prepend(Object.assign(document.createElement("pre"), { textContent: printed }));
      if (standing) progress.write("exercises", key, standing);
    } catch (error) {
      say(error instanceof Stopped ? ENDLESS : `✗ ${error.message}`);
      if (error instanceof Stopped) progress.write("exercises", key, "tried");
    }
    box.ariaBusy = "false";
  }
}

await Promise.all(EDITOR.map((file) => load(`codemirror/${file}`)));
document.querySelectorAll("[data-exercise]").forEach(connect);
