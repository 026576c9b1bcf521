/* How random words become trial moves. All three backends propose through these. */
#ifndef PAIRMC_CHAIN_TRIAL_H
#define PAIRMC_CHAIN_TRIAL_H

#include "chain/state.h"
#include "model/pose.h"

/* In sweep s (counted from 0), molecule i uses stream_draw(stream, s, i, PURPOSE_MOVE, 0): three
 * words give the direction and the fourth the threshold. */

/* A molecule of several sites either turns or shifts, so that each step can be tuned. Complementing
 * the words reverses the move and keeps its kind. */
PORTABLE MoveKind trial_kind(Draw draw, int site_count) {
    return site_count > 1 && ((draw.word[0] ^ draw.word[1]) & 1) ? MOVE_ROTATE : MOVE_TRANSLATE;
}

/* In a persistent walk, an odd sweep takes the words of the one before, reversed, and they are also
 * reversed for a molecule at an odd x. Every trial changes x by an odd number of grid steps. So
 * within a sweep a trial is its own inverse, which keeps detailed balance, and in the odd sweep it
 * goes on after an acceptance and turns back after a rejection. `own` is the sweep's own draw. */
PORTABLE Draw persistent_draw(Draw own, const Steps *steps, Stream stream, uint64_t sweep,
                              uint32_t molecule, uint32_t x) {
    if (!steps->is_persistent)
        return own;
    const Draw even = sweep % 2 ? stream_draw(stream, sweep - 1, molecule, PURPOSE_MOVE, 0) : own;
    for (int axis = 0; axis < 3; axis++)
        own.word[axis] = (sweep + x) % 2 ? ~even.word[axis] : even.word[axis];
    return own;
}

/* A trial as fractions of its step. Complementing the words negates it exactly. */
PORTABLE void trial_vector(Draw draw, const Steps *steps, double vector[3]) {
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = word_to_symmetric(draw.word[axis]);
    if (!steps->is_persistent)
        return;
    const double scale = 1 / sqrt(dot_product(vector, vector));
    for (int axis = 0; axis < 3; axis++)
        vector[axis] *= scale;
}

/* To be added to a position, also by a turn. Exactly symmetric. */
PORTABLE Position trial_shift(Draw draw, const Steps *steps, MoveKind kind) {
    Position shift = {{0, 0, 0}};
    double vector[3];
    trial_vector(draw, steps, vector);
    for (int axis = 0; kind == MOVE_TRANSLATE && axis < 3; axis++)
        shift.at[axis] =
            (uint32_t)round_to_integer(vector[axis] * (double)steps->translation[axis]);
    if (steps->is_persistent && shift.at[0] % 2 == 0)
        shift.at[0] += vector[0] > 0 ? 1 : UINT32_MAX;
    return shift;
}

PORTABLE Position position_add(Position position, Position shift) {
    for (int axis = 0; axis < 3; axis++)
        position.at[axis] += shift.at[axis];
    return position;
}

PORTABLE Position position_minus(Position a, Position b) {
    for (int axis = 0; axis < 3; axis++)
        a.at[axis] -= b.at[axis];
    return a;
}

/* Symmetric up to the rounding of the quaternion. */
PORTABLE Orientation trial_turn(Draw draw, const Steps *steps, Orientation from) {
    double vector[3];
    trial_vector(draw, steps, vector);
    const double half = 0.5 * steps->rotation;
    double a = half * vector[0], b = half * vector[1], c = half * vector[2];
    double w = from.q[0], x = from.q[1], y = from.q[2], z = from.q[3];
    double product[4] = {w - a * x - b * y - c * z, x + a * w + b * z - c * y,
                         y + b * w + c * x - a * z, z + c * w + a * y - b * x};
    return orientation_from_quaternion(product);
}

/* -ln u: a move of any kind is accepted if its change of (reduced) energy is below this. */
PORTABLE double trial_allowance(Draw draw) {
    return -portable_log(word_to_unit(draw.word[3]));
}

/* A move in ln V. */
typedef struct {
    Draw draw;
    double log_change;
    Box box;
} VolumeTrial;

PORTABLE VolumeTrial trial_stretch(Draw draw, double log_change, VolumeAxes axes, Box box) {
    int chosen =
        axes == VOLUME_EACH ? (int)((uint64_t)draw.word[1] * 3 >> 32) : (int)axes - VOLUME_X;
    double factor = portable_exp(axes == VOLUME_ALL ? log_change / 3 : log_change), factors[3];
    for (int axis = 0; axis < 3; axis++)
        factors[axis] = axes == VOLUME_ALL || axis == chosen ? factor : 1;
    VolumeTrial trial = {draw, log_change, box_stretched(box, factors)};
    return trial;
}

