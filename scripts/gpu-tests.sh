#!/usr/bin/env bash
# Usage: scripts/gpu-tests.sh [REGEX]
# On a machine with a GPU and built programs: the tests that a GPU changes, same-files.sh, and
# compute-sanitizer's memcheck and racecheck on short runs, side by side. The last line sums them.
# REGEX chooses jobs by name. $BUILD names the build folder, and $LIMIT the seconds for each job.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(realpath "${BUILD:-build}")
limit=${LIMIT:-300} chosen=${1:-.}

# Without a GPU every case would be skipped, and pass.
"$build/pairmc" bench kernels --backend gpu --quiet >/dev/null

# Each process takes most of a gigabyte of the card, and same-files.sh runs several.
free_mib=$(nvidia-smi --id=0 --query-gpu=memory.free --format=csv,noheader,nounits)
at_once=$((free_mib / 2048 + 1))

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
names=()

# start NAME COMMAND...
start() {
    local name=$1
    shift
    [[ $name =~ $chosen ]] || return 0
    while (($(jobs -pr | wc -l) >= at_once)); do wait -n || true; done
    {
        status=0
        OMP_NUM_THREADS=2 timeout -k 5 "$limit" "$@" >"$logs/$name.log" 2>&1 || status=$?
        echo "$status" >"$logs/$name.status"
    } &
    names+=("$name")
}

# sanitize NAME COMMAND DECK [SETTING...]
sanitize() {
    local name=$1 command=$2 deck=inputs/$3.ini tool
    shift 3
    for tool in memcheck racecheck; do
        local arguments=("${@/#/--set=}")
        if [[ $command == run ]]; then
            arguments+=(--out "$logs/$tool-$name.out" --set run.equilibration=2
                --set run.production=4 --set observe.sample_every=2)
        else
            arguments+=(--per-particle "$logs/$tool-$name.csv" --neighbors "$logs/$tool-$name-2.csv")
        fi
        start "$tool-$name" compute-sanitizer --tool "$tool" --error-exitcode 99 \
            "$build/pairmc" "$command" "$deck" --backend gpu --quiet "${arguments[@]}"
    done
}

for name in $("$build/pairmc-tests" --list | grep '^gpu_'); do
    start "$name" env CK_RUN_CASE="$name" "$build/pairmc-tests"
done
start same-files env -u OMP_NUM_THREADS scripts/same-files.sh # nproc heeds that variable
# A run that a sanitizer slows may make one sweep a launch, and so take no sample during a sweep.
for tool in memcheck racecheck; do
    start "$tool-behind" env CK_FORK=no CK_RUN_CASE=gpu_chain_behind compute-sanitizer --tool "$tool" \
        --error-exitcode 99 "$build/pairmc-tests"
done
sanitize npt run quick-start run.pressure=1 observe.profile=z "observe.grid=8 8 8" observe.widom=64
sanitize hard-core run binary-mixture species.A.count=400 species.B.count=100 \
    potential.overlap_radius=0.6
sanitize replicas run quick-start run.replicas=3
sanitize lists run quick-start run.replicas=67 species.A.count=108 potential.cutoff=2.5 run.step=0.1
sanitize ordered run quick-start run.replicas=33 species.A.count=150 potential.cutoff=2.5 run.step=0.1
sanitize tempering run tempering scan.exchange_every=1
sanitize water run water-npt species.water.count=128 potential.cutoff=6 observe.widom=16
sanitize water-walk run water-bulk species.water.count=100 potential.cutoff=6 run.replicas=8
sanitize filling run grand-canonical species.A.ln_activity=1 run.replicas=2
sanitize emptying run grand-canonical species.A.count=40 species.A.ln_activity=-9 observe.rdf=yes
sanitize gas run gas-pressure system.box=40 run.gas_pressure=100
sanitize windows run flat-histogram "flat_histogram.counts=0 40" run.replicas=2
sanitize gibbs run gibbs-methane species.methane.count=400 system.box=30
sanitize gibbs-mixture run gibbs-mixture run.replicas=1
sanitize energy energy water-npt species.water.count=128 potential.cutoff=6
sanitize tilted run tilted-cell species.A.count=150 "system.cell=6.2 6.2 6.4 75 80 65" \
    potential.cutoff=2.5 run.pressure=1

# Some 130 waves, since racecheck is slow.
waves=(potential.cutoff=6 potential.ewald_n2=16 potential.ewald_accuracy=1e-3)
water=("${waves[@]}" species.water.count=100)
hot=("${water[@]}" run.pressure= run.temperature=525 system.box=16)
sanitize ewald-npt run water-ewald "${water[@]}" observe.widom=16
sanitize ewald-replicas run water-ewald "${waves[@]}" species.water.count=24 system.box=14 \
    run.replicas=67
sanitize ewald-reservoir run water-ewald "${hot[@]}" species.water.ln_activity=-6 run.replicas=2
sanitize ewald-windows run water-coexistence "${waves[@]}" system.box=16 \
    "flat_histogram.counts=0 20" run.replicas=2
sanitize ewald-gibbs run water-ewald "${hot[@]}" gibbs.box=20 gibbs.fraction=0.2 observe.rdf=no
sanitize ewald-salt run salt-solution "${waves[@]}" species.water.count=92 species.Na.count=4 \
    species.Cl.count=4
sanitize ewald-melt run binary-mixture "${waves[@]}" potential.cutoff=2.5 system.density=0.8 \
    potential.electrostatics=ewald species.{A,B}.count=54 species.A.charge=4 species.B.charge=-4
sanitize ewald-tilted run water-ewald "${water[@]}" "system.cell=15.5 15 15.5 75 80 70"
sanitize ewald-energy energy water-ewald "${water[@]}"

cage=(framework.file=tests/fixtures/frameworks/cage.cif framework.forcefield=uff potential.cutoff=6
    run.gas_pressure=30 observe.widom=16)
sanitize framework run isotherm "${cage[@]}" scan.gas_pressure= framework.block_pockets=yes \
    species.methane.count=40 framework.cells=2
sanitize framework-ewald run adsorption-co2 "${waves[@]}" "${cage[@]}" atom.O.charge= run.replicas=2 \
    species.co2.count=6
sanitize slit run slit-pore species.A.count=60 observe.widom=16

sanitize mie run quick-start potential.form=mie species.A.count=200 run.pressure=1 observe.widom=16
sanitize chains run gibbs-methane species.methane.model=butane species.methane.count=100 \
    system.box=30 run.temperature=380 run.regrow_every=2
sanitize chains-ewald run water-ewald "${waves[@]}" species.water.model=ethanol \
    species.water.count=40 system.box=18 run.regrow_every=2 observe.widom=4
sanitize chains-framework run isotherm "${cage[@]}" scan.gas_pressure= species.C3.model=propane \
    species.C3.count=10 species.{C3,methane}.mole_fraction=0.5 run.gas_pressure=1 run.regrow_every=2

wait
failed=0
for i in "${!names[@]}"; do
    status=$(<"$logs/${names[i]}.status")
    if ((status == 0)); then
        echo "ok      ${names[i]}: $(tail -n 1 "$logs/${names[i]}.log")"
    else
        echo "FAILED  ${names[i]} (status $status; 124 is the time limit):"
        tail -n 25 "$logs/${names[i]}.log" | cut -c 1-240
        failed=$((failed + 1))
    fi
done
echo "$((${#names[@]} - failed)) jobs passed, $failed failed, in $SECONDS s"
((failed == 0 && ${#names[@]} > 0))
