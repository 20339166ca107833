"""From a path or an open file to text, with files that are not CSV told apart."""

import re
import unicodedata
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from mlbook._wording import listed

Source = str | PathLike[str] | BinaryIO

MOST_BYTES = 150_000_000
SAVE_AS = "Open it in a spreadsheet, choose Save As, then CSV UTF-8, and use that file."
_OTHER_FORMATS = {
    (b"PK\x03\x04",): "a workbook (.xlsx, .ods or .numbers) or a zip archive",
    (b"\xd0\xcf\x11\xe0",): "an Excel workbook (.xls)",
    (b"<?xml", b"<!doctype", b"<!DOCTYPE", b"<html"): "a web page or an XML workbook",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"): "JSON",
}


def read_text(path: Source, encoding: str | None) -> tuple[str, list[str]]:
    """The whole file, with "\\n" for line ends and one spelling for each accent, and any notes."""
    from bs4 import UnicodeDammit

    data = _bytes(path)
    for starts, kind in _OTHER_FORMATS.items():
        if data.startswith(starts):
            raise ValueError(f"The file is {kind}, not CSV. {SAVE_AS}")
    if not data:
        raise ValueError("The file is empty. Save or export it again.")
    if encoding is None:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
        text = decoded.unicode_markup or ""
        notes = _notes_on_encoding(text, str(decoded.original_encoding))
    else:
        try:
            text, notes = data.decode(encoding).removeprefix("\ufeff"), []
        except (LookupError, TypeError, UnicodeError) as error:
            raise ValueError(
                f"encoding is {encoding!r}, which cannot read this file ({error}). Name another, "
                "such as 'cp1251', or leave the argument out."
            ) from None
    if "\0" in text:
        raise ValueError(f"The file holds zero bytes, so it is not plain CSV text. {SAVE_AS}")
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n"), notes


def _notes_on_encoding(text: str, encoding: str) -> list[str]:
    if encoding.startswith("utf"):
        return []
    words = re.findall(r"[^\0-@]{1,40}", text[:1_000_000])
    examples = list(islice((word for word in dict.fromkeys(words) if not word.isascii()), 4))
    return [
        f"The file is not Unicode (UTF-8), so it was read as {encoding}, which gives "
        f"{listed(examples) or 'the accents'}. If letters are wrong, one word may count as two "
        "categories: pass encoding=, such as 'cp1251' or 'mac_roman', or correct the file."
    ]


def _bytes(path: Source) -> bytes:
    if isinstance(path, str | PathLike):
        try:
            with Path(path).expanduser().open("rb") as file:
                refuse_large_file(Path(file.name).stat().st_size)
                return _bytes(file)
        except OSError as error:
            raise ValueError(
                f"path is {str(path)!r}, which cannot be read: {error.strerror}. Give the path of "
                f"a CSV file on this computer, in full or starting from {Path.cwd()}."
            ) from None
    data = path.read(MOST_BYTES + 1) if hasattr(path, "read") else None
    if not isinstance(data, bytes):
        raise ValueError(
            f"path is a {type(path).__name__}, but it must be a path or a file opened with 'rb'."
        )
    refuse_large_file(len(data))
    return data


def refuse_large_file(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"The file passes the limit of {MOST_BYTES // 10**6} MB. Save a sample of its rows."
        )
