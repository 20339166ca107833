"""Reading typed answers, marking them, and finding a book's problems."""

import base64
import doctest
import math
import re
from dataclasses import FrozenInstanceError
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mlbook import problems
from mlbook.exercises import use_book
from mlbook.problems._bank import Kind
from mlbook.problems._library import Library
from mlbook.problems._parts import CARRIED, RIGHT, WRONG
from mlbook.problems._reading import Unreadable, read_numbers
from mlbook.problems.authoring import Choice, Number, Plot, Question, Random, table, terms, tex


def problem_of(*parts):
    return Kind("Title", "1.1", 1, lambda _: Question("Text", parts, "Solution")).draw("kind", 0)


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (0.75, ["3/4", "0.75", "0,75", "0,750", "75%", "75 %", ".75", "¾", "7.5e-1", "w = 3/4"]),
        (0.75, ["３/４", "3÷4", " +0.75\n", "[1+2]/4", "003/4", "3/4 = 0.75", "0.75.", "≈ 0.75"]),
        (math.sqrt(0.5), ["sqrt(2)/2", "√2/2", "1/sqrt 2", "2^-0.5", "SQRT(1/2)", "1/√2"]),
        (math.log(2), ["ln 2", "ln2", "ln(2)", "log 2", "log2", "2 ln 2 / 2", "-ln(1/2)"]),
        (8, ["2^3", "2**3", "2³", "2(1+3)", "(2)(4)", "2×4", "log2(256)", "8.", "2^{3}"]),
        (-1.5, ["−1.5", "-1½", "-3/2", "–1,5", "3/-2"]),
        (-4, ["-2^2"]),
        (512, ["2^3^2"]),
        (2, ["1/50%", "log10 100"]),
        (1 / (1 + math.exp(-2)), ["1/(1+e^-2)", "1/(1+exp(-2))", "1/(1+e⁻²)", "e^2/(1+e^2)"]),
        (2 * math.pi, ["2pi", "2π"]),
    ],
)
def test_a_number_is_read_as_people_type_it(value, spellings):
    read = {text: read_numbers(text, 1)[0].value for text in spellings}
    assert read == pytest.approx(dict.fromkeys(spellings, value))


def test_the_reading_shows_what_was_understood():
    shown = [read_numbers(text, 1)[0].shown for text in ("0,75", "2ln 2", "ln 2/3")]
    assert shown == ["0.75", "2×ln(2) = 1.38629", "ln(2)/3 = 0.231049"]


@pytest.mark.parametrize(
    "text", ["1.5; -2", "(1.5, -2)", "[1,5; -2]", "1.5 -2", "1.5,-2", "1,5, -2", "(3)/2; -(2)"]
)
def test_several_numbers_are_read_with_any_usual_separator(text):
    assert [reading.value for reading in read_numbers(text, 2)] == [1.5, -2]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1,000", "1000 or 1.000"),
        ("1 1/2", "two numbers in a row"),
        ("1/0", "divides by zero"),
        ("sqrt(-1)", "no real value"),
        ("(-8)^(1/3)", "no real value"),
        ("3999999**3999999", "too large"),
        ("9^9^9^9^9", "too large"),
        ("1e999", "too large"),
        ("nan", "not a number"),
        ("(1+2", "bracket"),
        ("7//2", "missing"),
        ("()", "missing"),
        ("sqrt", "missing"),
        ("sqrt()", "missing"),
        ("sqrt(*2)", "missing"),
        ("__import__('os')", "not arithmetic"),
        ("(1).real", "not arithmetic"),
        ("1<<99999999", "not arithmetic"),
        ("<img src=x>", "not"),
        ("1\0", "not arithmetic"),
        ("(" * 99 + "1", "bracket"),
        pytest.param("1" * 10**6, "longer than 200", id="long"),
    ],
)
def test_unreadable_input_says_why(text, reason):
    marking = problem_of(Number("", 1)).mark([text])
    assert marking.readings == (None,) and reason in marking.replies[0]


PIECES = [*"0129.,;+-*/^()% e²½√=٣", "sqrt", "ln", "log2", "pi", "1e308", "**"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(), st.integers(1, 2))
@example("-" * 199 + "1", 1)
@example("(" * 99 + "1" + ")" * 99, 1)
@example("½" * 200, 1)
@example("1^" * 99 + "1", 1)
def test_any_text_gives_finite_numbers_or_a_reason_that_is_safe_to_show(text, count):
    try:
        assert all(math.isfinite(reading.value) for reading in read_numbers(text, count))
    except Unreadable as error:
        assert not set(str(error)) & set("<>&$[]*_`\\")