/* Volume move k after sweep s uses stream_draw(stream, s, k, PURPOSE_VOLUME, 0). */
PORTABLE VolumeTrial trial_volume(Draw draw, double step, VolumeAxes axes, Box box) {
    return trial_stretch(draw, step * word_to_symmetric(draw.word[0]), axes, box);
}

/* Box `which` of two, in a move in ln(V1 / V2) that keeps V1 + V2. The first box's stream and step
 * serve both. */
PORTABLE VolumeTrial trial_shared_volume(Draw draw, double step, VolumeAxes axes, Box first,
                                         Box second, int which) {
    double log_ratio = step * word_to_symmetric(draw.word[0]);
    double share = box_volume(first) / (box_volume(first) + box_volume(second));
    double log_change =
        (which ? 0 : log_ratio) - portable_log(1 + share * (portable_exp(log_ratio) - 1));
    return trial_stretch(draw, log_change, axes, which ? second : first);
}

/* The draws of the sweep of transfers number `round` after sweep s; see chain/transfer.h. A pair of
 * boxes uses the first one's stream. Trial t's coin is bit t % 32 of the coins number t / 32, and
 * heads is 1. */
enum { COINS_IN_A_DRAW = 32 };

PORTABLE uint32_t transfer_coins(Stream stream, uint64_t sweep, int round, uint32_t number) {
    return stream_draw(stream, sweep, number, PURPOSE_COINS, (uint32_t)round).word[0];
}

/* Of a sweep of transfers from a reservoir, in a box of `count` molecules. */
PORTABLE uint32_t reservoir_trial_count(Stream stream, uint64_t sweep, int round, uint32_t count) {
    for (uint32_t trials = 0, coins = 0;; trials++) {
        if (trials % COINS_IN_A_DRAW == 0)
            coins = transfer_coins(stream, sweep, round, trials / COINS_IN_A_DRAW);
        if (!(coins >> trials % COINS_IN_A_DRAW & 1) && count-- == 0)
            return trials;
    }
}

/* Gives a ghost's position, and any trial's allowance. */
PORTABLE Draw transfer_draw(Stream stream, uint64_t sweep, int round, uint32_t trial) {
    return stream_draw(stream, sweep, trial, PURPOSE_TRANSFER, (uint32_t)round);
}

/* Gives its species and orientation, or in place of that seeds the growth of either kind of trial.
 */
PORTABLE Draw ghost_draw(Stream stream, uint64_t sweep, int round, uint32_t trial) {
    return stream_draw(stream, sweep, trial, PURPOSE_GHOST, (uint32_t)round);
}

/* In a framework, the place that a ghost tries after `tried` others is drawn for this "molecule".
 */
PORTABLE uint32_t ghost_place_number(uint32_t trial, int tried) {
    return (uint32_t)tried << 26 | trial;
}

PORTABLE Position ghost_position(Draw draw) {
    Position position = {{draw.word[0], draw.word[1], draw.word[2]}};
    return position;
}

PORTABLE Orientation ghost_orientation(Draw draw, int site_count) {
    return site_count > 1 ? orientation_random(draw) : orientation_identity();
}

/* Any of those that have a bit in `open`, with equal chances. */
PORTABLE int ghost_species(uint32_t open, Draw draw) {
    for (uint64_t skipped = (uint64_t)draw.word[3] * (uint32_t)count_bits(open) >> 32; skipped > 0;
         skipped--)
        open &= open - 1;
    return count_bits(~open & (open - 1));
}

/* Insertion k of a species, in the sample taken when `sweep` sweeps are done. */
PORTABLE Position insertion_position(Stream stream, uint64_t sweep, int species, uint32_t k) {
    Draw draw = stream_draw(stream, sweep, k, PURPOSE_WIDOM_POSITION, (uint32_t)species);
    return ghost_position(draw);
}

/* Gives its orientation, or seeds its growth. */
PORTABLE Draw insertion_draw(Stream stream, uint64_t sweep, int species, uint32_t k) {
    return stream_draw(stream, sweep, k, PURPOSE_WIDOM_ORIENTATION, (uint32_t)species);
}

PORTABLE Orientation insertion_orientation(Stream stream, uint64_t sweep, int species, uint32_t k) {
    return orientation_random(insertion_draw(stream, sweep, species, k));
}

#endif
