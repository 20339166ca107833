"""A lab's widgets, worked from the kernel's side."""

import asyncio
import gc
import tracemalloc

import ipywidgets.widgets.widget
import pytest

from mlbook._save_hook import STILL_MARK, WIDGET_VIEW, drop_widget_views
from mlbook.labs import Choice, Player, Point, Slider, Toggle, lab


@pytest.fixture
def shown(monkeypatch):
    """What each lab displayed."""
    bundles = []
    monkeypatch.setattr("mlbook._display.display", lambda bundle, **_: bundles.append(bundle))
    return bundles


def show(**controls):
    @lab(alt='A <b>"line"</b>.', height=1.5, **controls)
    def example(ax, a, b):
        ax.set(xlim=(0, 10), ylim=(0, 10))
        ax.plot([0, 1], label=f"b = {b}")
        ax.legend()
        if b == "fail":
            raise ValueError("<i>no</i> fit here")
        return f"{a} {b}"

    example.show()
    return example._view


def test_an_error_shows_in_the_lab_which_recovers_at_the_next_setting():
    view = show(a=Toggle("a"), b=Choice("b", ["fine", "fail"]))
    view.inputs["b"].value = "fail"
    assert view.picture.failed
    assert view.picture.readout.startswith("ValueError: <i>no</i> fit here\nLine")
    assert view.picture.readout.endswith('raise ValueError("<i>no</i> fit here")')
    view.inputs["b"].value = "fine"
    assert (view.picture.failed, view.picture.readout) == (False, "False fine")


def test_a_kernel_replies_to_a_control_before_it_draws():
    view = show(a=Toggle("a"), b=Choice("b", ["old", "new"]))

    async def handle_message():
        view.inputs["b"].value = "new"
        at_reply = view.picture.readout
        await asyncio.sleep(0)
        return at_reply, view.picture.readout

    assert asyncio.run(handle_message()) == ("False old", "False new")


def test_the_still_version_keeps_text_as_text(shown):
    show(a=Toggle("<u>a</u>"), b=Choice("b", ["<b>x</b>"]))
    assert not any(tag in shown[0]["text/html"] for tag in ("<u>", "<b>", '"line"'))
    assert shown[0]["text/plain"] == 'A <b>"line"</b>.\nFalse <b>x</b>'


def test_a_lab_that_fails_at_its_defaults_still_appears(shown):
    view = show(a=Toggle("a"), b=Choice("b", ["fail", "fine"]))
    assert "ValueError" in shown[0]["text/plain"]
    view.inputs["b"].value = "fine"
    assert view.picture.source.startswith("data:image/jpeg;base64,/9j/")


def test_a_drag_stays_in_the_panel_and_on_its_axis_and_reset_undoes_it():
    view = show(a=Point("a", 2, 3, moves="y"), b=Slider("b", 0, 4, value=1, step=1, drag="x"))
    view._on_drag(None, {"handle": 0, "to": [9, 9]}, None)
    assert view.inputs["a"].value == pytest.approx([2, 10])
    view._on_drag(None, {"handle": 0, "by": [1, -5]}, None)
    assert view.inputs["a"].value == pytest.approx([2, 9])
    view._on_drag(None, {"handle": 1, "to": [9, 0]}, None)
    view._on_drag(None, {"handle": 1, "by": [-1, 0]}, None)
    assert view.inputs["b"].value == 3
    view.reset_button.click()
    assert view.picture.readout == "[2. 3.] 1.0"


def test_a_player_counts_only_while_playing_and_stops_at_its_last_tick():
    view = show(a=Player("a", rest=2, last=3), b=Toggle("b"))
    player, ticks = view.inputs["a"], []
    for command in ["tick", "play", "tick", "pause", "tick", "step", "play", "tick", "tick"]:
        player.press(command)
        ticks.append(int(view.picture.readout[0]))
    assert ticks == [2, 0, 1, 1, 1, 2, 2, 3, 3]
    assert not player.playing
    view.inputs["b"].value = True
    assert view.picture.readout == "2 True"
    player.press("play")
    player.press("tick")
    view.inputs["b"].value = False
    assert (view.picture.readout, player.playing) == ("0 False", True)


def test_showing_a_lab_again_closes_all_of_the_old_one():
    def widgets_alive():
        show(a=Point("a", 1, 1), b=Slider("b", 0, 1))
        return len(ipywidgets.widgets.widget._instances)

    assert widgets_alive() == widgets_alive() == widgets_alive()


def test_memory_is_flat_while_a_slider_moves():
    view = show(a=Toggle("a"), b=Slider("b", 0, 100, step=1))

    def memory_after(values):
        for value in values:
            view.inputs["b"].value = value
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    memory_after(range(10))
    tracemalloc.start()
    try:
        filled, later = memory_after(range(10, 50)), memory_after(range(50, 90))
    finally:
        tracemalloc.stop()
    # One leaked legend is 30 kB, and one leaked picture 1 MB.
    assert later - filled < 400_000


def test_saving_drops_our_widget_views_and_no_others():
    ours = {"data": {WIDGET_VIEW: {}, "text/html": "still"}, "metadata": {STILL_MARK: {}}}
    theirs = {"data": {WIDGET_VIEW: {}}, "metadata": {}}
    drop_widget_views({"cells": [{"outputs": [ours, theirs, {"text": "printed"}]}, {}]})
    assert (ours["data"], theirs["data"]) == ({"text/html": "still"}, {WIDGET_VIEW: {}})