@pytest.mark.parametrize(
    ("part", "right", "wrong"),
    [
        (Number("", 200), ["198.1", "202"], ["197", "-200"]),
        (Number("", Fraction(1, 6)), ["0.167", "0.17"], ["0.16", "0.2"]),
        (Number("", 0.004), ["0.00401"], ["0", "0.005"]),
        (Number("", 0), ["0.1+0.2-0.3"], ["0.001"]),
        (Number("", 1210, exact=True), ["1210"], ["1211"]),
        (Number("", (1, 1), accept=lambda v: v[0] / v[1] == 1), ["3; 3"], ["1; 2", "0; 0"]),
        (Choice("", ("+1", "0"), choices=["-1", "0", "+1"]), ["1", "+1", "0"], ["−1"]),
        (Choice("", "the mean", choices=["the mode", "the mean"]), ["b", "The mean"], ["A"]),
    ],
)
def test_what_counts_as_right(part, right, wrong):
    problem = problem_of(part)
    replies = [problem.mark([answer]).replies[0] for answer in right + wrong]
    assert replies == [RIGHT] * len(right) + [WRONG] * len(wrong)


def test_parts_earn_their_own_marks_and_an_error_is_carried_forward():
    problem = problem_of(
        Number("w", 2, marks=3, slips={"Halve it.": 4}), Number("v", 3, follow=lambda w: 6 / w)
    )
    marking = problem.mark(["4", "1.5"])
    assert (marking.score, marking.replies) == (0.25, ("Halve it.", CARRIED))
    assert problem.mark(["4", "3"]).earned == problem.mark(["", "3"]).earned == (0, 1)
    assert problem.mark(["2", "1.5"]).earned == (3, 0)
    assert problem.mark(["0", "1"]).earned == problem.mark(["what", "1"]).earned == (0, 0)
    with pytest.raises(ValueError, match="2 parts, but got 1"):
        problem.mark(["2"])


def test_a_kind_whose_slip_is_always_its_answer_is_refused():
    with pytest.raises(ValueError, match="a slip always equals the answer"):
        problem_of(Number("", 100, slips={"Close.": 101.5}))


def test_a_problem_is_frozen_and_its_seed_decides_it():
    kind = problems.kinds(1)[0]
    problem = problems.draw(kind, 7)
    assert problem == problems.draw(kind, 7) != problems.draw(kind, 2**70)
    with pytest.raises(FrozenInstanceError):
        problem.solution = ""
    with pytest.raises(TypeError, match="Sort it"):
        Random("seed").choice({"a", "b"})


def test_a_chapter_is_named_in_any_usual_way_and_a_wrong_name_is_explained():
    assert problems.kinds(1) == problems.kinds("regression") == problems.kinds("01_regression")
    with pytest.raises(ValueError, match=r"no chapter 99.*01_regression"):
        problems.kinds(99)
    with pytest.raises(ValueError, match=r"no kind 'regression.line'.*line_through_points"):
        problems.draw("regression.line", 0)
    with pytest.raises(ValueError, match="whole number"):
        problems.draw(problems.kinds(1)[0], 0.5)


def test_an_instructors_own_problems_replace_ours():
    code = "from mlbook.problems.authoring import Bank\nbank = Bank()\nbank.true('20.1', 'S', 'R')"
    use_book({"20_averages": {"problems.py": code}})
    try:
        assert problems.kinds() == ["averages.true_or_false"]
        assert problems.draw("averages.true_or_false", 0).mark(["true"]).score == 1
    finally:
        use_book({})


def test_numbers_are_printed_as_on_paper():
    values = Fraction(9, 5), Fraction(-1, 3), 2 / 3, 12345.6, -1e-17, 2.0
    assert tex(values) == r"(1.8, -\frac{1}{3}, 0.6667, 12346, 0, 2)"
    assert terms([-1, 0, -2, 1], ["x", "y", "z", ""]) == "-x - 2z + 1"
    assert table(["$x$", 1], ["y", -2]).strip() == "| $x$ | $1$ |\n| :-: | :-: |\n| y | $-2$ |"


def test_a_picture_puts_its_lines_regions_and_words_where_the_numbers_say():
    plot = Plot((0, 4), (0, 2), xlabel="a < b").line([0, 4], [0, 2]).region(lambda x, y: x > 2)
    image = plot.label(2, 1, "P & Q").markdown("Alt.")
    svg = ElementTree.fromstring(base64.b64decode(image.partition("base64,")[2][:-1]))
    left, top, width, height = (float(svg[2].get(key)) for key in ("x", "y", "width", "height"))
    line, region, label = svg[-1]
    ends, corners = (list(map(float, re.findall(r"[\d.]+", p.get("d")))) for p in (line, region))
    assert ends == [left, top + height, left + width, top]
    assert set(corners[:-2:2]) == {left + width / 2, left + width}
    assert (label.text, float(label.get("x"))) == ("P & Q", left + width / 2)
    assert "a < b" in [text.text for text in svg]


def test_the_examples_in_the_manual_work():
    page = Path(__file__).parent.parent / "docs" / "problems.md"
    code = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
    library = Library(["20_averages"], lambda *_: code)
    drawn = [library.draw(kind, 0) for kind in library.kinds()]
    assert [problem.mark(problem.answers).score for problem in drawn] == [1, 1, 0, 1]
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8") == (0, 3)
