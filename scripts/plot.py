#!/usr/bin/env python3
"""Draws the figures of a pairmc output folder, as PNG files in that folder.

Usage: plot.py DIR
"""

from __future__ import annotations

import csv
import json
import math
import os
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

try:
    import numpy as np
    from matplotlib.figure import Figure
except ImportError:
    sys.exit(
        f"pairmc: error: plotting needs matplotlib, which {sys.executable} lacks; install it by "
        "`sudo apt install python3-matplotlib` or `python3 -m pip install matplotlib`"
    )

Table = dict[str, Any]  # columns by name

MOST_TRACE_POINTS = 4000
MOST_LEGEND_ENTRIES = 12
MOST_WARNINGS = 8
MOST_NAMED_STATES = 3
WARNING_COLOR = "firebrick"
SCAN_TEXTS = ("state", "status", "digest", "warnings", "undermined")
# Name, reduced unit, real unit.
QUANTITIES = {
    "length": ("", "σ", "Å"),
    "temperature": ("temperature", "ε/kB", "K"),
    "energy_per_molecule": ("energy per molecule", "ε", "K"),
    "pressure": ("pressure", "ε/σ³", "bar"),
    "set_pressure": ("set pressure", "ε/σ³", "bar"),
    "density": ("number density", "σ⁻³", "Å⁻³"),
    "surface_tension": ("surface tension", "ε/σ²", "mN/m"),
    **{f"box_{axis}": (f"box along {axis}", "σ", "Å") for axis in "xyz"},
    "count": ("molecules", "", ""),
    "energy": ("energy of the box", "ε", "K"),
    "ln_activity": ("ln z", "z in σ⁻³", "z in Å⁻³"),
    "fugacity": ("fugacity", "ε/σ³", "bar"),
    "gas_pressure": ("gas pressure", "ε/σ³", "bar"),
    "vapor_pressure": ("vapour pressure", "ε/σ³", "bar"),
    "enthalpy_of_vaporization": ("enthalpy of vaporisation", "ε", "K"),
    "liquid_density": ("liquid density", "σ⁻³", "Å⁻³"),
    "vapor_density": ("vapour density", "σ⁻³", "Å⁻³"),
    "mass_density": ("mass density", "m/σ³", "g/cm³"),
    "liquid_count": ("molecules in the liquid", "", ""),
}
# The columns of thermo.csv that are drawn, as far as a run has them.
TRACES = (
    *("count", "energy_per_molecule", "energy", "pressure", "density", "surface_tension"),
    *("liquid_density", "vapor_density", "vapor_pressure", "liquid_count"),
    *("box_x", "box_y", "box_z"),
)
SPECIES_TRACES = ("count_", "liquid_count_")  # and those that begin so, in a mixture
MOST_SPECIES_TRACES = 4
# Beyond the liquid's peak, ln P(N) is shown down to this far below the valley.
DEPTH_BELOW_VALLEY = 10
RESERVOIR_AXES = ("ln_activity", "fugacity", "gas_pressure")
CRITICAL_COLOR = "black"


class FolderError(Exception):
    """The folder is not one that pairmc wrote."""


@dataclass
class Folder:
    path: Path
    real_units: bool
    plain_cut: bool
    names: set[str]  # of species, and of the sites that the deck lists

    def unit(self, quantity: str) -> str:
        return QUANTITIES[quantity][2 if self.real_units else 1] if quantity in QUANTITIES else ""

    def label(self, quantity: str, name: str = "") -> str:
        if quantity == "pressure" and self.plain_cut and not name:
            return f"pressure ({self.unit(quantity)}),\nwithout the impulsive term"
        if not name and quantity not in QUANTITIES:
            whole, _, species = quantity.partition("count_")
            return literal(f"molecules of {species}" + ("\nin the liquid" if whole else ""))
        name = name or QUANTITIES[quantity][0]
        return f"{name} ({self.unit(quantity)})" if self.unit(quantity) else name


