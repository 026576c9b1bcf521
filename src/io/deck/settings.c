/* [run], [observe] and [output], and the defaults that depend on the box. */
#include "io/deck/stages.h"
#include "model/molecules.h"

/* The part of half a width that automatic radii use in NPT, where the box fluctuates. */
#define NPT_MARGIN 0.9

enum { FLAT_REPLICAS = 8 }; /* a flat histogram's errors come from them alone */

bool key_applies(const Deck *deck, KeyId key) {
    if (key == KEY_ROTATION_STEP)
        return model_is_molecular(&deck->model);
    if (key == KEY_ENERGY_UNIT)
        return deck->energy_unit != ENERGY_AS_IN_DECK;
    if (key == KEY_FORM)
        return deck->model.form != FORM_LENNARD_JONES;
    if (key >= KEY_RESHAPE && key <= KEY_GROWTH_TRIALS)
        return model_is_flexible(&deck->model);
    if (key == KEY_TRANSFER_SWEEPS)
        return deck->transfers.species != 0;
    if (key == KEY_GIBBS_FRACTION)
        return deck->start != START_FILE;
    if (key == KEY_EWALD_ACCURACY || key == KEY_EWALD_N2)
        return deck->model.electrostatics == ELECTROSTATICS_EWALD;
    if (key >= KEY_WALL_SIGMA && key <= KEY_WALL_SPACING)
        return deck->adsorbent &&
               deck->adsorbent->walls.form <= (key == KEY_WALL_SPACING ? WALL_STEELE : WALL_9_3);
    switch (deck_keys[key].serves) {
    case KEY_START:
        return deck->start == START_SLAB;
    case KEY_ELECTROSTATICS:
        return deck->model.electrostatics != ELECTROSTATICS_NONE;
    case KEY_PRESSURE:
        return deck->run.volume_moves > 0;
    case KEY_GAS_PRESSURE:
        return deck->gas.pressure > 0;
    case KEY_RDF:
        return deck->observe.rdf_bins > 0;
    case KEY_PROFILE:
        return deck->observe.profile_axis != NO_AXIS;
    case KEY_TRAJECTORY:
        return deck->trajectory != TRAJECTORY_NONE;
    case KEY_TEMPERING:
        return deck->scan.tempering;
    default:
        return true;
    }
}

/* A key may outlive the one that it serves being turned off, but not its being forgotten. */
static bool check_keys_are_used(const Resolver *resolver, Error *error) {
    const pairmc_deck *source = resolver->source;
    for (KeyId key = 0; key < KEY_TOTAL; key++) {
        KeyId served = deck_keys[key].serves;
        if (served && deck_value(source, key)->place && !deck_value(source, served)->place &&
            !scan_list_of(source, served) && !key_applies(resolver->deck, key))
            return fail_key(source, key, error, "%s has no effect unless %s is given",
                            deck_keys[key].name, deck_keys[served].name);
    }
    return true;
}

