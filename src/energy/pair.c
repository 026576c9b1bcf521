#include "energy/pair.h"

#include "energy/geometry.h"

PrecisePotential precise_potential(const Evaluator *evaluator) {
    const Model *model = evaluator->setup.model;
    PrecisePotential potential = {
        .coulomb = dsf_prepare(evaluator->alpha, evaluator->coulomb_cutoff),
        .neighbor_radius2 = model->neighbor_radius * model->neighbor_radius,
        .overlap_radius2 = model->overlap_radius * model->overlap_radius,
        .range2 = evaluator->range * evaluator->range,
        .type_count = model->type_count,
    };
    if (model->electrostatics == ELECTROSTATICS_EWALD)
        potential.coulomb.cut.shift = potential.coulomb.cut.slope = 0;
    return potential;
}

void type_table_fill(TypeTable *table, const Model *model) {
    for (int a = 0; a < model->type_count; a++) {
        table->centre_weight[a] = centre_weight(model, a);
        for (int b = 0; b < model->type_count; b++)
            table->pairs[a * model->type_count + b] =
                (TypePair){lennard_jones_prepare(&model->pairs[a][b], model->truncation),
                           model_charge_product(model, a, b)};
    }
}