def open_folder(path: Path) -> Folder:
    if not path.is_dir():
        raise FolderError(
            "it is a file; name the folder that a run wrote"
            if path.exists()
            else "there is no such folder"
        )
    if not (path / "deck.ini").is_file():
        raise FolderError("it has no deck.ini, so it is not an output folder of pairmc")
    deck = (path / "deck.ini").read_text("utf-8", "replace")  # a path may hold any bytes
    lines = deck.splitlines()
    names = set(re.findall(r"^(?:\[species|site\d+ =) ([^]\s]+)", deck, re.MULTILINE))
    # The pressure of a flat histogram is thermodynamic, and so lacks no term.
    plain_cut = "truncation = cut" in lines and "[flat_histogram]" not in lines
    return Folder(path, "units = real" in lines, plain_cut, names)


def read_summary(folder: Path) -> dict[str, Any]:
    """Empty while the run goes on."""
    path = folder / "summary.json"
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as cause:
        raise FolderError(f"{path} is not as pairmc wrote it: {cause!r}") from cause


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    """Leaves out a last row that a running job has only begun."""
    with path.open(newline="", encoding="utf-8-sig") as stream:
        yield from (row for row in csv.DictReader(stream) if None not in row.values())


def read_table(path: Path, texts: tuple[str, ...] = ()) -> Table:
    """The columns in `texts` stay text. In the others, an empty field becomes NaN."""
    rows = list(read_rows(path))
    if not rows:
        raise FolderError(f"{path.name} has no rows")
    return {
        name: np.array([row[name] if name in texts else float(row[name] or "nan") for row in rows])
        for name in rows[0]
    }


def literal(text: str) -> str:
    """Between dollar signs, matplotlib would read mathematics."""
    return text.replace("$", r"\$")


def new_figure(panels: int) -> tuple[Figure, list[Any]]:
    figure = Figure(figsize=(7, 1.8 + 2.2 * panels), dpi=150, constrained_layout=True)
    axes = list(figure.subplots(panels, sharex=True, squeeze=False)[:, 0])
    for panel in axes:
        panel.grid(alpha=0.25)
    return figure, axes


def add_legend(panel: Any) -> None:
    if 0 < len(panel.get_legend_handles_labels()[1]) <= MOST_LEGEND_ENTRIES:
        for entry in panel.legend(fontsize="small").get_texts():
            entry.set_text(literal(entry.get_text().lstrip()))


def draw_band(panel: Any, x: Any, table: Table, column: str, label: str) -> None:
    """An empty bin gets no band: the worth of one count can be huge near r = 0."""
    value = table[column]
    error = np.where(value == 0, 0, table[f"{column}_error"])
    # The blank, which add_legend drops, keeps a name that begins with _ from being left out.
    (line,) = panel.plot(x, value, label=f" {label}", linewidth=1.2)
    panel.fill_between(x, value - error, value + error, color=line.get_color(), alpha=0.3, lw=0)


def columns_from(table: Table, prefix: str) -> list[tuple[str, str]]:
    """Each measured column with this prefix, and whose it is. Its error is the next column."""
    measured: list[str] = []
    for name, following in zip(table, list(table)[1:]):
        if following == f"{name}_error" and not (measured and name == f"{measured[-1]}_error"):
            measured.append(name)
    chosen = [name for name in measured if name.startswith(prefix)]
    return [(name, name[len(prefix) :].partition("~")[0]) for name in chosen]


def pair_label(folder: Folder, pair: str) -> str:
    """A dash stands between the two names, unless their own underscores leave its place open."""

    def is_name(text: str) -> bool:
        return all(part in folder.names or (part and "_" not in part) for part in text.split("."))

    splits = [(pair[:k], pair[k + 1 :]) for k, letter in enumerate(pair) if letter == "_"]
    splits = [names for names in splits if all(map(is_name, names))]
    return "–".join(splits[0]) if len(splits) == 1 else pair


def read_trace(path: Path) -> tuple[list[str], list[list[float]]]:
    """Rows of sweep, replica 0's values, and the running means of all replicas.

    A long file is thinned as it is read; the means use every row.
    """
    names: list[str] = []
    sums: list[float] = []
    points: list[list[float]] = []
    seen, stride = 0, 1
    for count, row in enumerate(read_rows(path), 1):
        if count == 1:
            names = [name for name in TRACES if name in row]
            names += [name for name in row if name.startswith(SPECIES_TRACES)][:MOST_SPECIES_TRACES]
            sums = [0.0] * len(names)
        values = [float(row[name] or "nan") for name in names]
        sums = [total + value for total, value in zip(sums, values)]
        if row["replica"] != "0":
            continue
        if seen % stride == 0:
            points.append([float(row["sweep"]), *values, *(total / count for total in sums)])
        seen += 1
        if len(points) > MOST_TRACE_POINTS:
            points, stride = points[::2], 2 * stride
    return names, points


