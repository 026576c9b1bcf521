"""Runs in tilted cells and with volume moves along axes: their files and observables."""

import numpy as np
import pytest
from observed import MIXTURE, WATER, settings, simulate, summary, table
from runs import assert_same_files, command

CELL = [7.5, 7.2, 8, 75, 100, 115]
TILTED = MIXTURE.replace("box = 6.5 6.5 7", "cell = " + " ".join(map(str, CELL)))
EWALD = WATER.replace("dsf\nalpha = 0.25", "ewald\newald_accuracy = 1e-3")
BULK_WATER = EWALD.replace("start = slab\nslab_density = 0.033\n", "").replace(
    "box = 12.5 12.5 45", "cell = 15 15 16 80 95 110"
)
SHORT = ("run.equilibration=20", "run.production=40")
BOHR = 0.529177210903


def vectors(facts):
    (x, y, z), (xy, xz, yz) = facts["box"], facts["tilt"]
    return np.array([[x, 0, 0], [xy, y, 0], [xz, yz, z]])


def numbers(folder):
    """Without the warnings, some of which need the run's start."""
    return {key: (one["mean"], one["error"]) for key, one in summary(folder)["results"].items()}


@pytest.fixture(scope="module")
def gas(pairmc, tmp_path_factory):
    """An ideal gas in a tilted cell, with a profile across the faces that a joins."""
    text = TILTED.replace("epsilon = 1\n", "epsilon = 0\n").replace("epsilon = 0.6", "epsilon = 0")
    pairs = ("observe.profile=x", "observe.profile_bins=4", "observe.recenter=no", "observe.widom=")
    return simulate(pairmc, tmp_path_factory.mktemp("gas"), text, *pairs)[1]


def test_an_ideal_gas_is_uniform(gas):
    facts = summary(gas)
    assert facts["cell"] == pytest.approx(CELL)
    a, b, c = vectors(facts)
    volume = np.dot(a, np.cross(b, c))
    profile, rdf = table(gas / "profile.csv"), table(gas / "rdf.csv")
    width = volume / np.linalg.norm(np.cross(b, c))
    assert profile["x"] == pytest.approx((np.arange(4) + 0.5) * width / 4)
    assert profile["density"].mean() == pytest.approx(140 / volume)
    assert np.all(abs(profile["density"] - 140 / volume) < 5 * profile["density_error"])
    assert np.all(abs(rdf["g_A_B"] - 1)[10:] < 5 * rdf["g_A_B_error"][10:])


def test_ase_reads_the_cell_of_frames_and_grids(gas):
    io = pytest.importorskip("ase.io")
    for name in ("final.xyz", "trajectory.xyz"):
        atoms = io.read(gas / name)
        assert atoms.cell.cellpar() == pytest.approx(CELL)
        fractions = atoms.get_scaled_positions(wrap=False)
        assert np.all((fractions >= 0) & (fractions <= 1))
    cube = io.read(gas / "grid.cube", format="cube", read_data=True, full_output=True)
    assert cube["atoms"].cell.cellpar() == pytest.approx(CELL, rel=1e-5)
    assert cube["data"].mean() * cube["atoms"].get_volume() == pytest.approx(140, rel=1e-4)
    voxels = vectors(summary(gas)) / np.array([[3], [4], [7]])
    assert cube["origin"] == pytest.approx(voxels.sum(axis=0) / 2, abs=1e-5 * BOHR)


@pytest.mark.filterwarnings("ignore")
def test_mdanalysis_reads_a_tilted_dcd(pairmc, tmp_path):
    mda = pytest.importorskip("MDAnalysis")
    _, run = simulate(pairmc, tmp_path, TILTED, *SHORT, "output.trajectory=dcd")
    last = mda.Universe(str(run / "final.xyz"), str(run / "trajectory.dcd")).trajectory[-1]
    assert last.dimensions == pytest.approx(CELL, rel=1e-6)
    final = np.loadtxt(run / "final.xyz", skiprows=2, usecols=(1, 2, 3))
    assert last.positions == pytest.approx(final, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        (TILTED, []),
        (TILTED, ["run.pressure=1", "run.volume_axes=each", "observe.rdf_range=2.5"]),
        (EWALD, []),
        (BULK_WATER, ["run.pressure=1", "observe.rdf_range=6"]),
    ],
    ids=["tilted", "each-axis", "ewald-slab", "ewald-npt"],
)
def test_own_frames_give_the_run_s_results(pairmc, tmp_path, text, pairs):
    deck, run = simulate(pairmc, tmp_path, text, *SHORT, *pairs)
    out = tmp_path / "again"
    options = ["--backend=cpu", "--threads=1", *settings(*pairs)]
    pairmc("analyze", deck, run / "trajectory.xyz", "--out", out, *options)
    assert "energy_per_molecule" in summary(out)["results"]
    assert "coulomb_self_energy_per_molecule" not in summary(out)["results"]
    assert numbers(out) == numbers(run)
    for name in ("thermo.csv", "rdf.csv", "profile.csv") + ("grid.cube",) * (text == TILTED):
        assert (out / name).read_bytes() == (run / name).read_bytes(), name


def test_frames_at_a_fixed_volume_keep_their_angles(pairmc, gas, tmp_path):
    frame = (gas / "final.xyz").read_text()
    words = frame.split(" ")
    words[3] = "0"  # the x of b
    (tmp_path / "a.xyz").write_text(frame + " ".join(words))
    (tmp_path / "deck.ini").write_text(MIXTURE.replace("box = 6.5 6.5 7", ""))
    done = pairmc("analyze", "deck.ini", "a.xyz", cwd=tmp_path, status=2)
    assert "frame 1: the box's angles differ" in done.stderr


