/* The `gsl` evaluator: plain loops over the reference potential and its linked cells. */
#include "energy/evaluator.h"
#include "backend/gsl/cells.h"
#include "backend/gsl/potential.h"
#include "energy/geometry.h"

#include <stdlib.h>

typedef struct {
    uint32_t molecule;
    int type;
    double arm[3]; /* from the molecule's centre */
} SiteLabel;

typedef struct {
    Evaluator base;
    ReferencePotential potential;
    double range;
    Sites sites;
    SiteLabel *labels;     /* [site] */
    Box tile;              /* the cells cover this part of the box, and repeat */
    double (*fraction)[3]; /* [site], of the tile's edges */
    ReferenceCells cells;
} GslEvaluator;

typedef struct {
    uint32_t a, b; /* sites of different molecules */
    double d[3], r2;
} Contact;

typedef void (*ContactVisitor)(const GslEvaluator *self, const Contact *contact, void *context);

static Evaluator *create(const EvaluatorSetup *setup, Error *error) {
    GslEvaluator *self = calloc(1, sizeof *self);
    if (!self) {
        (void)fail_memory(error);
        return NULL;
    }
    reference_potential_init(&self->potential, setup->model);
    if (setup->model->electrostatics == ELECTROSTATICS_EWALD)
        self->potential.coulomb_shift = self->potential.coulomb_slope = 0;
    self->range = longest_radius(setup->model);
    return &self->base;
}

static void free_arrays(GslEvaluator *self) {
    sites_free(&self->sites);
    reference_cells_free(&self->cells);
    free(self->labels);
    free(self->fraction);
}

static void destroy(Evaluator *evaluator) {
    free_arrays((GslEvaluator *)evaluator);
    free(evaluator);
}

static void to_fraction(const GslEvaluator *self, const double xyz[3], double fraction[3]) {
    for (int axis = 0; axis < 3; axis++)
        fraction[axis] = fmod(xyz[axis], self->tile.edge[axis]) / self->tile.edge[axis];
}

/* Cells that had to cover a huge box would grow until one held a whole droplet. */
static void choose_tile(GslEvaluator *self) {
    self->tile = self->sites.box;
    while (box_volume(self->tile) > gsl_pow_3(self->range) * (2.0 * self->sites.site_count + 27))
        self->tile.edge[box_longest_axis(self->tile)] /= 2;
}

static void place_molecule(GslEvaluator *self, uint32_t i, const double (*xyz)[3]) {
    const Model *model = self->base.setup.model;
    const Species *species = &model->species[self->sites.species[i]];
    uint32_t first = self->sites.first_site[i];
    double arms[MAX_SITES][3];
    for (int k = 0; k < species->site_count; k++)
        for (int axis = 0; axis < 3; axis++)
            self->sites.xyz[first + k][axis] = fmod(xyz[k][axis], self->sites.box.edge[axis]);
    offsets_from_centre(model, &self->sites, i, arms);
    for (int k = 0; k < species->site_count; k++) {
        self->labels[first + k] =
            (SiteLabel){i, species->site_type[k], {arms[k][0], arms[k][1], arms[k][2]}};
        to_fraction(self, xyz[k], self->fraction[first + k]);
    }
}

static bool load(Evaluator *evaluator, const Sites *sites, Error *error) {
    GslEvaluator *self = (GslEvaluator *)evaluator;
    free_arrays(self);
    self->labels = calloc((size_t)sites->site_count + 1, sizeof *self->labels);
    self->fraction = calloc((size_t)sites->site_count + 1, sizeof *self->fraction);
    if (!self->labels || !self->fraction)
        return fail_memory(error);
    if (!sites_create(&self->sites, evaluator->setup.model, sites->species, sites->count, error) ||
        !reference_cells_reserve(&self->cells, sites->site_count, error))
        return false;
    self->sites.box = sites->box;
    choose_tile(self);
    for (uint32_t i = 0; i < sites->count; i++)
        place_molecule(self, i, (const double(*)[3])sites->xyz + sites->first_site[i]);
    reference_cells_build(&self->cells, self->tile, self->range * (1 + 1e-8),
                          (const double(*)[3])self->fraction, sites->site_count);
    return true;
}

