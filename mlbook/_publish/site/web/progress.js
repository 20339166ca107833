// The reader's answers, predictions and history, kept in the browser in the progress file's format.
// docs/progress.md describes it. This needs no Python, so it works on any copy of the site.

const progress = (() => {
  const FORMAT = "mlbook-progress";
  const VERSION = 1;
  const NOT_KEPT = "Your work lasts only until you leave this page, unless you download it.";
  const sections = new Map();

  class TooNew extends Error {}
  const isTable = (value) => value?.constructor === Object;

  function parse(text) {
    let whole;
    try {
      whole = JSON.parse(text);
    } catch {}
    if (whole?.format === FORMAT && whole.version > VERSION) throw new TooNew("a newer mlbook wrote it");
    const isEntry = (entry) => isTable(entry) && Number.isFinite(entry.time) && "value" in entry;
    const isSection = (entries) => isTable(entries) && Object.values(entries).every(isEntry);
    const isOurs = whole?.format === FORMAT && Number.isInteger(whole.version) && isTable(whole.sections);
    if (isOurs && Object.values(whole.sections).every(isSection)) return whole.sections;
    throw new Error("it is damaged, or is not a progress file");
  }

  function entriesOf(section) {
    if (!sections.has(section)) sections.set(section, new Map());
    return sections.get(section);
  }

  function merge(theirs) {
    for (const [section, entries] of Object.entries(theirs)) {
      const ours = entriesOf(section);
      for (const [key, entry] of Object.entries(entries)) {
        if (!(ours.get(key)?.time >= entry.time)) ours.set(key, entry);
      }
    }
  }

  function asText() {
    const tables = [...sections].map(([section, entries]) => [section, Object.fromEntries(entries)]);
    return JSON.stringify({ format: FORMAT, version: VERSION, sections: Object.fromEntries(tables) });
  }

  // Another tab may have written since this one last looked.
  function load() {
    const kept = localStorage.getItem(FORMAT);
    try {
      if (kept !== null) merge(parse(kept));
    } catch (error) {
      if (error instanceof TooNew) throw error;
      localStorage.setItem(`${FORMAT}-damaged-${Date.now()}`, kept);
      localStorage.removeItem(FORMAT);
      notify("The progress that this browser kept was damaged. It has been set aside.");
    }
  }

  function withStorage(work) {
    try {
      work();
    } catch (error) {
      const cause = error instanceof TooNew ? "A newer edition of the site keeps" : "This browser’s storage is full or blocked, so it cannot keep";
      notify(`${cause} your progress. ${NOT_KEPT}`);
    }
  }

  function save() {
    withStorage(() => {
      load();
      localStorage.setItem(FORMAT, asText());
    });
  }

  function download() {
    withStorage(load);
    const href = URL.createObjectURL(new Blob([asText()], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: `${FORMAT}.json` }).click();
  }

  function notify(text) {
    document.querySelector(".mlbook-alert")?.remove();
    const alert = Object.assign(document.createElement("p"), { className: "mlbook-alert", role: "alert" });
    const button = (textContent, onclick) => Object.assign(document.createElement("button"), { textContent, onclick });
    alert.append(text, button("Download", download), button("Close", () => alert.remove()));
    document.body.append(alert);
  }

  withStorage(load);
  return {
    download,
    read: (section, key) => sections.get(section)?.get(key)?.value,
    write(section, key, value) {
      withStorage(load);
      // The entry that this replaces may come from a computer whose clock is ahead.
      const time = Math.max(Date.now() / 1000, (entriesOf(section).get(key)?.time ?? 0) + 0.001);
      entriesOf(section).set(key, { time, value });
      save();
    },
    text() {
      withStorage(load);
      return asText();
    },
    // Throws an error that says why, and then changes nothing.
    restore(text) {
      merge(parse(text));
      save();
    },
  };
})();