def test_a_tilted_run_resumes_and_starts_another(pairmc, tmp_path):
    deck = tmp_path / "deck.ini"
    deck.write_text(TILTED)
    pairs = (*SHORT, "run.pressure=1", "run.volume_axes=each", "observe.rdf_range=2.5")
    pairmc(*command(deck, tmp_path / "whole", *pairs))
    pairmc(*command(deck, tmp_path / "parts", *pairs, "run.production=20"))
    pairmc(*command(deck, tmp_path / "parts", *pairs, "--resume"))
    assert_same_files(tmp_path / "parts", tmp_path / "whole")
    start = ("system.cell=", f"system.start={tmp_path / 'whole/final.xyz'}")
    pairmc(*command(deck, tmp_path / "next", *start, "run.equilibration=0", "run.production=0"))
    assert summary(tmp_path / "next")["digest"] == summary(tmp_path / "whole")["digest"]


@pytest.mark.parametrize(("axes", "moved"), [("all", ""), ("y", "y"), ("each", "xyz")])
def test_edges_that_move_are_results(pairmc, tmp_path, axes, moved):
    pairs = ("run.pressure=1", f"run.volume_axes={axes}", "observe.rdf_range=2.5")
    _, run = simulate(pairmc, tmp_path, TILTED, *SHORT, *pairs)
    facts, thermo = summary(run), table(run / "thermo.csv")
    keys = [f"box_{axis}" for axis in moved]
    assert [key for key in facts["results"] if key.startswith("box")] == keys
    for axis, key in zip(moved, keys, strict=True):
        assert facts["results"][key]["mean"] == pytest.approx(thermo[key].mean())
        assert thermo[key][-1] == pytest.approx(facts["box"]["xyz".index(axis)])


@pytest.mark.parametrize(
    ("cell", "pairs", "normal", "warning"),
    [
        ("7 7 20 80 85 120", [], "z", None),
        ("20 7 7 70 90 90", [], "x", None),
        ("20 7 7 90 90 70", [], "x", "slab_tilt"),
        ("7 7 20 80 85 120", ["run.pressure=0.01", "run.volume_axes=z"], "z", None),
        ("7 7 20 80 85 120", ["run.pressure=0.01", "run.volume_axes=x"], "z", "slab_pressure"),
    ],
)
def test_surface_tension_needs_a_fixed_upright_face(pairmc, tmp_path, cell, pairs, normal, warning):
    slab = (f"system.cell={cell}", "system.start=slab", "system.slab_density=0.8")
    others = ("potential.truncation=shift", "run.temperature=0.6", "observe.rdf=no")
    pairs = (*SHORT, *slab, *others, "observe.rdf_bins=", f"observe.profile={normal}", *pairs)
    deck, run = simulate(pairmc, tmp_path, TILTED, *pairs, "species.A.count=260")
    facts = summary(run)
    assert ("surface_tension" in facts["results"]) == (warning is None)
    if warning:
        assert warning in facts["warning_names"]
        assert warning in pairmc("check", deck, *settings(*pairs)).stderr
        return
    thermo, axis = table(run / "thermo.csv"), "xyz".index(normal)
    area = np.linalg.norm(np.cross(*np.delete(vectors(facts), axis, axis=0)))
    volume = thermo["volume"] if "volume" in thermo.dtype.names else np.prod(facts["box"])
    excess = 1.5 * (thermo[f"pressure_{normal * 2}"] - thermo["pressure"])
    assert thermo["surface_tension"] == pytest.approx(excess * volume / area / 2, abs=1e-5)


def test_a_shell_of_a_crystal_at_half_the_width_leaves_no_drift(pairmc, tmp_path):
    """Rock salt in 27 primitive cells, whose automatic Coulomb cutoff ends on such a shell."""
    cell = 3 * 2.82 * (1 - np.eye(3))
    lines = ["54", f'Lattice="{" ".join(map(str, cell.flat))}" Properties=species:S:1:pos:R:3']
    for name, shift in (("Na", 0), ("Cl", 0.5)):
        for place in np.ndindex(3, 3, 3):
            lines.append(f"{name} " + " ".join(map(str, (np.add(place, shift) / 3) @ cell)))
    (tmp_path / "salt.xyz").write_text("\n".join(lines) + "\n")
    ion = "[species {}]\nsigma = {}\nepsilon = 50\ncharge = {}\n"
    text = (
        "[system]\nunits = real\nstart = salt.xyz\n"
        + ion.format("Na", 2.35, 1)
        + ion.format("Cl", 4.4, -1)
        + "[potential]\ncutoff = 4.5\ntruncation = cut\nelectrostatics = ewald\n"
        "[run]\ntemperature = 300\nseed = 1\n"
    )
    facts = summary(simulate(pairmc, tmp_path, text, *SHORT)[1])
    assert facts["ewald"]["cutoff"] == pytest.approx(2.82 * 3**0.5, rel=1e-4)
    assert facts["energy_drift"] == 0


def test_analyze_warns_of_a_rough_ewald_sum(pairmc, tmp_path):
    rough = ("potential.ewald_n2=2", "output.trajectory=xyz", "output.trajectory_every=10", *SHORT)
    _, out = simulate(pairmc, tmp_path, BULK_WATER, *rough)
    again = tmp_path / "again"
    pairmc("analyze", out / "deck.ini", out / "trajectory.xyz", "--out", again)
    assert summary(again)["ewald"] == pytest.approx(summary(out)["ewald"])
    assert "ewald_n2 is too small" in " ".join(summary(again)["warnings"])
