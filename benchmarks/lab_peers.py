"""What benchmarks/labs.py runs inside a chapter's kernel."""

import asyncio
import gc

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import psutil

from mlbook.labs import Player, Points, theme
from mlbook.labs._panel import MARGINS


def bare_label():
    """The floor: a slider whose only work is to change a label."""
    slider, label = ipywidgets.IntSlider(50), ipywidgets.Label("50").add_class("floor")
    slider.observe(lambda change: setattr(label, "value", str(change["new"])), "value")
    return ipywidgets.VBox([slider, label])


def with_interact(lab):
    """The same function and size under `interact`, with a slider over the first control."""
    name, control = next(iter(lab.controls.items()))
    if isinstance(control, Points):
        settings, start = [control.default + 0.01 * step for step in range(20)], 0
    else:
        settings = list(
            range(control.default + 9) if isinstance(control, Player) else control.values
        )
        start = settings.index(control.default)
    size = np.array([8.4, lab._canvas._height])

    @ipywidgets.interact(index=ipywidgets.IntSlider(start, max=len(settings) - 1))
    def draw(index):
        with plt.rc_context(theme._RC):
            figure = plt.figure(figsize=size)
            corners = [cell.get_points() + MARGINS / size for cell in lab._canvas._cells]
            panels = [figure.add_axes([*low, *(high - low)]) for low, high in corners]
            print(lab._drawing({name: settings[index]})(panels))
            plt.show()


def megabytes():
    gc.collect()
    return round(psutil.Process().memory_info().rss / 1e6)


async def memory_over_use(lab):
    """The kernel's size after warming up, after 2,000 updates, and after showing it 50 times."""

    async def move(times):
        slider = next(iter(lab._view.inputs.values()))
        for step in range(times):
            slider.index = step % len(slider.options)
            await asyncio.sleep(0)  # the frame is drawn here
        return megabytes()

    warm, moved = await move(200), await move(2000)
    for _ in range(50):
        lab.show()
    return warm, moved, megabytes()