def draw_trace(folder: Folder, path: Path) -> Figure | None:
    names, points = read_trace(path)
    if not points:
        return None
    sweep, *columns = np.array(points).T
    results = read_summary(folder.path).get("results", {})
    figure, axes = new_figure(len(names))
    marker = "." if len(sweep) < 50 else ""
    for panel, name, values, means in zip(axes, names, columns, columns[len(names) :]):
        panel.plot(sweep, values, color="C0", alpha=0.5, lw=0.6, marker=marker, label="replica 0")
        panel.plot(sweep, means, color="C3", label="running mean")
        panel.set_ylabel(folder.label(name))
        if name in results:
            title, color = describe(results[name], folder.unit(name)), "black"
            if doubts := results[name].get("warnings"):
                title, color = f"{title}\nundermined by: {', '.join(doubts)}", WARNING_COLOR
            panel.set_title(literal(title), loc="right", size="small", color=color)
    axes[0].legend(fontsize="small", loc="lower left", bbox_to_anchor=(0, 1), ncol=2, frameon=False)
    axes[-1].set_xlabel("sweep")
    return figure


def describe(result: dict[str, Any], unit: str) -> str:
    mean, error = result["mean"], result["error"]
    if not error:
        return f"mean {mean:.5g} {unit}".rstrip() + ", error unknown"
    decimals = max(0, 1 - math.floor(math.log10(error)))
    return f"mean {mean:.{decimals}f} ± {error:.{decimals}f} {unit}".rstrip()


def draw_rdf(folder: Folder, path: Path) -> Figure:
    table = read_table(path)
    figure, (panel,) = new_figure(1)
    panel.axhline(1, color="grey", linewidth=0.8)
    for column, pair in columns_from(table, "g_"):
        draw_band(panel, table["r"], table, column, pair_label(folder, pair))
    panel.set(xlabel=folder.label("length", "r"), ylabel="g(r)", xlim=(0, None), ylim=(0, None))
    add_legend(panel)
    return figure


def draw_neighbors(folder: Folder, path: Path) -> Figure:
    table = read_table(path)
    figure, (panel,) = new_figure(1)
    panel.bar(table["neighbors"], table["probability"], yerr=table["probability_error"])
    panel.xaxis.get_major_locator().set_params(integer=True)
    panel.set(xlabel="neighbours of a molecule", ylabel="probability", ylim=(0, None))
    return figure


def draw_orientation(axes: list[Any], z: Any, table: Table) -> None:
    """Leaves out bins that too few molecules visited to say anything."""
    densities = {species: table[column] for column, species in columns_from(table, "density_")}
    for panel, prefix, name, isotropic in zip(
        axes, ("cos_", "cos2_"), ("⟨cos θ⟩", "⟨cos² θ⟩"), (0, 1 / 3)
    ):
        panel.axhline(isotropic, color="grey", linewidth=0.8, label="isotropic")
        for column, species in columns_from(table, prefix):
            density: Any = densities.get(species, table["density"])
            table[column][density < 0.01 * density.max()] = np.nan
            draw_band(panel, z, table, column, species)
        panel.set_ylabel(name)
        add_legend(panel)


def draw_profile(folder: Folder, path: Path) -> Figure:
    table = read_table(path)
    axis = next(iter(table))
    z = table[axis]
    figure, axes = new_figure(3 if columns_from(table, "cos_") else 1)
    draw_band(axes[0], z, table, "density", "all molecules")
    for column, species in columns_from(table, "density_"):
        draw_band(axes[0], z, table, column, species)
    if "fit" in table:
        axes[0].plot(z, table["fit"], "k--", linewidth=1, label="fit")
    axes[0].set(ylabel=folder.label("density"), xlim=(0, z[0] + z[-1]))
    axes[0].set_ylim(0, 1.1 * table["density"].max())
    add_legend(axes[0])
    draw_orientation(axes[1:], z, table)
    axes[-1].set_xlabel(literal(folder.label("length", axis)))
    return figure


