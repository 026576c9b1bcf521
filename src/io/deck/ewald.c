/* The keys of an Ewald sum, and its limits. */
#include "io/deck/stages.h"

static bool has_charges(const Model *model) {
    for (int t = 0; t < model->type_count; t++)
        if (model->types[t].charge != 0)
            return true;
    return false;
}

/* Beside `dsf` they would pass for an Ewald sum, unless --set has just replaced one. */
static bool check_not_given(const pairmc_deck *source, Error *error) {
    const Value *method = deck_value(source, KEY_ELECTROSTATICS);
    for (KeyId key = KEY_EWALD_ACCURACY; key <= KEY_EWALD_N2; key++) {
        const Value *value = deck_value(source, key);
        bool was_replaced = method->place < 0 && value->place > 0;
        if (value->place && value->text && method->whole == ELECTROSTATICS_DSF && !was_replaced)
            return fail_key(source, key, error, "%s has no effect unless electrostatics = ewald",
                            deck_keys[key].name);
    }
    return true;
}

bool resolve_ewald(const pairmc_deck *source, Model *model, Error *error) {
    if (model->electrostatics != ELECTROSTATICS_EWALD)
        return check_not_given(source, error);
    if (!has_charges(model)) {
        model->electrostatics = ELECTROSTATICS_NONE;
        return true;
    }
    const Value *alpha = deck_value(source, KEY_ALPHA);
    model->ewald_accuracy = deck_value(source, KEY_EWALD_ACCURACY)->number;
    model->ewald_n2 = deck_value(source, KEY_EWALD_N2)->number;
    model->is_alpha_given = alpha->text != NULL;
    model->alpha = model->is_alpha_given ? alpha->number : ewald_default_alpha(model);
    return model->alpha > 0 ||
           fail_key(source, KEY_ALPHA, error,
                    "an Ewald sum needs an alpha above 0; leave it out to have it chosen");
}

bool check_ewald_limits(const Resolver *resolver, Error *error) {
    const Model *model = &resolver->deck->model;
    /* `energy` sums in double precision, and has limits of its own; `analyze` checks the sum it
     * picks. */
    if (resolver->use != DECK_FOR_RUN || deck_ewald_fits_chain(resolver->deck, error))
        return true;
    bool blames_n2 = model->ewald_n2 > 0 && model->alpha * model->cutoff <= MAX_ALPHA_CUTOFF;
    KeyId key = blames_n2 ? KEY_EWALD_N2 : model->is_alpha_given ? KEY_ALPHA : KEY_EWALD_ACCURACY;
    deck_locate(resolver->source, deck_place(resolver->source, key), error);
    return false;
}
