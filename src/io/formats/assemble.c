#include "io/formats/assemble.h"

#include "io/formats/atom_grid.h"

#include <stdlib.h>

typedef struct {
    Source *source;
    const Model *model;
    Box box;
    int pattern_count;
    Pattern patterns[MAX_SHAPES];
    /* Each has room for one entry an atom. */
    bool *taken;
    uint8_t *species, *pattern; /* of each molecule */
    uint32_t *members;          /* the atoms of one molecule after another */
    uint32_t molecule_count, member_count;
} Assembly;

typedef enum { ASSEMBLED, UNMATCHED, REFUSED } AssemblyResult;

static bool fail_ambiguous(Source *source, const Atom *atom, int first, int second) {
    const Species *species = source->expected.model->species;
    return fail_in_file(
        source, atom->place,
        "this atom fits both species %s and species %s; give them different names in "
        "the file and the deck",
        species[first].name, species[second].name);
}

static bool fail_unmatched(Source *source, const Atom *atom) {
    const Model *model = source->expected.model;
    const Species *species = &model->species[model->types[__builtin_ctzll(atom->types)].species];
    char names[MAX_SITES * NAME_SIZE], *end = names;
    for (int k = 0; k < species->site_count; k++)
        end = stpcpy(stpcpy(end, k ? " " : ""), model->types[species->site_type[k]].name);
    return fail_in_file(
        source, atom->place,
        "this atom and those near it do not form a molecule of species %s (sites %s): a "
        "site is missing or misnamed, the geometry is different, or the box is wrong",
        species->name, names);
}

static void add_molecule(Assembly *assembly, const Pattern *pattern, const ShapeMatch *match) {
    assembly->species[assembly->molecule_count] = (uint8_t)pattern->species;
    assembly->pattern[assembly->molecule_count++] = (uint8_t)(pattern - assembly->patterns);
    for (int k = 0; k < pattern->listed.site_count; k++) {
        assembly->members[assembly->member_count++] = match->atom[k];
        assembly->taken[match->atom[k]] = true;
    }
}

/* The largest molecule wins, so that an oxygen beside two hydrogens is water and not an atom. */
static AssemblyResult take_molecule(Assembly *assembly, const Candidates *candidates,
                                    bool consecutive) {
    const Atom *atoms = assembly->source->atoms, *first = &atoms[candidates->atom[0]];
    const Pattern *best = NULL;
    ShapeMatch best_match = {0}, match;
    for (int k = 0; k < assembly->pattern_count; k++) {
        const Pattern *pattern = &assembly->patterns[k];
        int size = pattern->listed.site_count;
        if (best && size < best->listed.site_count)
            break;
        if (!(pattern->types & first->types) || size > candidates->count ||
            !pattern_match(pattern, atoms, assembly->box, candidates,
                           consecutive ? size : candidates->count, &match))
            continue;
        if (best && best_match.deviation <= best->exact && match.deviation <= pattern->exact) {
            (void)fail_ambiguous(assembly->source, first, best->species, pattern->species);
            return REFUSED;
        }
        if (!best || match.deviation < best_match.deviation) {
            best = pattern;
            best_match = match;
        }
    }
    if (!best) {
        (void)fail_unmatched(assembly->source, first);
        return UNMATCHED;
    }
    add_molecule(assembly, best, &best_match);
    return ASSEMBLED;
}

static void gather_following(const Source *source, uint32_t first, Candidates *candidates) {
    candidates->count = 0;
    for (uint32_t i = first; i < source->frame.count && candidates->count < MAX_SITES &&
                             source->atoms[i].group == source->atoms[first].group;
         i++)
        candidates->atom[candidates->count++] = i;
}

/* Without a grid, a molecule's atoms must follow one another. */
static AssemblyResult take_all(Assembly *assembly, const AtomGrid *grid) {
    uint32_t count = assembly->source->frame.count;
    assembly->molecule_count = assembly->member_count = 0;
    memset(assembly->taken, 0, count * sizeof *assembly->taken);
    AssemblyResult result = ASSEMBLED;
    for (uint32_t i = 0; i < count && result == ASSEMBLED; i++) {
        if (assembly->taken[i])
            continue;
        Candidates candidates;
        if (grid)
            atom_grid_gather(grid, i, assembly->taken, &candidates);
        else
            gather_following(assembly->source, i, &candidates);
        result = take_molecule(assembly, &candidates, !grid);
    }
    return result;
}

/* Some programs give each atom an id of its own, which says nothing about molecules. */
static void drop_meaningless_groups(Source *source) {
    for (uint32_t i = 1; i < source->frame.count; i++)
        if (source->atoms[i].group == source->atoms[i - 1].group)
            return;
    for (uint32_t i = 0; i < source->frame.count; i++)
        source->atoms[i].group = 0;
}