def draw_counts(folder: Folder, path: Path) -> Figure:
    table = read_table(path)
    counts = table["count"]
    for column in ("energy", "energy_error"):
        table[column] /= np.where(counts > 0, counts, np.nan)
    figure, (weights, energies) = new_figure(2)
    draw_band(weights, counts, table, "ln_probability", "")
    draw_band(energies, counts, table, "energy", "")
    results = read_summary(folder.path).get("results", {})
    ln_activity = table["ln_activity"][0]
    title = f"at ln z = {ln_activity:.6g}"
    if math.isclose(
        ln_activity, results.get("coexistence_ln_activity", {}).get("mean", math.inf), abs_tol=1e-8
    ):
        title += ", where the phases coexist"
        ln_p = table["ln_probability"]
        liquid = len(ln_p) - np.argmax(np.diff(ln_p)[::-1] > 0)  # just past the last rise
        bottom = ln_p[:liquid].min() - DEPTH_BELOW_VALLEY
        if ln_p.min() < bottom:
            weights.set_ylim(bottom, ln_p.max() + 0.05 * (ln_p.max() - bottom))
    weights.set_title(title, loc="right", size="small")
    weights.set_ylabel("ln P(N)")
    energies.set(xlabel="molecules, N", ylabel=folder.label("energy", "energy / N"))
    return figure


def draw_activities(folder: Folder, path: Path) -> Figure:
    table = read_table(path)
    names = [name for name in ("density", "pressure") if name in table]
    figure, axes = new_figure(len(names))
    coexistence = read_summary(folder.path).get("results", {}).get("coexistence_ln_activity")
    for panel, name in zip(axes, names):
        draw_band(panel, table["ln_activity"], table, name, QUANTITIES[name][0])
        panel.set_ylabel(folder.label(name))
        if coexistence:
            panel.axvline(coexistence["mean"], color="grey", ls="--", lw=0.8, label="coexistence")
    add_legend(axes[0])
    axes[-1].set_xlabel(folder.label("ln_activity"))
    return figure


def draw_flat_isotherms(folder: Folder, tables: list[tuple[float, Table]]) -> Figure:
    """The activities.csv of each temperature."""
    names = [name for name in ("density", "pressure") if name in tables[0][1]]
    figure, axes = new_figure(len(names))
    for panel, name in zip(axes, names):
        for temperature, table in tables:
            label = f"temperature {temperature:g} {folder.unit('temperature')}"
            draw_band(panel, table["ln_activity"], table, name, label)
        panel.set_ylabel(folder.label(name))
    add_legend(axes[0])
    axes[-1].set_xlabel(folder.label("ln_activity"))
    return figure


def read_scan(path: Path) -> Table:
    return read_table(path, SCAN_TEXTS)


def draw_points(panel: Any, table: Table, x: str, y: str, chosen: Any, label: str = "") -> None:
    """A point whose error is unknown is hollow, and one that a warning undermines has a ring."""
    if x not in table or y not in table:  # no state gave that result
        return
    rows = np.flatnonzero(chosen & np.isfinite(table[x]) & np.isfinite(table[y]))
    is_upright = y == "temperature" or "_fraction_" in x
    rows = rows[np.argsort(table[y if is_upright else x][rows])]
    errors = [table.get(f"{name}_error", 0 * table[name])[rows] for name in (y, x)]
    xs, ys = table[x][rows], table[y][rows]
    bars = panel.errorbar(xs, ys, *np.nan_to_num(errors), marker="o", ms=4, lw=1, label=label)
    if "undermined" in table:
        ringed = [k for k, row in enumerate(rows) if {x, y} & set(table["undermined"][row].split())]
        panel.plot(xs[ringed], ys[ringed], "o", ms=10, color=WARNING_COLOR, mfc="none", gid="rings")
    unknown = np.isnan(errors).any(axis=0)
    panel.plot(
        xs[unknown], ys[unknown], "o", ms=4, color=bars[0].get_color(), mfc="white", zorder=3
    )


