/* Linked C and assembly, as lowering sees it: a block of ROM, one of RAM and one of zero page. Arguments and results
 * pass through the start of that RAM, in the packed layout, and stubs in the ROM do the rest. */
#pragma once
#include "front/tree.h"
#include "ir/ir.h"

/* A routine that is `external` or `public`. */
typedef struct {
    Routine *routine;
    int result_offset;
    IntList offsets; /* by parameter */
    int entry;       /* external: where its stub is in the ROM */
    /* public: whether linked code names it, and the external routines whose files lead to a file that does */
    bool is_imported;
    RoutineList importers;
    Function *function; /* public; set by lowering: what its stub calls, or NULL when nothing can */
} ForeignRoutine;

typedef enum { FOREIGN_ROM, FOREIGN_RAM, FOREIGN_ZERO_PAGE, FOREIGN_AREA_COUNT } ForeignArea;

typedef struct {
    VEC(ForeignRoutine *) routines;
    VariableList variables; /* the public ones */
    int sizes[FOREIGN_AREA_COUNT];
    uint8_t *code;                     /* filled in once everything has an address */
    int start_entry;                   /* sets up the C runtime */
    Object *areas[FOREIGN_AREA_COUNT]; /* set by lowering */
    Object **variable_objects;         /* likewise */
} Foreign;
