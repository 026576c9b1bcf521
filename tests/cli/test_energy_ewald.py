"""pairmc energy with `electrostatics = ewald`, and in tilted cells."""

import csv
import itertools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

BACKENDS = ["cpu", "gsl"]
COULOMB_CONSTANT = 167100.956632  # K A

WATER = (
    "[system]\nunits = real\n[species water]\nmodel = spce\n"
    "[potential]\ncutoff = 10\ntruncation = tail\nelectrostatics = ewald\n"
)
SMALL_WATER = (
    "[system]\nunits = real\ncell = 16 17 18 80 105 70\nstart = random\n"
    "[species water]\nmodel = spce\ncount = 30\n"
    "[potential]\ncutoff = 6\ntruncation = tail\nelectrostatics = ewald\n"
    "[run]\nseed = 4\ntemperature = 400\nequilibration = 10\nproduction = 10\n"
)
IONS = (
    "[system]\nunits = real\n"
    "[species Na]\nsigma = 1\nepsilon = 0\ncharge = 1\n"
    "[species Cl]\nsigma = 1\nepsilon = 0\ncharge = -1\n"
    "[potential]\ncutoff = 5\ntruncation = cut\nelectrostatics = ewald\n"
)

# For each lattice: its primitive cell and the place of the second ion, in units of the cubic cell's
# edge, and its Madelung constant for the nearest distance (OEIS A085469, A181152 and A182566).
FCC = [[0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]]
LATTICES = {
    "rock salt": (FCC, [0.5, 0, 0], 1.747564594633),
    "caesium chloride": (np.eye(3), [0.5, 0.5, 0.5], 1.762674773071),
    "zinc blende": (FCC, [0.25, 0.25, 0.25], 1.638055053389),
}

Energy = Callable[..., dict[str, Any]]


@pytest.fixture
def energy(pairmc: Any, tmp_path: Path) -> Energy:
    def run(deck: str, *words: object, backend: str = "cpu") -> dict[str, Any]:
        (tmp_path / "deck.ini").write_text(deck)
        done = pairmc("energy", "deck.ini", *words, "--json", "--backend", backend, cwd=tmp_path)
        return dict(json.loads(done.stdout))

    return run


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in path.read_text().splitlines() if line[0] != "#"))


def write_frame(path: Path, cell: Any, names: list[str], points: Any) -> Path:
    lattice = " ".join(map(repr, np.ravel(cell).tolist()))
    rows = [f"{name} {x!r} {y!r} {z!r}\n" for name, (x, y, z) in zip(names, points.tolist())]
    path.write_text(f'{len(names)}\nLattice="{lattice}"\n' + "".join(rows))
    return path


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ["triclinic1", "monoclinic2", "triclinic3", "monoclinic4"])
def test_nist_water_in_tilted_cells(
    energy: Energy, reference: Path, name: str, backend: str
) -> None:
    path = reference / "nist-spce-tilted" / f"{name}.xyz"
    rows = table(path.with_name("energies.csv"))
    want = {row["term"]: float(row["recomputed"]) for row in rows if row["file"] == path.name}
    nist = energy(WATER + "alpha = 0.285\n", path, backend=backend)
    got = {
        "disp": nist["pair_energy"],
        "lrc": nist["tail_energy"],
        "real": nist["ewald"]["real"],
        "self": nist["ewald"]["self"],
        "intra": nist["ewald"]["intramolecular"],
        "total_converged": energy(WATER + "ewald_accuracy = 1e-7\n", path, backend=backend)[
            "total_energy"
        ],
    }
    assert got == pytest.approx({term: want[term] for term in got}, rel=1e-6)
    beside_dsf = energy(WATER.replace("ewald", "dsf\nalpha = 0.2"), path, backend=backend)["ewald"]
    assert beside_dsf["total_energy"] == pytest.approx(want["total_converged"], rel=1e-6)


@pytest.mark.parametrize("backend", BACKENDS)
def test_nist_atoms_in_a_tilted_cell(energy: Energy, reference: Path, backend: str) -> None:
    path = reference / "more/nist-lj/config_triclinic3.xyz"
    rows = [row for row in table(path.with_name("energies.csv")) if row["file"] == path.name]
    assert len(rows) == 4
    for row in rows:
        truncation = {"cut": "tail", "lfs": "force-shift", "shift": "shift"}[row["scheme"]]
        deck = "[species Ar]\nsigma = 1\nepsilon = 1\n[potential]\n"
        deck += f"cutoff = {row['rcut']}\ntruncation = {truncation}\n"
        line = energy(deck, path, backend=backend)
        got = [line[key] for key in ("pair_energy", "virial", "tail_energy")]
        want = [float(row[f"{key}_recomputed"]) for key in ("U", "W", "Ulrc")]
        assert got == pytest.approx(want, rel=1e-9)
        assert line["pairs_in_cutoff"] == int(row["n_pairs"])


