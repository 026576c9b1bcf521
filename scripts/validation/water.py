"""SPC/E water with damped shifted force."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from .checks import Case, Output, Row, Run, Value, cell, read_table
from .lennard_jones import ENERGY, INPUTS, KJ_PER_MOL_PER_K, Table

LAMMPS_RESULTS = Path(__file__).resolve().parents[1] / "lammps" / "spce_dsf.csv"
GRAMS_PER_CM3 = 18.0154 / 0.602214076  # for one molecule in a cubic angstrom


def lammps_rows(output: Output) -> list[Row]:
    theirs = {row["quantity"]: cell(row, "mean", "error") for row in read_table(LAMMPS_RESULTS)}
    state = "300 K, 270 molecules in 20.1 A"
    energies = (value.times(KJ_PER_MOL_PER_K) for value in (output[ENERGY], theirs["energy"]))
    return [
        Row(state, "U, kJ/mol", next(energies), next(energies)),
        Row(state, "P, bar", output["pressure"], theirs["pressure"]),
    ]


def lammps(_: Table) -> list[Case]:
    settings: dict[str, object] = {
        "system.units": "real",
        "system.box": 20.1,
        "species.water.model": "spce",
        "species.water.count": 270,
        "potential.cutoff": 10,
        "potential.truncation": "shift",
        "potential.electrostatics": "dsf",
        "potential.alpha": 0.2,
        "run.temperature": 300,
    }
    return [Case([Run("bulk", 22, 20000, 30000, settings)], lammps_rows)]


def density_rows(table: Table, rule: str, output: Output) -> list[Row]:
    return [
        Row(
            f"300 K, 1 atm; {row['source']}",
            "density, g/cm3",
            output["mass_density"],
            cell(row, "density_g_cm3", "density_err"),
            rule,
        )
        for row in table
        if float(row["T_K"]) == 300
    ]


def density(table: Table) -> list[Case]:
    run = Run("npt", 11, 20000, 40000, {"observe.rdf": "no"}, INPUTS / "water-npt.ini")
    return [Case([run], partial(density_rows, table, "report"))]


def surface_rows(output: Output) -> list[Row]:
    liquid = output["liquid_density"].times(GRAMS_PER_CM3)
    return [
        Row("298 K", "surface tension, mN/m", output["surface_tension"], None, "report"),
        Row("298 K", "liquid density, g/cm3", liquid, None, "report"),
    ]


def slab_rows(output: Output) -> list[Row]:
    rows = surface_rows(output)
    middle = output.summary()["box"][2] / 2
    for row in read_table(output.folder / "profile.csv"):
        height = float(row["z"]) - middle
        value: Value = cell(row, "density", "density_error").times(GRAMS_PER_CM3)
        if 0 < height < 39:
            rows.append(Row(f"{height:.2f} A from the middle", "g/cm3", value, None, "report"))
    return rows


def slab(_: Table) -> list[Case]:
    run = Run(
        "slab", 4, 30000, 70000, {"observe.profile_bins": 100}, INPUTS / "water-slab-2560.ini"
    )
    return [Case([run], slab_rows)]
