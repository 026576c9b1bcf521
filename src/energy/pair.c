#include "energy/pair.h"

#include "energy/geometry.h"

void potential_prepare(const EvaluatorSetup *setup, PrecisePotential *potential, TypeTable *table) {
    const Model *model = setup->model;
    double range = longest_radius(model);
    *potential = (PrecisePotential){
        .coulomb = dsf_prepare(model->alpha, model->cutoff),
        .neighbor_radius2 = model->neighbor_radius * model->neighbor_radius,
        .overlap_radius2 = model->overlap_radius * model->overlap_radius,
        .range2 = range * range,
        .type_count = model->type_count,
    };
    if (model->electrostatics == ELECTROSTATICS_EWALD)
        potential->coulomb.cut.shift = potential->coulomb.cut.slope = 0;
    for (int a = 0; a < model->type_count; a++) {
        table->centre_weight[a] = centre_weight(model, a);
        for (int b = 0; b < model->type_count; b++)
            table->pairs[a * model->type_count + b] =
                (TypePair){lennard_jones_prepare(&model->pairs[a][b], model->truncation),
                           model_charge_product(model, a, b)};
    }
}
