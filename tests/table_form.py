"""A student's files, and their clicks in the table form."""

import numpy as np

AWKWARD = ["<b>x</b>", "cost in $ (US$)", r"$\oops$"]


def students_file(target, rows=48):
    """Semicolons and Windows accents, an id, and names that HTML and mathtext would mangle."""
    a, b, noise = np.random.default_rng(0).normal(size=(3, rows)).round(2)
    y = {
        "number": (250_000 + 40_000 * (a + noise / 3)).round(),
        "two": (a + noise / 3 > 0).astype(int),
        "several": np.array(["$1 to $2", "<i>é</i>", "_c"])[np.digitize(a, [-0.4, 0.4])],
    }[target]
    lines = [["id", *AWKWARD], *zip(range(rows), a, b, y, strict=True)]
    return "\r\n".join(";".join(map(str, line)) for line in lines).encode("cp1252")


def click(picker, do, *buffers, **message):
    picker._form._handle_custom_msg({"do": do, **message}, list(buffers))


def upload(picker, data, name="mine.csv"):
    click(picker, "upload", data, name=name, size=len(data), start=0)
