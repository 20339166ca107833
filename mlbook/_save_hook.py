"""A Jupyter server extension that saves each lab as its picture.

A widget dies with its kernel, and JupyterLab shows a saved reference to one as "model not found".
Our outputs carry a still version beside that reference, so saving drops the reference.
"""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
STILL_MARK = "mlbook"


def drop_widget_views(notebook: dict[str, Any]) -> None:
    """Leave only the still version of mlbook's outputs. Other widgets are not touched."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            if STILL_MARK in output.get("metadata", {}):
                output["data"].pop(WIDGET_VIEW, None)


def _before_save(model: dict[str, Any], **_: object) -> None:
    if model.get("type") == "notebook" and model.get("content"):
        drop_widget_views(model["content"])


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_before_save)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
