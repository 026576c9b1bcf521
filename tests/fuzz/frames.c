/* Beyond not crashing: a refusal must name the file, and what is read must survive as XYZ. */
#include "../frame_models.h"
#include "fuzz.h"

enum { MODEL_COUNT = 4 };

static void require(bool condition, const char *what, const Error *error) {
    if (condition)
        return;
    fprintf(stderr, "%s: %s\n", what, error->message);
    abort();
}

static void check_round_trip(const FrameExpectations *expected, const Configuration *state) {
    /* In other boxes, a molecule may be finer than the grid or wider than half an edge. */
    for (int axis = 0; axis < 3; axis++)
        if (box_width(state->box, axis) < 6 || state->box.edge[axis] > 1e5 ||
            fabs(state->box.tilt[axis]) > 1e5)
            return;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    xyz_write_frame(stream, expected->model, state, 1, 2);
    fclose(stream);
    Error error = {0};
    FrameReader *reader = frame_reader_open(fuzz_file("again.xyz", text, size), expected, &error);
    Configuration again;
    if (frame_read_configuration(reader, &again, NULL, &error) == FRAME_READ)
        require(configuration_digest(&again) == configuration_digest(state), "changed", &error);
    else /* fitting may have brought two sites together */
        require(strstr(error.message, "same point"), "not read back", &error);
    configuration_free(&again);
    frame_reader_close(reader);
    free(text);
}

static FrameResult read_sites(FrameReader *reader, Error *error) {
    Sites sites;
    FrameResult result = frame_read_sites(reader, &sites, NULL, error);
    for (uint32_t i = 0; i < 3 * sites.site_count; i++)
        require(isfinite(sites.xyz[i / 3][i % 3]), "a coordinate is not finite", error);
    sites_free(&sites);
    return result;
}

static FrameResult read_state(FrameReader *reader, const FrameExpectations *expected,
                              Error *error) {
    Configuration state;
    FrameResult result = frame_read_configuration(reader, &state, NULL, error);
    if (result == FRAME_READ)
        check_round_trip(expected, &state);
    configuration_free(&state);
    return result;
}

static void create_models(FrameExpectations models[MODEL_COUNT]) {
    models[0] = expect_species(
        ATOM_SPECIES("Ar") "names = 1, O, OW\n" ATOM_SPECIES("B") "names = 2, H, HW1, HW2\n");
    models[1] =
        with_cube(expect_species(MODEL_SPECIES("water", "tip4p-2005") "names = O:1 H:2\n"), 20);
    models[2] = with_cube(expect_species(MODEL_SPECIES("water", "spce") "names = O:1 H:2\n" //
                                         MODEL_SPECIES("co2", "co2") MODEL_SPECIES("n2", "n2")
                                             METHANE_SPECIES ATOM_SPECIES("Ar")),
                          20);
    models[3] = models[1];
    models[3].box_must_match = true;
    models[3].molecule_volume[0] = 4000;
    for (int s = 0; s < MAX_SPECIES; s++) {
        models[0].counts[s] = s == 0 ? 2 : 4;
        models[2].counts[s] = s == 0 ? 2 : 0;
    }
    models[0].counts_may_differ = models[2].counts_may_differ = true;
    models[0].may_be_empty = models[1].may_be_empty = true;
}

int fuzz_frames(const char *name, const uint8_t *data, size_t size) {
    static FrameExpectations models[MODEL_COUNT];
    if (!models[0].model)
        create_models(models);
    char *path = strdup(fuzz_file(name, data, size));
    for (int m = 0; m < MODEL_COUNT; m++) {
        Error error = {0};
        FrameReader *reader = frame_reader_open(path, &models[m], &error);
        require(reader, "not opened", &error);
        FrameResult result = FRAME_READ;
        for (int frame = 0; result == FRAME_READ; frame++)
            result = (frame + m) % 2 ? read_sites(reader, &error)
                                     : read_state(reader, &models[m], &error);
        require(result == FRAME_END ||
                    (error.status == PAIRMC_BAD_INPUT && strstr(error.message, path)),
                "a refusal does not name the file", &error);
        frame_reader_close(reader);
    }
    free(path);
    return 0;
}