def draw_open_isotherms(folder: Folder, table: Table) -> Figure:
    """Against what the scan set of the reservoir, or else against temperature."""
    axis = next((name for name in (*RESERVOIR_AXES, "pressure") if f"set_{name}" in table), "")
    x = f"set_{axis}"
    if not axis or len(set(table[x])) == 1:
        axis = x = "temperature"
    curves = table["temperature"] * (axis != "temperature")
    names = [name for name in ("density", "pressure", "energy_per_molecule") if name in table]
    figure, axes = new_figure(len(names))
    for panel, name in zip(axes, names):
        parts = columns_from(table, "density_") if name == "density" else []
        for value in sorted(set(curves)):
            where = f"temperature {value:g} {folder.unit('temperature')}" if value else ""
            for column, species in [(name, "all molecules" if parts else ""), *parts]:
                label = ", ".join(text for text in (species, where) if text)
                draw_points(panel, table, x, column, curves == value, label and f" {label}")
        panel.set_ylabel(folder.label(name))
    if axis != "ln_activity" and table[x].max() >= 100 * table[x].min() > 0:
        axes[-1].set_xscale("log")
    axes[-1].set_xlabel(folder.label(x if axis == "pressure" else axis))
    add_legend(axes[0])
    return figure


def draw_isotherms(folder: Folder, path: Path) -> Figure | None:
    """Against density, or against temperature where that is what the scan mostly varies."""
    table = read_scan(path)
    activities = [
        (temperature, read_table(own))
        for state, status, temperature in zip(table["state"], table["status"], table["temperature"])
        if status == "done" and (own := path.parent / state / "activities.csv").is_file()
    ]
    if activities:
        return draw_flat_isotherms(folder, activities)
    if "density" in table and any(name.partition("_")[0] == "count" for name in table):
        return draw_open_isotherms(folder, table)
    if "pressure" not in table or "liquid_density" in table:
        return None
    held = "pressure" if "set_pressure" in table else "density"
    temperatures, settings = table["temperature"], table[f"set_{held}"]
    # What was set is exact. In NPT the measured pressure is only a noisy check of it.
    pressure = "set_pressure" if held == "pressure" else "pressure"
    if held == "density":
        table.pop("density_error", None)
    if len(set(settings)) >= min(3, len(set(temperatures))):
        x, y, curves, curve_name = "density", pressure, temperatures, "temperature"
    else:
        x, y = "temperature", "density" if held == "pressure" else "pressure"
        curves, curve_name = settings, held
    figure, axes = new_figure(2)
    for panel, column in zip(axes, (y, "energy_per_molecule")):
        for value in sorted(set(curves)):
            label = f"{curve_name} {value:g} {folder.unit(curve_name)}"
            draw_points(panel, table, x, column, curves == value, label)
        panel.set_ylabel(folder.label(column))
    axes[-1].set_xlabel(folder.label(x))
    add_legend(axes[0])
    return figure


def new_row(panels: int) -> tuple[Figure, list[Any]]:
    figure = Figure(figsize=(3 + 3 * panels, 4), dpi=150, constrained_layout=True)
    axes = list(figure.subplots(1, panels, squeeze=False)[0])
    for panel in axes:
        panel.grid(alpha=0.25)
    return figure, axes


def draw_critical_point(panel: Any, folder: Folder, x: str, y: str) -> None:
    results = read_summary(folder.path)["results"]
    across, up = results[f"critical_{x}"], results[f"critical_{y}"]
    place = (across["mean"], up["mean"], up["error"], across["error"])
    panel.errorbar(*place, "*", ms=9, color=CRITICAL_COLOR, label="critical point, fitted")


def fitted_temperatures(summary: dict[str, Any]) -> tuple[Any, Any]:
    """Over the range of the fit, closest near the critical point; and how far below that."""
    critical = summary["results"]["critical_temperature"]["mean"]
    below = (critical - summary["fit"]["lowest_temperature"]) * np.linspace(0, 1, 100) ** 3
    return critical - below, below