@pytest.mark.parametrize("accuracy", [1e-3, 1e-4, 1e-5, 1e-6])
@pytest.mark.parametrize("lattice", LATTICES)
def test_madelung_constants_to_the_accuracy_asked(
    energy: Energy, tmp_path: Path, lattice: str, accuracy: float
) -> None:
    primitive, second, madelung = LATTICES[lattice]
    edge, copies = 2.82 / np.linalg.norm(second), (4, 5, 4)
    cell = edge * np.array(primitive)
    corners = np.array(list(itertools.product(*map(range, copies)))) @ cell + 0.37
    names = ["Na"] * len(corners) + ["Cl"] * len(corners)
    points = np.vstack([corners, corners + edge * np.array(second)])
    path = write_frame(tmp_path / "crystal.xyz", np.diag(copies) @ cell, names, points)
    line = energy(IONS + f"ewald_accuracy = {accuracy}\n", path)
    want = -madelung * len(corners) * COULOMB_CONSTANT / 2.82
    assert line["coulomb_energy"] == pytest.approx(want, rel=accuracy)
    assert line["ewald"]["converged"]


def test_every_output_holds_the_whole_sum(energy: Energy, tmp_path: Path) -> None:
    (tmp_path / "t.csv").write_text("index,x,y,z,qw,qx,qy,qz\n3,1,2,3,1,2,0,1\n")
    flags = ["--per-particle", "p.csv", "--target", 3, "--trials", "t.csv"]
    slow = energy(SMALL_WATER, *flags, backend="gsl")
    line = energy(SMALL_WATER, *flags)
    terms = [line["ewald"][key] for key in ("real", "fourier", "self", "intramolecular")]
    assert line["coulomb_energy"] == pytest.approx(sum(terms), rel=1e-11)
    assert line["total_energy"] == line["ewald"]["total_energy"]
    assert line["coulomb_self_energy"] == 0 and "dsf_error" not in line["ewald"]
    assert sum(line["axis_virial"]) == pytest.approx(line["molecular_virial"], rel=1e-11)
    shares = sum(float(row["energy"]) for row in table(tmp_path / "p.csv"))
    assert shares == pytest.approx(line["pair_energy"] + line["coulomb_energy"], rel=1e-9)
    assert len(line["target"]["pairs"]) == 29
    assert line["target"]["energy"] == pytest.approx(slow["target"]["energy"], rel=1e-9)
    assert line["trials"] == [pytest.approx(slow["trials"][0], rel=1e-9)]


def test_the_flags_overrule_the_deck(energy: Energy, pairmc: Any, tmp_path: Path) -> None:
    deck = SMALL_WATER.replace("= ewald\n", "= ewald\newald_accuracy = 1e-7\n")
    own = energy(deck)
    for flag, value in (("alpha", 0.75), ("cutoff", 5), ("n2", 200)):
        line = energy(deck, f"--ewald-{flag}", value)
        assert line["ewald"][flag] == value != own["ewald"][flag]
        assert line["pair_energy"] == pytest.approx(own["pair_energy"], rel=1e-13)
        assert line["coulomb_energy"] == pytest.approx(own["coulomb_energy"], rel=1e-6)

    def complaint(*flags: object, status: int) -> str:
        return str(pairmc("energy", "deck.ini", *flags, cwd=tmp_path, status=status).stderr)

    assert "ewald_accuracy" in complaint("--ewald-n2", 4, status=0)
    assert "wave vectors" in complaint("--ewald-n2", "1e30", status=2)
    assert "shortest width" in complaint("--ewald-cutoff", 7.9, status=2)
    assert "electrostatics = ewald" in complaint("--no-ewald", status=2)


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_last_frame_of_a_run_has_its_last_energy(
    energy: Energy, pairmc: Any, tmp_path: Path, backend: str
) -> None:
    """The sum is so rough that other waves than the run's would show."""
    deck = SMALL_WATER.replace("= ewald\n", "= ewald\newald_accuracy = 1e-3\n")
    deck += "pressure = 1\nvolume_axes = each\n[observe]\nsample_every = 1\n"
    start = energy(deck)
    pairmc("run", "deck.ini", "--out", "out", "--backend", backend, cwd=tmp_path)
    line = energy(deck, "out/final.xyz")
    assert line["box"] != pytest.approx(start["box"], rel=1e-3)
    assert line["ewald"]["wave_vectors"] == start["ewald"]["wave_vectors"]
    last = float(table(tmp_path / "out/thermo.csv")[-1]["energy_per_molecule"])
    assert line["total_energy"] / 30 == pytest.approx(last, abs=400 * 1e-4)


@pytest.mark.parametrize("cell", [np.diag([14, 14, 60]), [[30, 0, 0], [30, 30, 0], [0, 0, 30]]])
def test_a_frame_unlike_the_decks_box_gets_its_own_waves(
    energy: Energy, tmp_path: Path, cell: Any
) -> None:
    points = np.random.default_rng(1).uniform(0, 14, (20, 3))
    path = write_frame(tmp_path / "ions.xyz", cell, ["Na", "Cl"] * 10, points)
    boxed = IONS.replace("real\n", "real\nbox = 14\n").replace("sigma", "count = 10\nsigma")
    assert energy(boxed, path) == energy(IONS, path)
