// The notebooks' forms for problems, practice and the mock exam, joined to the page's Python.

import { mountForm } from "./form.js";
import { ask, load, start } from "./python.js";

let typesetter;

async function typeset(element) {
  for (const link of element.querySelectorAll("a[data-section]")) {
    const page = link.getAttribute("href").split(".")[0];
    link.href = `${page}.html#section-${link.dataset.section.replace(".", "-")}`;
  }
  for (const formula of element.querySelectorAll(".mlbook-inline, .mlbook-displayed")) {
    const [, tex, punctuation] = formula.textContent.match(/^\\[([](.*)\\[)\]](.*)$/s) ?? [];
    if (tex === undefined) continue;
    await (typesetter ??= load("temml/temml.min.js"));
    temml.render(tex, formula, { displayMode: formula.matches(".mlbook-displayed"), throwOnError: false });
    formula.append(punctuation);
  }
}

function connect(box, place) {
  const { form: facts, firstView } = box.dataset;
  async function send(message) {
    box.ariaBusy = "true";
    try {
      const { view, kept } = await ask(() => ({ place, facts: JSON.parse(facts), message, kept: progress.text() }));
      progress.restore(kept);
      return view;
    } finally {
      box.ariaBusy = "false";
    }
  }
  box.replaceChildren();
  box.addEventListener("focusin", start);
  mountForm(box, { send, typeset, firstView: JSON.parse(firstView) });
}

document.querySelectorAll("[data-form]").forEach(connect);
