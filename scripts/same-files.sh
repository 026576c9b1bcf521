#!/usr/bin/env bash
# Usage: scripts/same-files.sh [BACKEND]
# Runs the example decks on `cpu` and on BACKEND (default: gpu), and compares their output folders
# byte for byte, timings, backend and device aside. $BUILD names the build folder.
set -euo pipefail
cd "$(dirname "$0")/.."
pairmc=${BUILD:-build}/pairmc
backend=${1:-gpu}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# same NAME DECK SWEEPS [SETTING...]
same() {
    local name=$1 deck=inputs/$2.ini sweeps=$3 side
    shift 3
    local -A backends=([serial]=cpu [tested]=$backend)
    for side in serial tested; do
        "$pairmc" run "$deck" --quiet --backend "${backends[$side]}" --out "$work/$name/$side" \
            --set "run.equilibration=$sweeps" --set "run.production=$sweeps" "${@/#/--set=}" \
            >/dev/null 2>>"$work/$name.log" || { cat "$work/$name.log" && return 1; }
    done
    diff -rq -I '"\(backend\|device\|moves_per_second\)":' "$work/$name"/{serial,tested} || return 1
    ! grep -r --include=summary.json '"energy_drift":' "$work/$name" | grep -v ': 0.0,$'
}

started=0
check() {
    while (($(jobs -pr | wc -l) >= ($(nproc) + 1) / 2)); do wait -n || true; done
    { same "$@" && touch "$work/$1.same" || echo "DIFFERENT: $1"; } &
    started=$((started + 1))
}

melt=(species.A.charge=4 species.B.charge=-4 potential.electrostatics=ewald)
small_water=(species.water.count=100 potential.cutoff=6 potential.ewald_accuracy=1e-4)

check ewald-slab water-slab-ewald 10
check ewald-npt water-ewald 40 observe.widom=32
check ewald-replicas water-ewald 3 "${small_water[@]}" run.replicas=140 observe.sample_every=1
check ewald-tilted water-ewald 30 "system.cell=26 25 27 75 80 65" run.volume_axes=each
check ewald-salt salt-solution 30
check ewald-melt binary-mixture 40 "${melt[@]}" species.A.count=256 species.B.count=256
check ewald-tempering water-ewald 30 "${small_water[@]}" "scan.temperature=300 305 310" \
    scan.tempering=yes scan.exchange_every=2
check ewald-reservoir water-ewald 40 system.box=20 species.water.count=200 run.pressure= \
    run.temperature=525 species.water.ln_activity=-7.4 run.replicas=3
check ewald-windows water-coexistence 30 "flat_histogram.counts=0 60" run.replicas=2
check ewald-gibbs water-ewald 30 species.water.count=240 system.box=21 gibbs.box=35 \
    gibbs.fraction=0.1 run.pressure= run.temperature=525 observe.rdf=no run.replicas=2
check isotherm isotherm 200 run.replicas=20 output.trajectory=xyz "observe.grid=8 8 8"
check adsorption-co2 adsorption-co2 100 observe.widom=50
check adsorption-replicas adsorption-co2 10 run.replicas=140 observe.sample_every=2
check adsorption-windows isotherm 60 scan.gas_pressure= "flat_histogram.counts=0 60" run.replicas=2
check screen henry 40 "scan.framework=inputs/*.cif tests/fixtures/frameworks/*.cif"
check charged-screen henry 30 "scan.framework=inputs/*.cif tests/fixtures/frameworks/*.cif" \
    species.xenon.model=co2 potential.electrostatics=ewald atom.Si.charge=0.8 atom.O.charge=-0.4 \
    species.xenon.fugacity=1 observe.widom=50
check slit slit-pore 200 run.replicas=3
check water-slab water-slab-2560 30
check water-bulk water-bulk 30 observe.sample_every=15
check water-npt water-npt 100
check 50000 lj-liquid 20 species.A.count=50000 run.walk=random
for count in 1 2 33; do
    check "$count" lj-liquid 200 species.A.count=$count system.box=7
done
for count in 1025 2560 4000 5999; do
    check "$count" lj-liquid 200 species.A.count=$count
done
for truncation in cut shift force-shift; do
    check "$truncation" quick-start 200 potential.truncation=$truncation
done
check every-sweep lj-liquid 200 observe.sample_every=1
check mixture binary-mixture 200
check hard-core quick-start 200 potential.overlap_radius=0.9
check slab slab-2560 200 observe.profile=z "observe.grid=8 8 16"
# Only a random walk keeps neighbour lists.
check lists lj-liquid 200 species.A.count=5999 run.walk=random
check tilted-lists lj-liquid 100 species.A.count=5000 "system.cell=20 19.4 19.4 75 80 65" run.walk=random
check half-box quick-start 200 system.box=8.6 potential.cutoff=4.3
check tilted tilted-cell 200 run.pressure=1 observe.widom=100
check large-tilted lj-liquid 100 "system.cell=18.5 18 18 75 80 65"
check random lj-liquid 200 system.start=random
check npt argon 200 run.pressure=10 observe.widom=100
check replicas quick-start 200 run.replicas=5
check scan eos-scan 20
check ladder tempering 400
check reservoirs grand-canonical 200 run.replicas=5 output.trajectory=xyz output.trajectory_every=50
check large-reservoir grand-canonical 100 system.box=18.8
check emptying grand-canonical 200 species.A.count=300 species.A.ln_activity=-8
check precise grand-canonical 3000 system.box=6 run.precision=0.005
check gas gas-pressure 200 observe.rdf=yes
check windows flat-histogram 100 run.replicas=2
check gibbs gibbs-methane 200 run.replicas=2
check emptied-gibbs gibbs-methane 200 run.temperature=70
check gibbs-mixture gibbs-mixture 200
wait

agreed=$(find "$work" -maxdepth 1 -name '*.same' | wc -l)
echo "$agreed of $started decks gave the same files on $backend and cpu"
((agreed == started))
