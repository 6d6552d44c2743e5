/* Straight-line drawing code for metasprite assets.
 *
 * Neighbouring assets with the same layouts form a group, which has one routine for each job. A layout is the offsets
 * of a frame's components; a shape is a layout with flips. Code and tables have a budget, and what does not fit it is
 * left to the runtime's general routines. */
#pragma once
#include "lower/supply.h"

typedef enum { DRAW_MOVE, DRAW_TILES, DRAW_ATTRIBUTES, DRAW_STAMP, DRAW_JOBS } DrawJob;
enum { FIRST_SHAPE = 1 };

typedef struct {
    int first_frame, frame_count;
    int components;      /* of the largest frame */
    IntList layouts;     /* a frame of each that has code; layout i starts at shape FIRST_SHAPE + i * flip_count */
    int clipped_layouts; /* how many of those have code for the edges too */
    bool has_every_layout;
    Function *routines[DRAW_JOBS];
    VEC(Object *) tables; /* by frame; equal ones are shared */
} Group;

typedef struct {
    bool flips_x, flips_y; /* the program can set them */
    int flip_count;        /* 1, 2 or 4 */
    VEC(Group) groups;     /* group number 1 is the first */
} Drawing;

/* Also supplies InstanceGroup, FrameGroup and FrameShape. */
void plan_drawing(Supply *supply, Drawing *drawing);
/* As supply_intrinsic. */
bool build_drawing_call(Supply *supply, Builder *builder, const Routine *routine, const Scalar *arguments,
                        Scalar *result);

bool same_layout(const Frame *a, const Frame *b);
/* Where something of this size starts, from the anchor, once flipped. */
static inline int flip_offset(int offset, int size) { return -offset - size; }