/* Visits the sites of other molecules that would be in range if `site` were at `xyz`. Distances
 * come from lengths, not fractions, so that a lattice's pairs on the cutoff stay exactly on it. */
PORTABLE void visit_contacts(const GslEvaluator *self, uint32_t site, const double xyz[3],
                             ContactVisitor visit, void *context) {
    Box box = self->sites.box;
    double fraction[3], at[3];
    to_fraction(self, xyz, fraction);
    for (int axis = 0; axis < 3; axis++)
        at[axis] = fmod(xyz[axis], box.edge[axis]);
    uint32_t near[MAX_NEAR_CELLS];
    int count = reference_cells_near(&self->cells, fraction, near);
    for (int c = 0; c < count; c++) {
        for (int32_t j = self->cells.head[near[c]]; j != END_OF_CELL; j = self->cells.next[j]) {
            Contact contact = {.a = site, .b = (uint32_t)j};
            for (int axis = 0; axis < 3; axis++) {
                double d = at[axis] - self->sites.xyz[j][axis];
                contact.d[axis] = d - box.edge[axis] * rint(d / box.edge[axis]);
                contact.r2 += gsl_pow_2(contact.d[axis]);
            }
            if (contact.r2 < gsl_pow_2(self->range) &&
                self->labels[j].molecule != self->labels[site].molecule)
                visit(self, &contact, context);
        }
    }
}

PORTABLE void visit_molecule(const GslEvaluator *self, uint32_t i, const double (*xyz)[3],
                             ContactVisitor visit, void *context) {
    uint32_t first = self->sites.first_site[i];
    for (uint32_t site = first; site < self->sites.first_site[i + 1]; site++)
        visit_contacts(self, site, xyz ? xyz[site - first] : self->sites.xyz[site], visit, context);
}

static const ReferencePair *pair_of(const GslEvaluator *self, const Contact *contact) {
    return &self->potential.pairs[self->labels[contact->a].type][self->labels[contact->b].type];
}

static bool is_first_site(const GslEvaluator *self, uint32_t site) {
    return self->sites.first_site[self->labels[site].molecule] == site;
}

static bool joins_neighbors(const GslEvaluator *self, const Contact *contact) {
    return contact->r2 < gsl_pow_2(self->base.setup.model->neighbor_radius) &&
           is_first_site(self, contact->a) && is_first_site(self, contact->b);
}

static void add_energy(const GslEvaluator *self, const Contact *contact, void *totals) {
    EnergyTotals *sums = totals;
    const ReferencePair *pair = pair_of(self, contact);
    sums->lennard_jones += reference_lj_energy(pair, contact->r2);
    sums->coulomb += reference_coulomb_energy(&self->potential, pair, contact->r2);
    sums->overlaps += contact->r2 < gsl_pow_2(self->base.setup.model->overlap_radius);
}

static void add_all_terms(const GslEvaluator *self, const Contact *contact, void *totals) {
    EnergyTotals *sums = totals;
    const ReferencePair *pair = pair_of(self, contact);
    add_energy(self, contact, sums);
    sums->site_pairs += contact->r2 < pair->cutoff2;
    sums->neighbor_pairs += joins_neighbors(self, contact);
    double virial = reference_lj_virial(pair, contact->r2) +
                    reference_coulomb_virial(&self->potential, pair, contact->r2);
    const double *arm_a = self->labels[contact->a].arm, *arm_b = self->labels[contact->b].arm;
    sums->virial += virial;
    for (int axis = 0; axis < 3 && virial != 0; axis++) {
        double d = contact->d[axis];
        sums->molecular_virial += virial * d * (d - arm_a[axis] + arm_b[axis]) / contact->r2;
    }
}

