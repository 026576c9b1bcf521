#include "backend/exact.h"

void rules_of_setup(Rules *rules, Tables *tables, const EngineSetup *setup) {
    rules_create(rules, tables, setup->model, setup->counts, &setup->observe);
    rules->volume_moves = setup->volume_moves;
    rules->volume_axes = setup->volume_axes;
    rules->shortest_width = setup->shortest_width;
    if (setup->transfers.sweeps)
        rules_allow_transfers(rules, tables, setup->model, setup->transfers);
}

uint32_t setup_capacity(const EngineSetup *setup) {
    uint32_t count = composition_total(setup->counts);
    if (!setup->transfers.sweeps)
        return count;
    return setup->shape.capacity ? setup->shape.capacity : 2 * count + count / 2 + 32;
}

bool check_waves(const EwaldChoice *choice, Error *error) {
    return ewald_list_waves(choice, NULL) <= MAX_WAVES ||
           fail_input(error, "the Ewald sum needs more than %d waves", MAX_WAVES);
}

bool check_start(const RawSample *fresh, Error *error) {
    return !fresh->has_too_strong_wave ||
           fail_run(error, "the start keeps so many charges of opposite sign apart that the Ewald "
                           "sum cannot hold its energy; mix the ions");
}

Audit audit_of(const Rules *rules, const RawSample *fresh, Wide running_energy) {
    double quantum = rules->potential.quantum;
    return (Audit){
        .energy = wide_to_double(fresh->sums[SUM_ENERGY]) * quantum,
        .drift = wide_to_double(wide_minus(running_energy, fresh->sums[SUM_ENERGY])) * quantum,
        .capped = (uint64_t)wide_to_double(fresh->sums[SUM_CAPPED]),
        .overlaps = (uint64_t)wide_to_double(fresh->sums[SUM_OVERLAPS]),
    };
}

double change_in_energy_units(const Rules *rules, Change change) {
    return change.overlaps > 0 ? INFINITY : (double)change.energy * rules->potential.quantum;
}

Span span_until_exchange(const EngineSetup *setup, const Span *span, uint64_t first) {
    Span part = *span;
    part.first = first;
    part.count = span->first + span->count - first;
    if (setup->ladder_length > 1) {
        uint64_t until = setup->exchange_every - first % setup->exchange_every;
        part.count = until < part.count ? until : part.count;
    }
    return part;
}

bool exchange_is_due(const EngineSetup *setup, uint64_t done) {
    return setup->ladder_length > 1 && done % setup->exchange_every == 0;
}
