"""Charged molecules with Ewald sums, and some of the same runs with damped shifted force.

Lengths are sized for one GPU, from estimates of the rates and of the correlation times.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from . import water
from .checks import Case, Output, Row, Run, Value, cell
from .lennard_jones import ENERGY, INPUTS, KJ_PER_MOL_PER_K, Table

BAR_PER_ATM = 1.01325
BAR_PER_MPA = 10
KCAL_PER_MOL_PER_K = KJ_PER_MOL_PER_K / 4.184
# RASPA's 95 % interval from five blocks, in standard errors.
INTERVAL_95 = 2.776

# At most about 0.5 K in a water's energy, which none of these runs could see.
EWALD: dict[str, object] = {"potential.electrostatics": "ewald", "potential.ewald_accuracy": 1e-4}
DSF: dict[str, object] = {
    "potential.electrostatics": "dsf",
    "potential.alpha": 0.2,
    "potential.cutoff": 10,
    "potential.ewald_accuracy": "",
    "potential.ewald_n2": "",
}

# Derived from NIST's three runs at 525 K, by equal areas: kg/m3, kg/m3 and bar.
NIST_SPCE_COEXISTENCE = (Value(748.4, 0.6), Value(15.689, 0.03), Value(27.507, 0.02))
# The hottest that the table has, since insertions are rarer at each colder one.
TIP4P_TEMPERATURE = 400


def unjudged_rows(case: Case, *outputs: Output) -> list[Row]:
    return [replace(row, rule="report") for row in case.rows(*outputs)]


def with_dsf(case: Case) -> Case:
    """The references are for Ewald sums, so this other model is shown but not judged."""
    runs = [replace(run, settings={**run.settings, **DSF}) for run in case.runs]
    return Case(runs, partial(unjudged_rows, case))


def density(table: Table) -> list[Case]:
    """Many small boxes give a smaller error in the same time than a few of MoSDeF's size."""
    settings = {**EWALD, "species.water.count": 300, "observe.rdf": "no"}
    run = Run("npt", 132, 14000, 14000, settings, INPUTS / "water-ewald.ini")
    mosdef = [row for row in table if row["source"].startswith("MoSDeF")]
    return [Case([run], partial(water.density_rows, mosdef, "agreement"))]


def energy_rows(table: Table, output: Output) -> list[Row]:
    rows = []
    for row, state in zip(table, output.scan()):
        name = f"500 K, {row['rho_kg_m3']} kg/m3"
        energy = state[ENERGY].times(KCAL_PER_MOL_PER_K)
        pressure = state["pressure"].times(1 / BAR_PER_ATM)
        rows.append(Row(name, "U, kcal/mol", energy, cell(row, "U_kcal_mol")))
        rows.append(Row(name, "P, atm", pressure, cell(row, "P_atm"), "report"))
    return rows


def isobar_rows(row: dict[str, str], output: Output) -> list[Row]:
    name = f"500 K, {float(row['P_atm']):g} atm"
    return [Row(name, "density, kg/m3", output["mass_density"].times(1e3), cell(row, "rho_kg_m3"))]


def eos(table: Table) -> list[Case]:
    """A smaller box would lower the mean density near saturation by much of the tolerance."""
    bulk = {
        "system.units": "real",
        "species.water.model": "spce",
        "species.water.count": 512,
        "potential.cutoff": 10,
        "potential.truncation": "tail",
        **EWALD,
        "run.temperature": 500,
    }
    densities = [float(row["rho_kg_m3"]) / 1e3 for row in table]
    scan = {**bulk, "scan.mass_density": " ".join(map(str, densities))}
    cases = [Case([Run("nvt", 8, 3000, 5000, scan)], partial(energy_rows, table))]
    for row, start in zip(table, densities):
        pressure = float(row["P_atm"]) * BAR_PER_ATM
        settings = {**bulk, "system.mass_density": start, "run.pressure": pressure}
        # The thinnest liquid is the softest, so its volume scatters the most.
        lengths = (22, 4000, 12000) if start == min(densities) else (11, 4000, 8000)
        run = Run(f"npt-{row['rho_kg_m3']}", *lengths, settings)
        cases.append(Case([run], partial(isobar_rows, row)))
    return cases


def salt_rows(table: Table, output: Output) -> list[Row]:
    return [
        Row(
            f"NaCl in TIP4P, 300 K, {row['P_MPa']} MPa",
            "density, kg/m3",
            state["mass_density"].times(1e3),
            cell(row, "rho_kg_m3"),
        )
        for row, state in zip(table, output.scan())
    ]


