"""Time every lab in real JupyterLab, beside `interact` and beside a bare label.

    python benchmarks/labs.py [CHAPTER ...]

It prints a row a lab, then a summary. The whole book takes about half an hour.
"""

import argparse
import random
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "tests"), str(HERE.parent / "scripts")]

from book import CHAPTERS, lab_names, run  # noqa: E402
from jupyterlab_driver import chromium, jupyterlab  # noqa: E402
from playwright.sync_api import expect  # noqa: E402

from mlbook.labs import Slider  # noqa: E402

SCRATCH = "chapter.progress()"
PRESSES = 5


def repaint_ms(root, act):
    # A random pause, so that inputs do not fall in step with the screen's refresh.
    time.sleep(random.uniform(0.05, 0.08))
    root.evaluate("(root) => stopwatch.arm(root)")
    act()
    return root.page.evaluate("stopwatch.result")


def typical(times):
    return median([ms for ms in times if ms is not None] or [float("nan")])


def presses_ms(root, handle, count=PRESSES):
    """Arrow keys, each to a new value where there is room, so that no cache is flattered."""
    handle.focus()
    times, key = [], "ArrowRight"
    for _ in range(count):
        now, low, high = (handle.get_attribute(f"aria-value{end}") for end in ("now", "min", "max"))
        if now is not None:
            key = {low: "ArrowRight", high: "ArrowLeft"}.get(now, key)
        times.append(repaint_ms(root, lambda key=key: root.page.keyboard.press(key)))
    return times


def control_ms(lab, widget):
    """The typical time near the default, and the worst of that and the same at both ends."""
    if (slider := widget.locator(".noUi-handle")).count():
        stretches = [typical(presses_ms(lab, slider))]
        for end in ("End", "Home"):
            slider.press(end)
            time.sleep(0.3)
            stretches.append(typical(presses_ms(lab, slider, 3)))
        return stretches[0], max(stretches)
    if "mlbook-hint" in widget.get_attribute("class"):
        handle = lab.locator(".mlbook-handle[data-kind^=point]").first
        handle.focus()
        key = "ArrowDown" if handle.get_attribute("data-kind") == "point-y" else "ArrowLeft"
        acts = [lambda: lab.page.keyboard.press(key)] * PRESSES
    elif (menu := widget.locator("select")).count():
        count, now = menu.locator("option").count(), menu.evaluate("(menu) => menu.selectedIndex")
        acts = [
            lambda i=i: menu.select_option(index=(now + i) % count) for i in range(1, count + 1)
        ]
    elif "mlbook-player" in widget.get_attribute("class"):
        acts = [widget.get_by_role("button", name="Step").click] * PRESSES
    elif (box := widget.locator("input")).count():
        acts = [box.click] * 3
    else:
        acts = [widget.locator("button:not(.mod-active)").nth(0).click] * 2
        acts.append(widget.locator("button:not(.mod-active)").last.click)
    ms = typical([repaint_ms(lab, act) for act in acts])
    return ms, ms


def drag_rate(lab, model):
    """Frames a second while a pointer sweeps the first fine slider, and whether it ended right."""
    sliders = [(name, c) for name, c in model.controls.items() if isinstance(c, Slider)]
    fine = [(at, name, c) for at, (name, c) in enumerate(sliders) if len(c.values) >= 60]
    if not fine:
        return None, True
    at, name, control = fine[0]
    rate = sweep(lab, at)
    shown = lab.get_by_role("status").text_content()
    return rate, shown == model.frame(**{name: control.values[-1]}).readout


def sweep(root, at):
    page, track = root.page, root.locator(".noUi-base").nth(at).bounding_box()
    root.locator(".noUi-handle").nth(at).press("Home")
    time.sleep(0.4)
    root.locator(".noUi-handle").nth(at).hover()
    page.mouse.down()
    root.locator("img, .floor").evaluate("(element) => stopwatch.count(element)")
    for step in range(1, 61):
        page.mouse.move(track["x"] + (track["width"] + 10) * step / 60, track["y"])
    page.mouse.up()
    time.sleep(0.4)
    return frame_rate(page)


def frame_rate(page):
    frames = page.evaluate("stopwatch.frames")
    return 1000 * (len(frames) - 1) / (frames[-1] - frames[0])


def playground_rates(notebook):
    """Frames a second while it trains: at the defaults, then at the greatest width and depth."""
    lab, rates = notebook.lab("playground"), []
    for raised in ([], ["width", "depth"]):
        reset(lab)
        for label in raised:
            lab.locator(".widget-slider", has_text=label).locator(".noUi-handle").press("End")
            time.sleep(0.5)
        lab.locator("img").evaluate("(picture) => stopwatch.count(picture)")
        lab.get_by_role("button", name="Play").click()
        time.sleep(4)
        rates.append(round(frame_rate(lab.page)))
    reset(lab)
    return rates


