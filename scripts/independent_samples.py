#!/usr/bin/env python3
"""Independent samples of the energy a second, from pairmc and from OpenMM's molecular dynamics.

Both go through one estimator, and OpenMM starts from pairmc's last configuration. Needs NumPy, and
OpenMM unless --without-openmm is given. $PAIRMC_BUILD names the build folder.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.float64]

ROOT = Path(__file__).resolve().parent.parent
PAIRMC = ROOT / os.environ.get("PAIRMC_BUILD", "build") / "pairmc"
KELVIN = 0.0083144626  # in OpenMM's kJ/mol


def liquid_dynamics(openmm: Any, system: Any, pairs: Any, sites: int) -> Any:
    """In reduced units, with sigma as 1 nm and epsilon as 1 kJ/mol."""
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    pairs.setCutoffDistance(3)
    for _ in range(sites):
        system.addParticle(1)
        pairs.addParticle(0, 1, 1)
    return openmm.LangevinMiddleIntegrator(0.85 / KELVIN, 10, 0.015)


def water_dynamics(openmm: Any, system: Any, pairs: Any, sites: int) -> Any:
    """Rigid SPC/E with PME. Hydrogens of mass 4 allow steps of 4 fs."""
    pairs.setNonbondedMethod(pairs.PME)
    pairs.setCutoffDistance(1)
    for oxygen in range(0, sites, 3):
        system.addParticle(10.015)
        pairs.addParticle(-0.8476, 0.3166, 78.2 * KELVIN)
        for _ in range(2):
            system.addParticle(4)
            pairs.addParticle(0.4238, 1, 0)
        for a, b, length in ((0, 1, 0.1), (0, 2, 0.1), (1, 2, 0.163299)):
            system.addConstraint(oxygen + a, oxygen + b, length)
            pairs.addException(oxygen + a, oxygen + b, 0, 1, 0)
    return openmm.LangevinMiddleIntegrator(298, 2, 0.004)


@dataclass(frozen=True)
class Case:
    deck: str
    dynamics: Callable[[Any, Any, Any, int], Any]
    nanometres: float  # in the deck's unit of length
    steps_between: int  # samples of the dynamics
    samples: int


CASES = {
    "liquid": Case("lj-liquid.ini", liquid_dynamics, 1, 10, 5000),
    "water": Case("water-bulk.ini", water_dynamics, 0.1, 100, 4000),
}


def independent_samples(series: Series) -> tuple[float, float]:
    """With its error. The autocorrelation is summed over six of its own times (Sokal)."""
    count = len(series)
    spectrum = np.abs(np.fft.rfft(series - series.mean(), 2 * count)) ** 2
    covariance = np.fft.irfft(spectrum)[:count]
    inefficiency = 2 * np.cumsum(covariance / covariance[0]) - 1
    window = int(np.argmax(np.arange(count) >= 3 * inefficiency))
    independent = float(count / inefficiency[window])
    return independent, independent * math.sqrt(2 * (2 * window + 1) / count)


def report(name: str, series: Series, seconds: float, rate: str) -> None:
    samples, error = independent_samples(series)
    print(
        f"{name}: {samples / seconds:.4g} +- {error / seconds:.2g} independent samples a second;"
        f" {seconds:.1f} s at {rate}; mean energy {series.mean():.5g} a molecule",
        flush=True,
    )


def run_pairmc(name: str, case: Case, settings: list[str], out: Path) -> int:
    """Returns the number of molecules."""
    arguments = [f"--set={setting}" for setting in settings]
    command = [str(PAIRMC), "run", str(ROOT / "inputs" / case.deck), "--quiet", "--out", str(out)]
    subprocess.run([*command, *arguments], check=True, stdout=subprocess.DEVNULL)
    summary = json.loads((out / "summary.json").read_text())
    thermo = np.genfromtxt(out / "thermo.csv", delimiter=",", names=True)
    molecules, rate = int(summary["molecules"]), summary["moves_per_second"]
    seconds = summary["production"] * molecules / rate
    report(f"{name}, pairmc", thermo["energy_per_molecule"], seconds, f"{rate / 1e6:.3g} M moves/s")
    return molecules


def run_openmm(name: str, case: Case, start: Path, molecules: int) -> None:
    import openmm

    lines = start.read_text().splitlines()
    edge = float(lines[1].split('"')[1].split()[0]) * case.nanometres
    system, pairs = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*(edge * np.eye(3)))
    integrator = case.dynamics(openmm, system, pairs, len(lines) - 2)
    system.addForce(pairs)
    context = openmm.Context(system, integrator)
    context.setPositions(np.loadtxt(lines[2:], usecols=(1, 2, 3)) * case.nanometres)
    context.setVelocitiesToTemperature(integrator.getTemperature())

    def sample() -> float:
        integrator.step(case.steps_between)
        energy = context.getState(getEnergy=True).getPotentialEnergy()
        return float(energy.value_in_unit(openmm.unit.kilojoule_per_mole)) / molecules

    for _ in range(case.samples // 50):
        sample()
    began = time.perf_counter()
    series = np.array([sample() for _ in range(case.samples)])
    seconds = time.perf_counter() - began
    label = f"{name}, OpenMM {openmm.__version__} on {context.getPlatform().getName()}"
    report(label, series, seconds, f"{case.samples * case.steps_between / seconds:.0f} steps/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--set", action="append", default=[], help="as for pairmc run")
    parser.add_argument("--without-openmm", action="store_true")
    options = parser.parse_args()
    case = CASES[options.case]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "run.out"
        molecules = run_pairmc(options.case, case, options.set, out)
        if not options.without_openmm:
            run_openmm(options.case, case, out / "final.xyz", molecules)


if __name__ == "__main__":
    main()
