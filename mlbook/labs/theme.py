"""The book's look. A thing keeps its style in every chapter: `ax.plot(x, f, **theme.FIT)`.

The colours are Okabe and Ito's colour-blind safe set, and a dash or a marker repeats what each
colour says.
"""

from typing import Any

from cycler import cycler
from matplotlib.colors import LinearSegmentedColormap

__all__ = [
    "AMOUNT",
    "BLUE",
    "BOUNDARY",
    "CLASS_COLOURS",
    "FIT",
    "GREEN",
    "GREY",
    "GUIDE",
    "INK",
    "LOSS",
    "MARK",
    "NEGATIVE",
    "ORANGE",
    "POSITIVE",
    "PURPLE",
    "RIVAL",
    "SIGNED",
    "SKY",
    "TEST",
    "THIRD",
    "TRAIN",
    "TRUTH",
    "VALIDATION",
    "VERMILION",
]

_Style = dict[str, Any]

BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"
VERMILION, PURPLE, SKY = "#d55e00", "#cc79a7", "#56b4e9"
GREY, INK = "#8a8f98", "#22262b"

NEGATIVE, POSITIVE = BLUE, ORANGE
CLASS_COLOURS = (NEGATIVE, POSITIVE, GREEN, PURPLE, VERMILION, SKY, GREY, INK)
SIGNED = LinearSegmentedColormap.from_list("signed", [NEGATIVE, "white", POSITIVE], N=255)
AMOUNT = LinearSegmentedColormap.from_list("amount", ["white", BLUE])


def _line(colour: str, dash: Any = "-", width: float = 2.2) -> _Style:
    return {"color": colour, "linestyle": dash, "linewidth": width}


FIT = _line(BLUE)
RIVAL = _line(VERMILION, "--")
THIRD = _line(GREEN, "-.")
TRUTH = _line(INK, ":", 1.8)
GUIDE = _line(GREY, width=1)
BOUNDARY = _line(INK, width=1.8)
MARK: _Style = {
    "color": INK,
    "linestyle": "none",
    "marker": "o",
    "markersize": 9,
    "markeredgecolor": "white",
    "zorder": 4,
}

TRAIN = _line(BLUE)
VALIDATION = _line(GREEN, "-.")
TEST = _line(VERMILION, "--")

LOSS = {
    "squared": _line(VERMILION, "--"),
    "absolute": _line(GREEN, "-."),
    "huber": _line(BLUE),
    "quantile": _line(PURPLE),
    "zero-one": _line(INK, width=1.8),
    "logistic": _line(PURPLE),
    "exponential": _line(VERMILION, "--"),
    "hinge": _line(GREEN, "-."),
}

_RC: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.facecolor": "none",
    "axes.grid": False,
    "axes.labelcolor": INK,
    "axes.labelpad": 3,
    "axes.prop_cycle": cycler(color=[BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlecolor": INK,
    "axes.titlesize": 10.5,
    "axes.titley": 1.0,
    "figure.facecolor": "white",
    "font.family": "DejaVu Sans",
    "font.size": 10.5,
    "legend.borderaxespad": 0.3,
    "legend.edgecolor": "none",
    "legend.facecolor": "white",
    "legend.fontsize": 9.5,
    "legend.framealpha": 0.85,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "legend.loc": "upper right",
    "lines.linewidth": 2.2,
    "text.color": INK,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "xtick.labelsize": 9.5,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
    "ytick.labelsize": 9.5,
}
