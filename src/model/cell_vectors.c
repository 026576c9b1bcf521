#include "model/cell_vectors.h"

/* Programs that go through angles leave the cosine of 90 degrees, in single precision. */
#define RIGHT_ANGLE_COSINE 1e-7
/* Of the volume over the product of the vectors' lengths. */
#define LEAST_VOLUME_SHARE 1e-6

static double length_of(const double vector[3]) {
    return sqrt(dot_product(vector, vector));
}

static void cross_product(const double a[3], const double b[3], double product[3]) {
    for (int k = 0; k < 3; k++)
        product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

static bool check_vectors(const double vectors[3][3], Error *error) {
    double across[3], least_volume = LEAST_VOLUME_SHARE;
    for (int row = 0; row < 3; row++) {
        double length = length_of(vectors[row]);
        if (!(length > 1e-30 && length < 1e30))
            return fail_input(error,
                              "the cell's vector %c has length %g; it must be from 1e-30 to 1e30",
                              "abc"[row], length);
        least_volume *= length;
    }
    cross_product(vectors[0], vectors[1], across);
    return fabs(dot_product(across, vectors[2])) > least_volume ||
           fail_input(error, "the cell is flat: its three vectors lie in one plane");
}

bool box_check_shape(Box box, Error *error) {
    for (int axis = 0; axis < 3; axis++)
        if (!(box.edge[axis] > 1e-30 && box.edge[axis] < 1e30))
            return fail_input(error,
                              "the box's %c edge is %g; it must be positive, from 1e-30 to 1e30",
                              "xyz"[axis], box.edge[axis]);
    double vectors[3][3];
    vectors_of_box(box, vectors);
    return check_vectors((const double(*)[3])vectors, error);
}

/* x runs along a, and z across a and b. */
static CellTurn turn_for(const double vectors[3][3]) {
    CellTurn turn = {.is_needed = true};
    memcpy(turn.axis[0], vectors[0], sizeof turn.axis[0]);
    cross_product(vectors[0], vectors[1], turn.axis[2]);
    cross_product(turn.axis[2], turn.axis[0], turn.axis[1]);
    for (int axis = 0; axis < 3; axis++) {
        double length = length_of(turn.axis[axis]);
        for (int k = 0; k < 3; k++)
            turn.axis[axis][k] /= length;
    }
    return turn;
}

static bool lies_along_axes(const double vectors[3][3]) {
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 3; k++)
            if (k != row && fabs(vectors[row][k]) > RIGHT_ANGLE_COSINE * fabs(vectors[row][row]))
                return false;
    return true;
}

bool box_of_vectors(const double vectors[3][3], Box *box, CellTurn *turn, Error *error) {
    if (!check_vectors(vectors, error))
        return false;
    bool is_upright = lies_along_axes(vectors);
    bool is_triangular = vectors[0][1] == 0 && vectors[0][2] == 0 && vectors[1][2] == 0;
    *turn = is_upright || is_triangular ? (CellTurn){0} : turn_for(vectors);
    *box = (Box){0};
    for (int row = 0; row < 3; row++) {
        double vector[3] = {vectors[row][0], vectors[row][1], vectors[row][2]};
        cell_turn_apply(turn, vector);
        box->edge[row] = fabs(vector[row]);
        double rounding = is_upright || turn->is_needed ? RIGHT_ANGLE_COSINE * box->edge[row] : 0;
        for (int k = 0; k < row; k++)
            if (fabs(vector[k]) > rounding)
                box->tilt[row + k - 1] = vector[row] < 0 ? -vector[k] : vector[k];
    }
    return true;
}

void cell_turn_apply(const CellTurn *turn, double xyz[3]) {
    const double given[3] = {xyz[0], xyz[1], xyz[2]};
    for (int axis = 0; turn->is_needed && axis < 3; axis++)
        xyz[axis] = dot_product(turn->axis[axis], given);
}

void vectors_of_box(Box box, double vectors[3][3]) {
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 3; k++)
            vectors[row][k] = k == row ? box.edge[row] : k < row ? box.tilt[row + k - 1] : 0;
}