def draw_fitted_curve(panel: Any, folder: Folder, summary: dict[str, Any]) -> None:
    fit, results = summary["fit"], summary["results"]
    temperatures, below = fitted_temperatures(summary)
    diameter = results["critical_density"]["mean"] + fit["diameter_slope"] * below
    for side in (-0.5, 0, 0.5):
        densities = diameter + side * fit["amplitude"] * below ** fit["exponent"]
        panel.plot(densities, temperatures, "--" if side else ":", color=CRITICAL_COLOR, lw=0.8)
    draw_critical_point(panel, folder, "density", "temperature")
    lines = [
        f"critical {name}" + describe(results[f"critical_{name}"], folder.unit(name))[len("mean") :]
        for name in ("temperature", "density")
    ]
    panel.set_title(
        "\n".join([*lines, "errors leave out the effect of the box's size"]),
        loc="right",
        size="small",
    )


def draw_mixture(folder: Folder, table: Table, species: tuple[str, str]) -> Figure:
    """The compositions of both phases, against what the scan mostly varies."""
    y, curves = "temperature", table.get("set_pressure", 0 * table["temperature"])
    if len(set(curves)) > len(set(table[y])):
        y, curves = "set_pressure", table[y]
    figure, (panel,) = new_row(1)
    for value in sorted(set(curves)):
        where = f" at {value:g}" if len(set(curves)) > 1 else ""
        for phase, name in (("liquid", "liquid"), ("vapor", "vapour")):
            column = species[0].replace("liquid", phase, 1)
            draw_points(panel, table, column, y, curves == value, name + where)
    panel.set(xlabel=literal(f"mole fraction of {species[1]}"), ylabel=folder.label(y), xlim=(0, 1))
    add_legend(panel)
    return figure


def draw_coexistence(folder: Folder, path: Path) -> Figure | None:
    table = read_scan(path)
    if "liquid_density" not in table:
        return None
    if fractions := columns_from(table, "liquid_fraction_"):
        return draw_mixture(folder, table, fractions[0])
    two_phase = np.isfinite(table["liquid_density"])
    figure, (curve, *others) = new_row(1 + ("surface_tension" in table))
    draw_points(curve, table, "vapor_density", "temperature", two_phase, "vapour")
    draw_points(curve, table, "liquid_density", "temperature", two_phase, "liquid")
    if "fit" in (summary := read_summary(folder.path)):
        draw_fitted_curve(curve, folder, summary)
    curve.set(xlabel=folder.label("density"), ylabel=folder.label("temperature"))
    if "liquid_mass_density" in table:
        mass = np.nanmean(table["liquid_mass_density"] / table["liquid_density"])
        top = curve.secondary_xaxis("top", (lambda n: n * mass, lambda m: m / mass))
        top.set_xlabel(folder.label("mass_density"))
    add_legend(curve)
    for tension in others:
        draw_points(tension, table, "temperature", "surface_tension", two_phase)
        tension.set(xlabel=folder.label("temperature"), ylabel=folder.label("surface_tension"))
    return figure


def draw_saturation(folder: Folder, path: Path) -> Figure | None:
    table = read_scan(path)
    names = [name for name in ("vapor_pressure", "enthalpy_of_vaporization") if name in table]
    if not names or "set_pressure" in table or len(set(table["temperature"])) < 2:
        return None
    figure, axes = new_row(len(names))
    for panel, name in zip(axes, names):
        draw_points(panel, table, "temperature", name, np.isfinite(table[name]))
        panel.set(xlabel=folder.label("temperature"), ylabel=folder.label(name))
    if "vapor_pressure" in table and np.nanmin(table["vapor_pressure"]) > 0:
        axes[0].set_yscale("log")
    summary = read_summary(folder.path)
    if critical := summary.get("results", {}).get("critical_pressure"):
        temperatures, _ = fitted_temperatures(summary)
        exponents = summary["fit"]["pressure_slope"] * (1 / temperatures - 1 / temperatures[0])
        pressures = critical["mean"] * np.exp(exponents)
        axes[0].plot(temperatures, pressures, "--", color=CRITICAL_COLOR, lw=0.8)
        draw_critical_point(axes[0], folder, "temperature", "pressure")
        add_legend(axes[0])
    return figure


