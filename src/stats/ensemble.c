#include "stats/ensemble.h"

#include "model/units.h"

Ensemble ensemble_from_deck(const Deck *deck) {
    const double *tilt = deck->box.tilt;
    Ensemble ensemble = {
        .model = &deck->model,
        .temperature = deck->run.temperature,
        .constant_pressure = deck->run.has_pressure,
        .pressure = deck->run.pressure / pressure_factor(deck->model.units),
        .volume_axes = deck->run.volume_axes,
        .is_oblique = {tilt[TILT_XY] != 0 || tilt[TILT_XZ] != 0, tilt[TILT_YZ] != 0, false},
        .transfers = deck->transfers,
        .has_both_boxes = deck->gibbs.is_on,
        .observe = deck->observe,
        .slab_axis = deck->start == START_SLAB ? box_longest_axis(deck->box) : NO_AXIS,
    };
    for (int s = 0; s < deck->model.species_count; s++)
        ensemble.counts[s] = ensemble_varies(&ensemble, s) ? 0 : (uint32_t)deck->counts[s];
    return ensemble;
}
