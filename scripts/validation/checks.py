"""What is run, what is compared, and what counts as a miss."""

from __future__ import annotations

import csv
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, NamedTuple

ALLOWED_SIGMA = 4


class Value(NamedTuple):
    mean: float
    error: float | None = None

    def times(self, factor: float, plus: float = 0) -> Value:
        error = None if self.error is None else self.error * abs(factor)
        return Value(self.mean * factor + plus, error)


@dataclass
class Row:
    """Ours beside theirs. `rule` is one of:

    errors      within four combined standard errors, and our error no larger than theirs
    agreement   within four combined standard errors
    relative    within `tolerance` times the value
    absolute    within `tolerance` of the value
    report      shown, not judged
    """

    state: str
    quantity: str
    ours: Value
    theirs: Value | None
    rule: str = "errors"
    tolerance: float = 0.005

    def __post_init__(self) -> None:
        if self.rule == "errors" and self.theirs and self.theirs.error is None:
            self.rule = "relative"

    def sigmas(self) -> float:
        if not self.theirs or not self.theirs.error or self.ours.error is None:
            return math.nan
        return (self.ours.mean - self.theirs.mean) / math.hypot(self.ours.error, self.theirs.error)

    def percent(self) -> float:
        return 100 * (self.ours.mean / self.theirs.mean - 1) if self.theirs else math.nan

    def shortfall(self) -> float:
        """How many times longer the run must be for our error to come down to theirs."""
        if self.rule != "errors" or not self.theirs or not self.theirs.error:
            return 0
        return math.inf if self.ours.error is None else (self.ours.error / self.theirs.error) ** 2

    def verdict(self) -> str:
        if not math.isfinite(self.ours.mean):
            return "MISS: no value"
        if self.rule == "report":
            return "-"
        if self.rule == "relative":
            return "ok" if abs(self.percent()) <= 100 * self.tolerance else "MISS"
        if self.rule == "absolute":
            gap = self.ours.mean - self.theirs.mean if self.theirs else math.nan
            return "ok" if abs(gap) <= self.tolerance else "MISS"
        if self.ours.error is None:
            return "MISS: no error"
        if not abs(self.sigmas()) <= ALLOWED_SIGMA:
            return "MISS"
        return "MISS: our error is larger" if self.shortfall() > 1 else "ok"


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def cell(row: dict[str, str], key: str, error_key: str | None = None) -> Value:
    error = row.get(error_key or f"{key}_err")
    return Value(float(row[key]), float(error) if error else None)


class Output:
    """The output folder of a run, or of one state of a scan."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))

    def __getitem__(self, key: str) -> Value:
        result = self.summary()["results"].get(key)
        return Value(result["mean"], result["error"]) if result else Value(math.nan)

    def scan(self) -> list[Output]:
        """The states of a scan, in order; a plain run is its own only state."""
        if not (self.folder / "scan.csv").exists():
            return [self]
        return [Output(self.folder / row["state"]) for row in read_table(self.folder / "scan.csv")]

    def states(self) -> dict[tuple[float, float], Output]:
        """The same, by temperature and density."""
        states = {}
        for state in self.scan():
            summary = state.summary()
            density = summary["molecules"] / math.prod(summary["box"])
            states[summary["temperature"], round(density, 9)] = state
        return states

    def at(self, temperature: float) -> Output:
        return {t: state for (t, _), state in self.states().items()}[temperature]


@dataclass
class Run:
    """`settings` are deck keys as --set takes them, over the deck in `base` if there is one.
    `after` names an earlier run of the same case, whose last configuration is the start."""

    name: str
    replicas: int
    equilibration: int
    production: int
    settings: dict[str, object] = field(default_factory=dict)
    base: Path | None = None
    after: str | None = None


@dataclass
class Case:
    """`rows` takes the Output of each run, in order."""

    runs: list[Run]
    rows: Callable[..., list[Row]]
