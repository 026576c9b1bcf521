#include "compare/stages.h"

#include <stdarg.h>

void comparer_check(Comparer *comparer, Check check) {
    Comparison *comparison = comparer->comparison;
    check.passed = fabs(check.difference) <= check.allowed;
    if (comparison->check_count < MAX_CHECKS)
        comparison->checks[comparison->check_count++] = check;
}

void comparer_note(Comparer *comparer, const char *format, ...) {
    Comparison *comparison = comparer->comparison;
    if (comparison->note_count == MAX_NOTES)
        return;
    va_list values;
    va_start(values, format);
    vsnprintf(comparison->notes[comparison->note_count++], NOTE_SIZE, format, values);
    va_end(values);
}

uint64_t comparer_sweeps(const Comparer *comparer, double cost, uint64_t least, uint64_t most) {
    return (uint64_t)fmin(fmax(cost / comparer->sweep_cost, (double)least), (double)most);
}

static bool fits(const Backend *backend, const EngineSetup *setup, Error *error) {
    uint64_t needed, available;
    if (!backend->memory(setup, &needed, &available, error))
        return false;
    return needed <= available ||
           fail_run(
               error, "%d chains on %s need %.3g GB, and %.3g GB are free: use fewer molecules",
               setup->chain_count, backend->name, 1e-9 * (double)needed, 1e-9 * (double)available);
}

Engine *comparer_engine(const Comparer *comparer, const Backend *backend, const EngineSetup *setup,
                        uint32_t stream, ChainState *states, Error *error) {
    Engine *engine = fits(backend, setup, error) ? backend->create(setup, error) : NULL;
    const bool is_open = setup->transfers.sweeps > 0;
    for (int c = 0; engine && c < setup->chain_count; c++) {
        int b = c % transfers_box_count(&setup->transfers);
        states[c] = is_open ? comparer->box_states[b] : comparer->state;
        if (setup->model->electrostatics != ELECTROSTATICS_EWALD) /* the charges were taken away */
            states[c].ewald = (EwaldChoice){0};
        states[c].stream.chain = comparer->box_states->stream.chain + stream + (uint32_t)c;
        if (!backend->load(engine, c, is_open ? &comparer->boxes[b] : &comparer->start, &states[c],
                           error)) {
            backend->destroy(engine);
            return NULL;
        }
    }
    return engine;
}

bool comparer_advance(Engine *engine, const Span *span, int chain_count, ChainState *states,
                      Sample *samples, Error *error) {
    if (!engine->backend->advance(engine, span, states, samples, error))
        return false;
    for (int c = 0; c < chain_count; c++) {
        if (states[c].fault == FAULT_TOO_MANY_MOLECULES)
            return fail_run(
                error, "on %s, the box filled past its limit, to %u molecules: lower the activity",
                engine->backend->name, composition_total(states[c].counts));
        if (states[c].fault)
            return fail_run(error, "on %s, a volume move made the box too %s: %g x %g x %g",
                            engine->backend->name,
                            states[c].fault == FAULT_BOX_TOO_SMALL ? "small for its radii"
                                                                   : "large",
                            states[c].box.edge[0], states[c].box.edge[1], states[c].box.edge[2]);
    }
    return true;
}
