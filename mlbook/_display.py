"""Show a widget together with a still version of it, which is what a saved notebook keeps."""

from IPython.display import display
from ipywidgets import Widget

from mlbook._save_hook import STILL_MARK, WIDGET_VIEW


def display_with_still(widget: Widget, still: dict[str, str], kind: str, **facts: object) -> None:
    """`still` maps MIME types to content. Slides and the site go by `kind` and `facts`."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display({**still, WIDGET_VIEW: view}, metadata={STILL_MARK: {"kind": kind, **facts}}, raw=True)
