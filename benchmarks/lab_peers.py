"""What benchmarks/labs.py runs inside a chapter's kernel."""

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np

from mlbook.labs import Player, Points, theme
from mlbook.labs._panel import MARGINS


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
    size = lab.panels[0].figure.get_size_inches()
    corners = [panel.cell.get_points() + MARGINS / size for panel in lab.panels]

    @ipywidgets.interact(index=ipywidgets.IntSlider(start, max=len(settings) - 1))
    def draw(index):
        with plt.rc_context(theme._RC):
            figure = plt.figure(figsize=size)
            panels = [figure.add_axes(np.r_[low, high - low]) for low, high in corners]
            print(lab._drawing({name: settings[index]})(panels))
            plt.show()