def list_warnings(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """Names and texts. Version 0.1.0 gave no names."""
    texts = summary.get("warnings", [])
    return list(zip(summary.get("warning_names", [""] * len(texts)), texts))


def warning_line(name: str, text: str, states: str = "") -> str:
    return f"Warning{states}: {text}" + (f" [{name}]" if name else "")


def name_states(states: Sequence[str]) -> str:
    more = len(states) - MOST_NAMED_STATES
    return ", ".join(states[:MOST_NAMED_STATES]) + (f" and {more} more" if more > 0 else "")


def scan_warnings(path: Path) -> list[str]:
    """Each once, in the words of the first state that has it."""
    shared: dict[tuple[str, int], list[tuple[str, str, str]]] = {}
    for row in read_rows(path):
        summary = read_summary(path.parent / row["state"]) if row["status"] == "done" else {}
        kinds: list[str] = []
        for name, text in list_warnings(summary):
            kinds.append(name or text)
            key = (kinds[-1], kinds.count(kinds[-1]))
            shared.setdefault(key, []).append((row["state"], name, text))
    lines = []
    for cases in shared.values():
        states, names, texts = zip(*cases)
        where = name_states(states)
        where += f" (as worded for {states[0]})" if len(set(texts)) > 1 else ""
        lines.append(warning_line(names[0], texts[0], f" in {where}"))
    return lines


def add_warnings(figure: Figure, path: Path) -> None:
    """Below the panels, so that they travel with the picture. `path` is its table."""
    notes = [warning_line(*warning) for warning in list_warnings(read_summary(path.parent))]
    if path.name == "scan.csv":
        notes += scan_warnings(path)
        if missing := [row["state"] for row in read_rows(path) if row["status"] != "done"]:
            notes.insert(0, f"Failed or unfinished, and so not shown: {name_states(missing)}.")
    if len(notes) > MOST_WARNINGS:
        notes[MOST_WARNINGS:] = [f"{len(notes) - MOST_WARNINGS} more are in summary.json."]
    rings: list[Any] = figure.findobj(is_rings)
    if any(len(line.get_xdata()) for line in rings):
        notes.insert(0, "A ring marks a result that a warning undermines.")
    width = int(16 * figure.get_figwidth())
    lines = [line for note in notes for line in textwrap.wrap(note, width, subsequent_indent="   ")]
    if lines:
        figure.set_figheight(figure.get_figheight() + 0.12 * len(lines))
        text = literal("\n".join(lines))
        figure.supxlabel(text, x=0.01, ha="left", size=7, color=WARNING_COLOR)


def is_rings(artist: Any) -> bool:
    return bool(artist.get_gid() == "rings")


FIGURES = (
    ("thermo.csv", "trace.png", draw_trace),
    ("rdf.csv", "rdf.png", draw_rdf),
    ("neighbors.csv", "neighbors.png", draw_neighbors),
    ("profile.csv", "profile.png", draw_profile),
    ("counts.csv", "counts.png", draw_counts),
    ("activities.csv", "activities.png", draw_activities),
    ("scan.csv", "isotherms.png", draw_isotherms),
    ("scan.csv", "coexistence.png", draw_coexistence),
    ("scan.csv", "saturation.png", draw_saturation),
)


def reason_for_nothing(path: Path) -> str:
    if (path / "scan.csv").is_file():
        if any(row["status"] == "done" for row in read_rows(path / "scan.csv")):
            return "no state has phases that coexist; plot each state's own folder"
        return "no state is done yet"
    if (path / "summary.json").is_file():
        return "the run took no samples"
    return (
        "the run has not ended, and has written no samples; a flat histogram writes only at its end"
    )


def draw_folder(folder: Folder) -> None:
    drawn = False
    for table, picture, draw in FIGURES:
        try:
            figure = draw(folder, folder.path / table) if (folder.path / table).is_file() else None
            if figure:
                add_warnings(figure, folder.path / table)
        except (KeyError, ValueError, TypeError, csv.Error) as cause:
            raise FolderError(f"{table} is not as pairmc wrote it: {cause!r}") from cause
        if figure:
            figure.savefig(folder.path / picture)
            sys.stdout.buffer.write(os.fsencode(folder.path / picture) + b"\n")
            drawn = True
    if not drawn:
        raise FolderError(f"it holds nothing to draw, since {reason_for_nothing(folder.path)}")


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        draw_folder(open_folder(Path(arguments[0])))
    except (FolderError, OSError) as cause:
        print(f"pairmc: error: cannot plot {arguments[0]}: {cause}", file=sys.stderr)
        return 2 if isinstance(cause, FolderError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
