"""Read typed arithmetic. Only numbers, operators and a few names ever reach the evaluator."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

LONGEST = 200

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "tanh": math.tanh,
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # on floats a huge power overflows at once
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SYMBOLS = str.maketrans(
    dict(zip("−–×·⋅÷⁄[]{}", "--***//()()", strict=True)) | {"√": " sqrt ", "π": " pi "}
)
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+(?:[.,][0-9]+|\.)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)
    | (?P<name>log(?:2|10)(?=\s*\(|\s+[0-9])|[a-z]+)
    | \*\* | \S""",
    re.X,
)
_EQUALS = re.compile("(?<![=<>!])[=≈](?!=)")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_EXAMPLES = "Type a number or a calculation, such as 0.75, 3/4, sqrt(2)/2 or ln 2."
_INCOMPLETE = f"Something is missing, perhaps a bracket. {_EXAMPLES}"


class Unreadable(ValueError):
    """Its message is for the student, and quotes nothing typed but letters and digits."""


@dataclass(frozen=True)
class Reading:
    value: float
    shown: str


def read_numbers(text: str, count: int) -> list[Reading]:
    """One number, or `count` of them with semicolons, commas or spaces between."""
    # Spelling out a sign such as ½ lengthens the text.
    if len(text) > LONGEST or len(_plain(text)) > LONGEST:
        raise Unreadable(f"That is longer than {LONGEST} characters.")
    text = _EQUALS.split(_plain(text))[-1].strip().removesuffix(".")
    if count == 1:
        return [_read(text)]
    for candidate in (text, text.removeprefix("(").removesuffix(")")):
        for separator in (";", r",\s", ",", r"\s+"):
            pieces = re.split(separator, candidate.strip())
            if len(pieces) == count and all(p.count("(") == p.count(")") for p in pieces):
                return [_read(piece) for piece in pieces]
            if len(pieces) > 1:
                break
    raise Unreadable(f"Type {count} numbers, with semicolons between them.")


def _plain(text: str) -> str:
    """Spell powers, fractions and signs as a keyboard does."""
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    text = re.sub("([0-9]+) ?([¼-¾⅐-⅞])", r"(\1+\2)", text)
    text = re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", text)
    return unicodedata.normalize("NFKC", text).lower().translate(_SYMBOLS)


@lru_cache(maxsize=4096)
def _read(text: str) -> Reading:
    from simpleeval import InvalidExpression, SimpleEval

    tokens = _spelt_out([_token(found) for found in _TOKEN.finditer(text)])
    # Every number becomes a float, whose arithmetic takes the same time at any size.
    code = " ".join(f"{t}.0" if t.isdecimal() else t for t in tokens).replace("^", "**")
    try:
        value = SimpleEval(_OPERATORS, _FUNCTIONS, _CONSTANTS).eval(code)
    except ZeroDivisionError:
        raise Unreadable("That divides by zero.") from None
    except OverflowError:
        value = math.inf
    except ValueError:
        raise Unreadable("That has no real value.") from None
    except (SyntaxError, TypeError, InvalidExpression):
        raise Unreadable(_INCOMPLETE) from None
    if not math.isfinite(value):
        raise Unreadable("That number is too large.")
    expression, decimal = "".join(tokens).replace("*", "×"), f"{value + 0.0:.10g}"
    is_plain = re.fullmatch(r"-?[0-9.]+", expression)
    return Reading(value, decimal if is_plain else f"{expression} = {value + 0.0:.6g}")


def _token(found: re.Match[str]) -> str:
    token = {"**": "^", "log": "ln"}.get(found[0], found[0])
    if _THOUSANDS.fullmatch(token):
        whole, decimal = token.replace(",", ""), token.replace(",", ".")
        raise Unreadable(f"That could mean {whole} or {decimal}. Type one of those.")
    if found["number"]:
        return token.replace(",", ".")
    if found["name"] and token not in _FUNCTIONS | _CONSTANTS:
        raise Unreadable(f"“{token}” is not a number or a known function. {_EXAMPLES}")
    if not found["name"] and token not in "+-*/^()%":
        raise Unreadable(f"That has a sign which is not arithmetic. {_EXAMPLES}")
    return token


def _spelt_out(tokens: list[str]) -> list[str]:
    """Put in what people leave out: "2 ln 2" is 2 * ln(2), and "5%" is (5 / 100)."""
    spelt: list[str] = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if _is_value(before) or before in (")", "%"):
            if _is_number(before) and _is_number(token):
                raise Unreadable("That is two numbers in a row. For one and a half, type 3/2.")
            if _is_value(token) or token in _FUNCTIONS or token == "(":
                spelt.append("*")
        if before in _FUNCTIONS and _is_value(token):
            spelt += ["(", token, ")"]
        elif token == "%" and _is_number(spelt[-1] if spelt else ""):
            spelt[-1:] = ["(", before, "/", "100", ")"]
        elif token == "%" or (before in _FUNCTIONS and token != "("):
            raise Unreadable(_INCOMPLETE)
        else:
            spelt.append(token)
    if not spelt or spelt[-1] in _FUNCTIONS:
        raise Unreadable(_INCOMPLETE)
    return spelt


def _is_number(token: str) -> bool:
    return token[:1].isdecimal() or token.startswith(".")


def _is_value(token: str) -> bool:
    return _is_number(token) or token in _CONSTANTS
