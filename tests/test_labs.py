"""Every lab of every chapter, at both ends and the middle of each control."""

import re

import numpy as np
import pytest
from book import CHAPTERS, lab_names, run
from lab_trials import clipped_text, sweep, trials

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(
    params=[(chapter, name) for chapter in CHAPTERS for name in lab_names(chapter)], ids="-".join
)
def lab(request):
    chapter, name = request.param
    return run(chapter)[name]


def test_every_setting_is_drawn_whole_on_the_fast_path(lab):
    first = lab.frame()
    for settings in trials(lab):
        frame = lab.frame(**settings)
        assert not re.search(r"\bnan\b|np\.float", frame.readout), (settings, frame.readout)
        assert not clipped_text(lab), settings
        assert frame.axes_reused, f"the axes moved at {settings}"
    assert lab.frame().readout == first.readout


def test_each_control_changes_the_picture(lab):
    for name in lab.controls:
        pictures = {lab.frame(**{name: setting}).pixels.tobytes() for setting in sweep(lab, name)}
        assert len(pictures) > 1, name


def test_the_fast_path_shows_what_a_full_redraw_shows(lab):
    tried = trials(lab)
    fast = [(settings, lab.frame(**settings).pixels) for settings in (tried[-1], {}, tried[1], {})]
    for settings, pixels in fast[2:]:
        assert np.array_equal(lab.render(settings, afresh=True).pixels, pixels), settings


def test_the_alt_text_is_a_description(lab):
    assert len(lab.alt.split()) >= 8
