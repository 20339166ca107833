"""A lab in JupyterLab in Firefox."""

from jupyterlab_driver import PATIENCE_MS
from marionette_driver import By, Wait
from marionette_driver.keys import Keys

LAB = """\
from mlbook.labs import Point, Slider, lab

@lab(w=Slider("w", 0, 10, value=0, integer=True), p=Point("p", 5, 5, moves="x"), alt="A", height=2)
def both(ax, w, p):
    ax.set(xlim=(0, 10), ylim=(0, 10))
    return f"w is {w}, x is {p[0]:.1f}"
"""
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


def test_pointer_keys_saving_and_a_restart(server, firefox):
    def run(script):
        return firefox.execute_script(script, sandbox=None)

    def until(condition):
        Wait(firefox, timeout=PATIENCE_MS / 1000).until(lambda _: condition())

    def shows(text, selector=".mlbook-readout"):
        until(lambda: text in run(f"return document.querySelector('{selector}')?.innerText ?? ''"))

    def pointer(selector):
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        return mouse.pointer_move(0, 0, origin=firefox.find_element(By.CSS_SELECTOR, selector))

    def keys():
        return firefox.actions.sequence("key", "keyboard")

    name = server.write("firefox.ipynb", LAB)
    firefox.navigate(f"{server.origin}/lab/tree/{name}?reset&token={server.token}")
    until(lambda: run(f"return {KERNEL}?.status") == "idle")
    run("jupyterapp.commands.execute('notebook:run-all-cells')")
    shows("w is 0, x is 5.0")

    pointer(".mlbook-slider input").click().perform()
    keys().send_keys(Keys.ARROW_RIGHT + Keys.ARROW_UP).perform()
    shows("w is 7, x is 5.0")
    drag = pointer(".mlbook-handle").pointer_down()
    drag.pointer_move(-420, 0, duration=200, origin="pointer").pointer_up().perform()
    keys().send_keys(Keys.ARROW_RIGHT).perform()
    shows("w is 7, x is 0.2")

    keys().key_down(Keys.CONTROL).send_keys("s").key_up(Keys.CONTROL).perform()
    until(lambda: "w = 7; p = (0.2, 5)" in (server.folder / name).read_text(encoding="utf-8"))
    run(f"{KERNEL}.restart()")
    shows("Run All Cells", ".mlbook-notice")
    run(f"{KERNEL}.shutdown()")
