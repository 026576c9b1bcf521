"""How often one standard error covers the truth, over many runs of small open systems."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from .checks import Case, Output, Row, Run, Value
from .lennard_jones import Table, fluid

# A share of 68 % then scatters by 2.3 points.
RUNS = 400
# The truth comes from a run with this many times the replicas, and so many times the sweeps.
TRUTH_REPLICAS, TRUTH_SWEEPS = 32, 4
# A run that ends at a precision may take this many times the fixed length.
LONGEST = 8
# One Gibbs replica is slow to gather the independent stretches that a run must have to stop.
LONGEST_GIBBS = 24

DENSITIES = ("liquid_density", "vapor_density")


def share(outcomes: list[bool]) -> Value:
    """In per cent, with its binomial error."""
    percent = 100 * sum(outcomes) / len(outcomes)
    return Value(percent, math.sqrt(percent * (100 - percent) / len(outcomes)))


def covers(found: Value, truth: float) -> bool:
    return found.error is not None and abs(found.mean - truth) <= found.error


def covered_rows(state: str, keys: tuple[str, ...], truth: Output, runs: list[Output]) -> list[Row]:
    shares = {key: share([covers(run[key], truth[key].mean) for run in runs]) for key in keys}
    warned = share([bool(run.summary()["warning_names"]) for run in runs])
    return [
        *(Row(state, f"{key}: % covered", shares[key], Value(68), "absolute", 8) for key in keys),
        Row(state, "% with a warning", warned, None, "report"),
    ]


def rows(
    state: str, keys: tuple[str, ...], truth: Output, fixed: Output, precise: Output
) -> list[Row]:
    ended = share([run.summary()["ended_by"] == "precision" for run in precise.scan()])
    return [
        *covered_rows(f"{state}, fixed length", keys, truth, fixed.scan()),
        *covered_rows(f"{state}, precision", keys, truth, precise.scan()),
        Row(f"{state}, precision", "% ended by it", ended, Value(100), "absolute", 5),
    ]


def case(
    state: str,
    keys: tuple[str, ...],
    run: Run,
    temperature: float,
    precision: float,
    longest: int = LONGEST,
) -> Case:
    """Each state of a scan has a random stream of its own, and many share a launch. A scan refuses
    repeated values, so the temperatures differ, by far less than any of these runs could see."""
    temperatures = " ".join(f"{temperature + k * 1e-9:.9f}" for k in range(RUNS))
    many = {**run.settings, "scan.temperature": temperatures}
    truth = Run(
        f"{run.name}-truth",
        run.replicas * TRUTH_REPLICAS,
        run.equilibration * TRUTH_SWEEPS,
        run.production * TRUTH_SWEEPS,
        {**run.settings, "run.temperature": temperature},
    )
    fixed = replace(run, name=f"{run.name}-fixed", settings=many)
    precise = replace(
        run,
        name=f"{run.name}-precise",
        production=run.production * longest,
        settings={**many, "run.precision": precision},
    )
    return Case([truth, fixed, precise], partial(rows, state, keys))


def reservoir(_: Table) -> list[Case]:
    settings = {**fluid(0, 1.8, "tail"), "system.box": 4, "species.A.ln_activity": -2}
    return [
        case("1 replica", ("count",), Run("one", 1, 500, 8000, settings), 1.6, 0.01),
        case("4 replicas", ("count",), Run("four", 4, 500, 2000, settings), 1.6, 0.01),
    ]


def histogram(_: Table) -> list[Case]:
    settings = {**fluid(0, 1.8, "tail"), "system.box": 4, "flat_histogram.counts": "0 54"}
    del settings["species.A.count"]
    return [case("8 replicas", DENSITIES, Run("eight", 8, 500, 1000, settings), 1.1, 0.008)]


def gibbs(_: Table) -> list[Case]:
    settings = {**fluid(110, 1.8, "tail"), "system.box": 5, "gibbs.box": 8.5, "gibbs.fraction": 0.2}
    run = Run("one", 1, 1000, 15000, settings)
    return [case("1 replica", DENSITIES, run, 1, 0.03, LONGEST_GIBBS)]
