"""A GSL generator gives every chain numbers of its own, or is refused."""

import pytest
from runs import command, write_deck

SHORT = ("--backend=gsl", "run.equilibration=0", "run.production=4")


@pytest.mark.parametrize(
    ("generator", "setting"),
    [
        ("uni", "run.replicas=32"),
        ("uni", "run.stream=1"),
        ("uni32", "run.replicas=32"),
        ("slatec", "run.replicas=9"),
        ("slatec", "scan.density=0.4 0.5"),
        ("zuf", "run.replicas=32000"),
        ("randu", "run.stream=32768"),
    ],
)
def test_a_repeated_chain_is_refused_by_check_and_run(pairmc, tmp_path, generator, setting):
    deck, out = write_deck(tmp_path), tmp_path / "out"
    settings = [f"--set=run.generator={generator}", f"--set={setting}"]
    checked = pairmc("check", deck, *settings, status=2).stderr
    assert f"{generator} has too few seeds" in checked and "mt19937" in checked
    assert pairmc(*command(deck, out, *SHORT, *settings), status=2).stderr == checked
    assert not out.exists()


def test_compare_refuses_a_generator_whose_chains_would_be_one(pairmc, tmp_path):
    done = pairmc("compare", write_deck(tmp_path), "--set=run.generator=uni", status=2)
    assert "uni has too few seeds" in done.stderr


def test_a_persistent_walk_is_refused(pairmc):
    settings = ["--set=run.generator=mt19937", "--set=run.walk=persistent"]
    done = pairmc("check", "inputs/quick-start.ini", *settings, status=2)
    assert "remove run.generator, or set run.walk = random" in done.stderr
