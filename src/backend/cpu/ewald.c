#include "backend/cpu/ewald.h"

static Wide grains_of(const Spectrum *spectrum) {
    Wide grains = {0, 0};
    for (uint32_t w = 0; w < spectrum->count; w++)
        grains = wide_add(grains, share_dot(0, spectrum->factors[w], spectrum->factors[w]));
    return grains;
}

static Wide energy_of(const Workspace *work, const Spectrum *spectrum) {
    uint32_t counts[MAX_SPECIES];
    configuration_count_species(work->configuration, counts);
    Wide energy = wide_plus(wide_grain_quanta(grains_of(spectrum)),
                            own_total(work->rules, spectrum->own, counts));
    return work->bindings.adsorbent
               ? wide_minus(energy, work->bindings.adsorbent->rules->wave_energy)
               : energy;
}

static void add_factors(void *sums, const void *terms, size_t size) {
    for (size_t w = 0; w < size / sizeof(Share); w++)
        ((Share *)sums)[w] = share_add(((Share *)sums)[w], 1, ((const Share *)terms)[w]);
}

static void fill(Workspace *work, Spectrum *spectrum, Box box, const Space *space) {
    const Rules *rules = work->rules;
    const AdsorbentRules *adsorbent =
        work->bindings.adsorbent ? work->bindings.adsorbent->rules : NULL;
    spectrum->count = work->ewald->count;
    for (uint32_t w = 0; w < spectrum->count; w++) {
        Wave wave = wave_in_box(rules, space->alpha, box, work->ewald->numbers[w]);
        for (int axis = 0; axis < 3; axis++)
            spectrum->n[axis][w] = wave.number.n[axis];
        spectrum->amplitude[w] = wave.amplitude;
    }
    for (int s = 0; s < rules->species_count; s++)
        spectrum->own[s] = own_energy(rules, &work->tables->shapes[s], space->alpha);
    Member *member = &work->member;
    const size_t size = spectrum->count * sizeof(Share);
    do {
        memset(spectrum->factors, 0, size);
        for (uint32_t i = member->rank; i < work->configuration->count; i += member->size) {
            Body body;
            workspace_body_in(work, i, space, &body);
            work->loops->add_shares(spectrum, &body, 1, spectrum->factors);
        }
    } while (!member_pool(member, spectrum->factors, size, add_factors));
    if (adsorbent)
        add_factors(spectrum->factors, ADSORBENT_ARRAY(Share, adsorbent, adsorbent->factors), size);
}

void cpu_ewald_begin(Workspace *work, const EwaldChoice *choice, Configuration *configuration) {
    CpuEwald *ewald = work->ewald;
    if (!ewald)
        return;
    ewald->choice = *choice;
    ewald->count = ewald_list_waves(choice, ewald->numbers);
    ewald->present = &ewald->spectra[0];
    ewald->stretched = &ewald->spectra[1];
    workspace_sort(work, configuration);
    fill(work, ewald->present, configuration->box, &work->space);
    ewald->rest = grain_rest(grains_of(ewald->present).low);
}

int64_t cpu_ewald_carry(const Workspace *work) {
    return work->ewald ? grain_quanta(work->ewald->rest) : 0;
}

void cpu_ewald_fill_row(const Workspace *work, const Body *from, const Body *to, Share *row) {
    const CpuEwald *ewald = work->ewald;
    if (!ewald)
        return;
    memset(row, 0, ewald->count * sizeof *row);
    work->loops->add_shares(ewald->present, to, 1, row);
    if (from)
        work->loops->add_shares(ewald->present, from, -1, row);
}

Change cpu_ewald_weigh(Workspace *work, const Share *row, bool is_there, Change pairs) {
    CpuEwald *ewald = work->ewald;
    if (!ewald)
        return pairs;
    ewald->row = row;
    ewald->cost = work->loops->cost_of_shares(ewald->present, row, is_there);
    return change_with_grains(pairs, ewald->cost);
}

Change cpu_ewald_insert(Workspace *work, const Body *body, bool is_there, Change pairs) {
    if (!work->ewald)
        return pairs;
    pairs.energy += work->ewald->present->own[body->shape - work->tables->shapes];
    cpu_ewald_fill_row(work, NULL, body, work->ewald->rows);
    return cpu_ewald_weigh(work, work->ewald->rows, is_there, pairs);
}

void cpu_ewald_accept(Workspace *work, int sign) {
    CpuEwald *ewald = work->ewald;
    if (!ewald)
        return;
    Share *restrict factors = ewald->present->factors;
    const Share *row = ewald->row;
    for (uint32_t w = 0, count = ewald->count; w < count; w++)
        factors[w] = share_add(factors[w], sign, row[w]);
    ewald->rest += sign * grain_rest(ewald->cost);
}

void cpu_ewald_tell(const Workspace *work, WaveNews *news) {
    const CpuEwald *ewald = work->ewald;
    if (!ewald)
        return;
    news->rest = ewald->rest;
    memcpy(news->factors, ewald->present->factors, ewald->count * sizeof(Share));
}

void cpu_ewald_learn(Workspace *work, const WaveNews *news) {
    CpuEwald *ewald = work->ewald;
    if (!ewald)
        return;
    ewald->rest = news->rest;
    memcpy(ewald->present->factors, news->factors, ewald->count * sizeof(Share));
}

Wide cpu_ewald_stretch(Workspace *work, Box box, const Space *space) {
    CpuEwald *ewald = work->ewald;
    if (!ewald)
        return (Wide){0, 0};
    fill(work, ewald->stretched, box, space);
    return wide_minus(energy_of(work, ewald->stretched), energy_of(work, ewald->present));
}

void cpu_ewald_accept_stretch(Workspace *work) {
    CpuEwald *ewald = work->ewald;
    if (!ewald)
        return;
    Spectrum *left = ewald->present;
    ewald->present = ewald->stretched;
    ewald->stretched = left;
    ewald->rest += grain_rest(grains_of(ewald->present).low) - grain_rest(grains_of(left).low);
}

static void add_virial(RawSample *raw, const int64_t virial[3]) {
    for (int axis = 0; axis < 3; axis++)
        raw->sums[SUM_VIRIAL + axis] = wide_add(raw->sums[SUM_VIRIAL + axis], virial[axis]);
}

void cpu_ewald_measure(const Workspace *work, RawSample *raw) {
    if (!work->ewald)
        return;
    const Spectrum *spectrum = work->ewald->present;
    raw->sums[SUM_ENERGY] = wide_plus(raw->sums[SUM_ENERGY], energy_of(work, spectrum));
    for (uint32_t w = 0; w < spectrum->count; w++) {
        int64_t virial[3] = {0};
        add_wave_virial(work->space.alpha, raw->box, work->ewald->numbers[w], spectrum->factors[w],
                        virial);
        add_virial(raw, virial);
        raw->has_too_strong_wave |= wave_is_too_strong(spectrum->factors[w]);
    }
}

void cpu_ewald_measure_molecules(const Workspace *work, RawSample *raw) {
    if (!work->ewald || !work->offsets || work->rules->has_adsorbent)
        return;
    for (uint32_t i = work->member.rank; i < work->configuration->count; i += work->member.size) {
        Body body;
        workspace_body(work, i, &body);
        int64_t virial[3] = {0};
        work->loops->add_body_virial(work->ewald->present, work->space.inverse, &body,
                                     workspace_offsets(work, i), virial);
        add_virial(raw, virial);
    }
}