static bool find_molecules(Assembly *assembly) {
    Source *source = assembly->source;
    drop_meaningless_groups(source);
    AssemblyResult result = take_all(assembly, NULL);
    if (result != UNMATCHED)
        return result == ASSEMBLED;
    double reach = 0;
    for (int k = 0; k < assembly->pattern_count; k++)
        reach = assembly->patterns[k].reach > reach ? assembly->patterns[k].reach : reach;
    AtomGrid grid;
    if (!atom_grid_create(&grid, source->atoms, source->frame.count, assembly->box, reach,
                          &source->error))
        return false;
    result = take_all(assembly, &grid);
    atom_grid_free(&grid);
    return result == ASSEMBLED;
}

static void copy_molecule(const Assembly *assembly, const Pattern *pattern, const uint32_t *members,
                          double (*xyz)[3]) {
    const Species *species = &assembly->model->species[pattern->species];
    double listed[MAX_SITES][3];
    for (int k = 0; k < pattern->listed.site_count; k++)
        memcpy(listed[k], assembly->source->atoms[members[k]].xyz, sizeof listed[k]);
    for (int site = 0, k = 0; site < species->site_count; site++) {
        if (k < pattern->listed.site_count && pattern->site[k] == site)
            memcpy(xyz[site], listed[k++], sizeof xyz[site]);
        else
            fit_body_point(&pattern->listed, assembly->box, (const double(*)[3])listed,
                           species->site_offset[site], xyz[site]);
    }
}

static bool create_sites(const Assembly *assembly, Sites *sites, uint32_t *first_atoms) {
    Source *source = assembly->source;
    if (assembly->molecule_count > MAX_MOLECULES)
        return fail_in_file(source, 0, "%u molecules are too many: the limit is %d",
                            assembly->molecule_count, MAX_MOLECULES);
    if (!sites_create(sites, assembly->model, assembly->species, assembly->molecule_count,
                      &source->error))
        return false;
    const uint32_t *members = assembly->members;
    for (uint32_t i = 0; i < sites->count; i++) {
        const Pattern *pattern = &assembly->patterns[assembly->pattern[i]];
        copy_molecule(assembly, pattern, members, sites->xyz + sites->first_site[i]);
        first_atoms[i] = members[0];
        members += pattern->listed.site_count;
    }
    return true;
}

static bool assemble_with_shapes(Source *source, uint8_t *species, Sites *sites,
                                 uint32_t *first_atoms) {
    size_t count = source->frame.count;
    Assembly *assembly = malloc(sizeof *assembly);
    if (!assembly)
        return fail_memory(&source->error);
    assembly->source = source;
    assembly->model = source->expected.model;
    assembly->box = source->frame.cell.box;
    assembly->pattern_count = shapes_of_model(assembly->model, assembly->patterns);
    assembly->species = species;
    assembly->taken = malloc(count * sizeof *assembly->taken);
    assembly->pattern = calloc(count, sizeof *assembly->pattern);
    assembly->members = calloc(count, sizeof *assembly->members);
    bool assembled = assembly->taken && assembly->pattern && assembly->members
                         ? find_molecules(assembly) && create_sites(assembly, sites, first_atoms)
                         : fail_memory(&source->error);
    free(assembly->taken);
    free(assembly->pattern);
    free(assembly->members);
    free(assembly);
    return assembled;
}

/* Where every species has one site, a type's index is its species'. */
static bool assemble_atoms(Source *source, uint8_t *species, Sites *sites, uint32_t *first_atoms) {
    uint32_t count = source->frame.count;
    for (uint32_t i = 0; i < count; i++) {
        TypeSet types = source->atoms[i].types, others = types & (types - 1);
        if (others)
            return fail_ambiguous(source, &source->atoms[i], __builtin_ctzll(types),
                                  __builtin_ctzll(others));
        species[i] = (uint8_t)__builtin_ctzll(types);
        first_atoms[i] = i;
    }
    if (!sites_create(sites, source->expected.model, species, count, &source->error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        memcpy(sites->xyz[i], source->atoms[i].xyz, sizeof sites->xyz[i]);
    return true;
}

bool assemble_molecules(Source *source, Sites *sites, uint32_t *first_atoms) {
    uint8_t *species = malloc((size_t)source->frame.count + 1);
    if (!species)
        return fail_memory(&source->error);
    bool assembled = model_is_molecular(source->expected.model) && source->frame.count > 0
                         ? assemble_with_shapes(source, species, sites, first_atoms)
                         : assemble_atoms(source, species, sites, first_atoms);
    free(species);
    if (assembled)
        sites->box = source->frame.cell.box;
    return assembled;
}