static bool totals(Evaluator *evaluator, EnergyTotals *all, double *energies,
                   uint32_t *neighbor_counts, Error *error) {
    (void)error;
    *all = (EnergyTotals){0};
    for (uint32_t i = 0; i < evaluator->count; i++) {
        EnergyTotals own = {0};
        visit_molecule((GslEvaluator *)evaluator, i, NULL, add_all_terms, &own);
        if (energies)
            energies[i] = (own.lennard_jones + own.coulomb) / 2;
        if (neighbor_counts)
            neighbor_counts[i] = (uint32_t)own.neighbor_pairs;
        all->lennard_jones += own.lennard_jones / 2;
        all->coulomb += own.coulomb / 2;
        all->virial += own.virial / 2;
        all->molecular_virial += own.molecular_virial / 2;
        all->site_pairs += own.site_pairs;
        all->neighbor_pairs += own.neighbor_pairs;
        all->overlaps += own.overlaps;
    }
    all->site_pairs /= 2;
    all->neighbor_pairs /= 2;
    all->overlaps /= 2;
    return true;
}

static void append_neighbor(const GslEvaluator *self, const Contact *contact, void *cursor) {
    uint32_t **end = cursor;
    if (joins_neighbors(self, contact))
        *(*end)++ = self->labels[contact->b].molecule;
}

static bool neighbors(Evaluator *evaluator, const NeighborList *list, Error *error) {
    (void)error;
    for (uint32_t i = 0; i < evaluator->count; i++) {
        uint32_t *end = list->molecules + list->first[i];
        visit_molecule((GslEvaluator *)evaluator, i, NULL, append_neighbor, (void *)&end);
        neighbor_list_sort(list, i);
    }
    return true;
}

typedef struct {
    double *energies;
    uint8_t *is_neighbor;
} Partners;

static void add_to_partner(const GslEvaluator *self, const Contact *contact, void *context) {
    Partners *partners = context;
    uint32_t other = self->labels[contact->b].molecule;
    EnergyTotals pair = {0};
    add_energy(self, contact, &pair);
    partners->energies[other] += pair.lennard_jones + pair.coulomb;
    partners->is_neighbor[other] |= joins_neighbors(self, contact);
}

static bool target(Evaluator *evaluator, uint32_t molecule, double *energies, uint8_t *is_neighbor,
                   Error *error) {
    (void)error;
    memset(energies, 0, evaluator->count * sizeof *energies);
    memset(is_neighbor, 0, evaluator->count);
    Partners partners = {energies, is_neighbor};
    visit_molecule((GslEvaluator *)evaluator, molecule, NULL, add_to_partner, &partners);
    return true;
}

static bool trials(Evaluator *evaluator, const TrialBatch *batch, double *changes, Error *error) {
    (void)error;
    const GslEvaluator *self = (GslEvaluator *)evaluator;
    for (size_t t = 0; t < batch->count; t++) {
        EnergyTotals before = {0}, after = {0};
        const double(*xyz)[3] = batch->xyz + t * (size_t)evaluator->trial_stride;
        visit_molecule(self, batch->molecules[t], NULL, add_energy, &before);
        visit_molecule(self, batch->molecules[t], xyz, add_energy, &after);
        changes[t] = after.lennard_jones - before.lennard_jones + after.coulomb - before.coulomb;
        if (after.overlaps > before.overlaps || !isfinite(changes[t]))
            changes[t] = INFINITY;
    }
    return true;
}

static bool commit(Evaluator *evaluator, uint32_t molecule, const double (*xyz)[3], Error *error) {
    (void)error;
    GslEvaluator *self = (GslEvaluator *)evaluator;
    uint32_t first = self->sites.first_site[molecule];
    for (uint32_t site = first; site < self->sites.first_site[molecule + 1]; site++) {
        double to[3];
        to_fraction(self, xyz[site - first], to);
        reference_cells_move(&self->cells, site, self->fraction[site], to);
    }
    place_molecule(self, molecule, xyz);
    return true;
}

const EvaluatorBackend gsl_evaluator = {
    .create = create,
    .destroy = destroy,
    .load = load,
    .totals = totals,
    .neighbors = neighbors,
    .target = target,
    .trials = trials,
    .commit = commit,
};