static void resolve_run(const Resolver *resolver, RunSettings *run) {
    const Value *values = resolver->source->sections[SECTION_RUN].values;
    const Deck *deck = resolver->deck;
    bool has_pressure = resolver->pressure.number > 0;
    *run = (RunSettings){
        .has_temperature = resolver->temperature.number > 0,
        .temperature = resolver->temperature.number,
        .has_pressure = has_pressure,
        .pressure = resolver->pressure.number,
        .volume_moves = has_pressure || deck->gibbs.is_on ? (int)values[KEY_VOLUME_MOVES].whole : 0,
        .equilibration = values[KEY_EQUILIBRATION].whole,
        .production = values[KEY_PRODUCTION].whole,
        .seed = values[KEY_SEED].whole,
        .seed_drawn = !values[KEY_SEED].text && !resolver->start_file.has_seed,
        .stream = (uint32_t)(values[KEY_STREAM].whole + resolver->state),
        .replicas = values[KEY_REPLICAS].text ? (int)values[KEY_REPLICAS].whole
                    : deck->flat.is_on        ? FLAT_REPLICAS
                                              : 1,
        .precision = values[KEY_PRECISION].number,
        .step = values[KEY_STEP].number,
        .rotation_step = values[KEY_ROTATION_STEP].number,
        .is_walk_persistent = values[KEY_WALK].whole == 1,
        .volume_step = values[KEY_VOLUME_STEP].number,
        .acceptance = values[KEY_ACCEPTANCE].number,
    };
    if (run->volume_moves)
        run->volume_axes = (VolumeAxes)values[KEY_VOLUME_AXES].whole;
    /* No shared step would suit a mixture whose composition is not known in advance. */
    bool tunes_each = deck->transfers.species && deck->model.species_count > 1 && run->step == 0;
    for (int s = 0; s < deck->model.species_count; s++) {
        const Value *step = &species_section(resolver->source, s)->values[KEY_SPECIES_STEP];
        run->species_step[s].is_own = step->text || tunes_each;
        run->species_step[s].length = step->number;
    }
    if (!values[KEY_SEED].text)
        run->seed = run->seed_drawn ? resolver->source->drawn_seed : resolver->start_file.seed;
    if (values[KEY_GENERATOR].text)
        snprintf(run->generator, sizeof run->generator, "%s", values[KEY_GENERATOR].text);
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

double species_size(const Model *model, int species, double temperature) {
    double size = model->overlap_radius;
    for (int k = 0; k < model->species[species].site_count; k++) {
        int type = model->species[species].site_type[k];
        const PairParameters *pair = &model->pairs[type][type];
        size = greater(size, pair->core);
        if (pair->epsilon == 0)
            continue;
        double softness = temperature > pair->epsilon
                              ? portable_exp(portable_log(pair->epsilon / temperature) / 12)
                              : 1;
        size = greater(size, softness * pair->sigma);
    }
    return size;
}

/* About what the molecules that cannot leave would fill as a dense liquid. */
static double condensed_volume(const Deck *deck) {
    double volume = 0;
    for (int s = 0; s < deck->model.species_count; s++) {
        double size = species_size(&deck->model, s, 0);
        if (!transfers_move(&deck->transfers, s))
            volume += greater((double)deck->counts[s], 0) * size * size * size;
    }
    return volume;
}

/* The shortest width, once volume moves have left that share of the volume. */
static double shrunk_width(Box box, VolumeAxes axes, double share) {
    if (axes == VOLUME_ALL || axes == VOLUME_EACH)
        return portable_cbrt(share) * box_shortest_width(box);
    double factor[3] = {1, 1, 1};
    factor[axes - VOLUME_X] = share;
    return box_shortest_width(box_stretched(box, factor));
}

/* The longest that an automatic radius may be. It must not be what stops a box from
 * shrinking: it leaves room for condensing, but need not be below the cutoff. */
static double room_for_radii(const Resolver *resolver) {
    const Deck *deck = resolver->deck;
    if (!deck->has_box)
        return LARGEST_NUMBER;
    double room = box_shortest_width(resolver->default_box) / 2;
    if (deck->run.volume_moves) {
        double filled = lesser(1, condensed_volume(deck) / box_volume(resolver->default_box));
        double shrunk = filled > SMALLEST_NUMBER
                            ? shrunk_width(resolver->default_box, deck->run.volume_axes, filled) / 2
                            : 0;
        room = greater(NPT_MARGIN * shrunk, model_longest_cutoff(&deck->model));
    }
    return lesser(room, box_shortest_width(deck->box) / 2);
}

static double radius_setting(const Resolver *resolver, KeyId key, double wanted) {
    const Value *value = deck_value(resolver->source, key);
    return value->text ? value->number : lesser(wanted, room_for_radii(resolver));
}

static void resolve_profile(const Resolver *resolver, Observe *observe) {
    const Deck *deck = resolver->deck;
    const Value *values = resolver->source->sections[SECTION_OBSERVE].values;
    Box box = resolver->default_box;
    int axis = observe->profile_axis;
    /* The bins beyond a slit stay empty. */
    int padding = has_walls(deck->adsorbent) ? deck->adsorbent->walls.padding : 1;
    double width = box_width(box, axis) / padding;
    double bins = floor(10 * width / model_largest_sigma(&deck->model) + 0.5);
    observe->profile_bins = values[KEY_PROFILE_BINS].text
                                ? (int)values[KEY_PROFILE_BINS].whole
                                : (int)greater(10, lesser(bins, MAX_PROFILE_BINS));
    observe->profile_bins *= padding;
    bool from_file = (deck->start == START_FILE || !resolver->deck_has_box) && !deck->adsorbent;
    bool elongated =
        width > greater(box_width(box, (axis + 1) % 3), box_width(box, (axis + 2) % 3));
    observe->recenter = values[KEY_RECENTER].text
                            ? values[KEY_RECENTER].whole
                            : deck->start == START_SLAB || (from_file && elongated);
}

/* A lone ion would leave the system charged, and its chemical potential would mean nothing. */
static bool resolve_widom_species(const Resolver *resolver, Observe *observe, Error *error) {
    const Model *model = &resolver->deck->model;
    for (int s = 0; s < model->species_count; s++) {
        const Value *widom = &species_section(resolver->source, s)->values[KEY_SPECIES_WIDOM];
        double charge = species_net_charge(model, s);
        if (charge != 0 && widom->whole)
            return fail_at(resolver->source, widom->place, error,
                           "widom: %s has a net charge of %+.10g, so inserting it alone would "
                           "break the system's neutrality",
                           model->species[s].name, charge);
        if (charge != 0 || (widom->text && !widom->whole))
            observe->widom_skipped |= UINT32_C(1) << s;
    }
    return true;
}

static bool resolve_observe(const Resolver *resolver, Observe *observe, Error *error) {
    const Model *model = &resolver->deck->model;
    const Value *values = resolver->source->sections[SECTION_OBSERVE].values;
    if (values[KEY_RDF].whole) {
        observe->rdf_bins = (int)values[KEY_RDF_BINS].whole;
        observe->rdf_range =
            radius_setting(resolver, KEY_RDF_RANGE,
                           greater(model_longest_cutoff(model), 5 * model_largest_sigma(model)));
    }
    observe->neighbor_histogram = values[KEY_NEIGHBORS].whole;
    observe->widom = (uint32_t)values[KEY_WIDOM].whole;
    if (!resolve_widom_species(resolver, observe, error))
        return false;
    observe->profile_axis = (int)values[KEY_PROFILE].whole - 1;
    if (has_walls(resolver->deck->adsorbent) && !values[KEY_PROFILE].place &&
        !resolver->deck->flat.is_on &&
        (values[KEY_PROFILE_BINS].text || resolver->deck->transfers.species ||
         deck_molecule_count(resolver->deck) > 0))
        observe->profile_axis = resolver->deck->adsorbent->walls.axis;
    if (observe->profile_axis != NO_AXIS)
        resolve_profile(resolver, observe);
    if (!values[KEY_GRID].text)
        return true;
    const double *points = values[KEY_GRID].numbers;
    for (int axis = 0; axis < 3; axis++)
        observe->grid[axis] = (int)points[axis];
    double total = points[0] * points[1] * points[2];
    return total <= MAX_GRID_POINTS ||
           fail_key(resolver->source, KEY_GRID, error, "the grid has %.0f points; the limit is %d",
                    total, MAX_GRID_POINTS);
}

bool resolve_settings(Resolver *resolver, Error *error) {
    const pairmc_deck *source = resolver->source;
    Deck *deck = resolver->deck;
    resolve_run(resolver, &deck->run);
    deck->model.neighbor_radius =
        radius_setting(resolver, KEY_NEIGHBOR_RADIUS, 1.5 * model_largest_sigma(&deck->model));
    deck->sample_every = deck_value(source, KEY_SAMPLE_EVERY)->whole;
    deck->trajectory = (TrajectoryFormat)deck_value(source, KEY_TRAJECTORY)->whole;
    deck->trajectory_every = deck_value(source, KEY_TRAJECTORY_EVERY)->whole;
    deck->checkpoint_seconds = deck_value(source, KEY_CHECKPOINT_SECONDS)->number;
    deck->energy_unit = (EnergyUnit)deck_value(source, KEY_ENERGY_UNIT)->whole;
    find_doubts(source, deck);
    deck->observe.profile_axis = NO_AXIS;
    if (resolver->use == DECK_FOR_FRAMES)
        return true;
    if (resolver->use != DECK_FOR_START && !deck->run.has_temperature)
        return deck_require(source, KEY_TEMPERATURE, error);
    return resolve_observe(resolver, &deck->observe, error) && check_keys_are_used(resolver, error);
}