def salt(table: Table) -> list[Case]:
    """Few long chains, since the ions are slow to forget their start."""
    pressures = " ".join(str(float(row["P_MPa"]) * BAR_PER_MPA) for row in table)
    settings: dict[str, object] = {
        # The estimate for ions is a crystal's, and a solution does about ten times better.
        "potential.ewald_accuracy": 5e-4,
        "scan.pressure": pressures,
        "observe.rdf": "no",
    }
    run = Run("npt", 4, 150000, 200000, settings, INPUTS / "salt-solution.ini")
    return [Case([run], partial(salt_rows, table))]


def saturation_rows(state: str, theirs: tuple[Value, ...], output: Output) -> list[Row]:
    ours = {
        "liquid density, kg/m3": output["liquid_mass_density"].times(1e3),
        "vapour density, kg/m3": output["vapor_mass_density"].times(1e3),
        "vapour pressure, bar": output["vapor_pressure"],
    }
    return [Row(state, key, ours[key], value, "agreement") for key, value in zip(ours, theirs)]


def coexistence(_: Table) -> list[Case]:
    run = Run("windows", 8, 4000, 14000, {}, INPUTS / "water-coexistence.ini")
    return [Case([run], partial(saturation_rows, "SPC/E, 525 K", NIST_SPCE_COEXISTENCE))]


def coexistence_dsf(table: Table) -> list[Case]:
    return [with_dsf(case) for case in coexistence(table)]


def tip4p(table: Table) -> list[Case]:
    """Narrow windows, so that a walker crosses its own often although few transfers succeed."""
    row = {float(row["T_K"]): row for row in table}[TIP4P_TEMPERATURE]
    theirs = (
        cell(row, "rho_liq_kg_m3", "rho_liq_err"),
        cell(row, "rho_vap_kg_m3", "rho_vap_err"),
        cell(row, "P_bar", "P_err"),
    )
    settings: dict[str, object] = {
        "species.water.model": "tip4p-2005",
        "potential.ewald_n2": 26,
        "flat_histogram.counts": "0 272",
        "flat_histogram.window": 4,
        "run.temperature": TIP4P_TEMPERATURE,
    }
    run = Run("windows", 4, 12000, 24000, settings, INPUTS / "water-coexistence.ini")
    return [Case([run], partial(saturation_rows, f"TIP4P/2005, {TIP4P_TEMPERATURE} K", theirs))]


def co2_rows(table: Table, _liquid: Output, output: Output) -> list[Row]:
    published = {row["quantity"]: row for row in table if row["system"] == "co2_gs"}

    def theirs(quantity: str, phase: str) -> Value:
        mean, interval = cell(published[quantity], phase)
        return Value(mean, interval and interval / INTERVAL_95)

    state = "CO2, 240 K"
    rows = [Row(state, "vapour count", output["vapor_count"], theirs("N", "vapour"), "agreement")]
    for key, phase in (("liquid", "liquid"), ("vapor", "vapour")):
        ours = output[f"{key}_mass_density"].times(1e3)
        energy = theirs("U_box_K", phase).times(1 / theirs("N", phase).mean)
        rows += [
            Row(state, f"{phase} density, kg/m3", ours, theirs("rho_kg_m3", phase), "agreement"),
            Row(state, f"{phase} U, K", output[f"{key}_{ENERGY}"], energy, "agreement"),
        ]
    return rows


def co2(table: Table) -> list[Case]:
    """The source's totals, but shared between the boxes about as they end up. The liquid is relaxed
    first: overlaps on a lattice drive out so many molecules that its box could get too small."""
    liquid_edge = 26.6
    liquid = {
        "system.units": "real",
        "system.box": liquid_edge,
        "species.co2.count": 284,
        "species.co2.site1": "C 0 0 0 2.745 29.933 0.6512 12",
        "species.co2.site2": "O 0 0 1.149 3.017 85.671 -0.3256 15.9994",
        "species.co2.site3": "O 0 0 -1.149 3.017 85.671 -0.3256 15.9994",
        "potential.cutoff": 12,
        "potential.truncation": "shift",
        **EWALD,
        "run.temperature": 240,
    }
    pair = {
        **liquid,
        "species.co2.count": 300,
        "gibbs.box": (2 * 30**3 - liquid_edge**3) ** (1 / 3),
        "run.transfer_sweeps": 4,
    }
    runs = [Run("liquid", 1, 2000, 8000, liquid), Run("pair", 32, 3000, 8000, pair, after="liquid")]
    return [Case(runs, partial(co2_rows, table))]


def slab(_: Table) -> list[Case]:
    settings: dict[str, object] = {"observe.profile_bins": 100}
    run = Run("slab", 2, 30000, 100000, settings, INPUTS / "water-slab-ewald.ini")
    return [Case([run], water.surface_rows)]