def in_kernel(notebook, code):
    cell = notebook.rewrite(SCRATCH, f"# {SCRATCH}\nimport lab_peers\n{code}")
    cell.locator(".jp-OutputArea-output").last.scroll_into_view_if_needed()
    time.sleep(0.3)
    return cell.locator(".jp-OutputArea").first


def peer_ms(notebook, code, presses):
    output = in_kernel(notebook, code)
    expect(output.locator("img, .floor")).to_be_visible()
    return typical(presses_ms(output, output.locator(".noUi-handle"), presses))


def printed_numbers(notebook, code):
    output = in_kernel(notebook, f"sizes = {code}\nget_ipython().display_pub.clear_output()\nsizes")
    return [int(number) for number in re.findall(r"\d+", output.text_content().split(":")[-1])]


def reset(lab):
    lab.get_by_role("button", name="Reset").click()
    time.sleep(0.3)


def measure_lab(notebook, chapter, name):
    lab = notebook.lab(name)
    time.sleep(0.8)  # the first frame at the screen's own resolution
    times = []
    for widget in lab.locator(".mlbook-controls > :not(.mlbook-reset)").all():
        times.append(control_ms(lab, widget))
        reset(lab)
    rate, ended_right = drag_rate(lab, run(chapter)[name])
    assert ended_right, f"{name}: the last frame of a drag does not show the final value"
    return {"first": times[0][0], "worst": max(worst for _, worst in times), "drag": rate}


def measure_chapter(server, page, chapter):
    run(chapter)
    notebook = server.open(page, f"{chapter}.ipynb")
    time.sleep(3)  # JupyterLab typesets the mathematics
    start = time.perf_counter()
    notebook.run_all()
    seconds = time.perf_counter() - start
    rows = {name: measure_lab(notebook, chapter, name) for name in lab_names(chapter)}
    [megabytes] = printed_numbers(notebook, "lab_peers.megabytes()")
    floor = peer_ms(notebook, "lab_peers.bare_label()", 20)
    floor_drag = sweep(in_kernel(notebook, "lab_peers.bare_label()"), 0)
    for name, row in rows.items():
        row["floor"], row["floor drag"] = floor, floor_drag
        row["interact"] = peer_ms(notebook, f"lab_peers.with_interact({name})", PRESSES)
        drag = f"{row['drag']:.0f}" if row["drag"] else ""
        times = " | ".join(f"{row[key]:.0f}" for key in ("first", "worst", "interact", "floor"))
        print(f"| {chapter[:2]} {name} | {times} | {drag} |", flush=True)
    notes = [f"{chapter}: Run All {seconds:.1f} s, kernel {megabytes} MB"]
    if chapter == "01_regression":
        sizes = printed_numbers(notebook, "await lab_peers.memory_over_use(huber_fit)")
        notes.append("Kernel MB when warm, after 2,000 updates, after 50 re-runs: " + str(sizes))
    if "playground" in rows:
        rates = playground_rates(notebook)
        notes.append(f"Playground frames a second, at the defaults and at its largest: {rates}")
    server.stop_kernels(page)
    return rows, notes


def summarise(rows):
    def over(top, bottom):
        return {name: row[top] / row[bottom] for name, row in rows.items()}

    slowest = max(over("worst", "floor").items(), key=lambda item: item[1])
    print(f"\n{len(rows)} labs")
    print(f"median lab over interact: {median(over('first', 'interact').values()):.2f}")
    print(f"worst lab over interact: {max(over('first', 'interact').values()):.2f}")
    print(f"median lab over the floor: {median(over('first', 'floor').values()):.2f}")
    print(f"slowest control over the floor: {slowest[1]:.1f}, in {slowest[0]}")
    for key in ("first", "interact", "floor"):
        print(f"median {key}: {median(row[key] for row in rows.values()):.0f} ms")
    for key in ("drag", "floor drag"):
        print(f"median {key}: {typical(row[key] for row in rows.values()):.0f} frames a second")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("chapters", nargs="*", help="how their names start, such as 05; or all")
    chosen = tuple(parser.parse_args().chapters) or ""
    rows, notes = {}, []
    print("| Lab | First control, ms | Slowest, ms | interact, ms | Floor, ms | Drag, fps |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home, jupyterlab(Path(home)) as server, chromium() as web:
        (server.folder / "lab_peers.py").write_bytes((HERE / "lab_peers.py").read_bytes())
        for chapter in (name for name in CHAPTERS if name.startswith(chosen)):
            page = web.new_page(viewport={"width": 1280, "height": 720})
            page.add_init_script(path=HERE / "lab_stopwatch.js")
            new_rows, new_notes = measure_chapter(server, page, chapter)
            rows |= {f"{chapter[:2]} {name}": row for name, row in new_rows.items()}
            notes += new_notes
            page.close()
    summarise(rows)
    print(*notes, sep="\n")


if __name__ == "__main__":
    main()
