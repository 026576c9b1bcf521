"""Results as JSON records, and those as tables for the terminal and the manual."""

from __future__ import annotations

import math
import re
from typing import Any

from .checks import Row, Value

HEADINGS = ["State", "Quantity", "pairmc", "Reference", "Difference", "Verdict"]
TWIN_HEADINGS = ["Group", "State", "Quantity", "Ewald sum", "Damped shifted force", "Difference, %"]

# Each group with an Ewald sum, and the group that has its states with damped shifted force.
TWINS = {
    "ewald-density": "water-density",
    "ewald-coexistence": "dsf-coexistence",
    "ewald-slab": "water-slab",
}


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def record(row: Row) -> dict[str, Any]:
    return {
        "state": row.state,
        "quantity": row.quantity,
        "ours": [finite(row.ours.mean), row.ours.error],
        "theirs": row.theirs,
        "difference": difference(row),
        "verdict": row.verdict(),
    }


def difference(row: Row) -> str:
    if not row.theirs or not math.isfinite(row.ours.mean):
        return ""
    if row.rule == "relative":
        return f"{row.percent():+.2f} % (of {100 * row.tolerance:g})"
    if row.rule == "absolute":
        return f"{row.ours.mean - row.theirs.mean:+.4f} (of {row.tolerance:g})"
    if row.rule == "report":
        return f"{row.ours.mean - row.theirs.mean:+.4f}"
    return "" if math.isnan(row.sigmas()) else f"{row.sigmas():+.1f} sigma"


def spell(value: Value) -> str:
    """-5.51210(46): two digits of the error, in the mean's last places."""
    if not value.error:
        return f"{value.mean:.6g}"
    decimals = max(0, 1 - math.floor(math.log10(value.error)))
    error = f"{value.error:.1f}" if decimals == 1 else f"{value.error * 10**decimals:.0f}"
    return f"{value.mean:.{decimals}f}({error})"


def cells(row: dict[str, Any]) -> list[str]:
    ours, theirs = (
        spell(Value(*value)) if value and value[0] is not None else ""
        for value in (row["ours"], row["theirs"])
    )
    return [row["state"], row["quantity"], ours, theirs, row["difference"], row["verdict"]]


def aligned(headings: list[str], body: list[list[str]]) -> list[str]:
    """Aligned, so that it serves the terminal too. Columns with nothing in them are left out."""
    columns = [column for column in zip(headings, *body) if set(column[1:]) - {"", "-"}]
    widths = [max(map(len, column)) for column in columns]
    table = list(zip(*columns))
    table[1:1] = [tuple("-" * width for width in widths)] if table else []
    return [
        "| " + " | ".join(text.ljust(width) for text, width in zip(line, widths)) + " |"
        for line in table
    ]


def markdown(group: dict[str, Any]) -> str:
    lines = aligned(HEADINGS, [cells(row) for row in group["rows"]])
    return "\n".join(lines + [f"Failed: {failure}" for failure in group["failures"]])


def own_values(group: dict[str, Any]) -> dict[tuple[str, str], Value]:
    """By state and quantity. Rows that differ only in the source, after a semicolon, count once."""
    return {
        (row["state"].split(";")[0], row["quantity"]): Value(*row["ours"])
        for row in group.get("rows", [])
        if row["ours"][0] is not None
    }


def excess(value: Value, base: Value) -> Value:
    """In per cent of `base`."""
    error = None
    if value.error is not None and base.error is not None:
        error = math.hypot(value.error, base.error * value.mean / base.mean)
    return Value(value.mean - base.mean, error).times(100 / base.mean)


def twins(results: dict[str, Any]) -> str:
    body = []
    for name, twin in TWINS.items():
        damped = own_values(results.get(twin, {}))
        for key, ewald in own_values(results.get(name, {})).items():
            if key in damped:
                values = (ewald, damped[key], excess(damped[key], ewald))
                body.append([f"`{name}`", *key, *map(spell, values)])
    return "\n".join(aligned(TWIN_HEADINGS, body))


def measured(groups: list[dict[str, Any]]) -> str:
    devices = " and ".join(sorted({group["device"] for group in groups} - {""}))
    seconds = sum(group["seconds"] for group in groups)
    return f"These runs take {seconds:.0f} s in all on {devices or 'no device'}."


def fill_page(page: str, results: dict[str, Any]) -> str:
    """Puts each group's table between the page's <!-- NAME --> and <!-- end --> lines, the devices
    and time under the name `measured`, and both kinds of electrostatics under `twins`."""
    texts = {name: markdown(group) for name, group in results.items()}
    texts["measured"] = measured(list(results.values()))
    texts["twins"] = twins(results)
    for name, text in texts.items():
        marks = re.search(rf"<!-- {re.escape(name)} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if marks:
            page = f"{page[: marks.start(1)]}{text}\n{page[marks.end(1) :]}"
    return page
