#include "frame.h"

#define COUNT 8

enum Op {
    OP_YIELD,
    OP_LOAD,
    OP_ADD,
    OP_AND,
    OP_XOR,
    OP_GET,
    OP_PUT,
    OP_ADD_VAR,
    OP_PAD,
    OP_HALF,
    OP_NEGATE,
    OP_JUMP,
    OP_IF_ZERO,
    OP_IF_BELOW,
    OP_TIMES,
    OP_LOOP,
    OP_MOVE_X,
    OP_MOVE_Y
};
enum Address { WALKER = 0, BACK = 12, GO = 15, IDLE = 20, SPINNER = 28, SPIN = 30, GUARD = 47, PACE = 49 };

static const u8 script[] = {
    OP_PAD,  OP_AND, 192,       OP_IF_ZERO, IDLE,       OP_IF_BELOW, 128,        BACK,      OP_LOAD,  2,
    OP_JUMP, GO,     OP_LOAD,   2,          OP_NEGATE,  OP_MOVE_X,   OP_ADD_VAR, 0,         OP_PUT,   0,
    OP_GET,  1,      OP_AND,    3,          OP_MOVE_Y,  OP_YIELD,    OP_JUMP,    WALKER,    OP_TIMES, 3,
    OP_GET,  1,      OP_HALF,   OP_XOR,     180,        OP_ADD_VAR,  0,          OP_PUT,    1,        OP_LOOP,
    SPIN,    OP_AND, 7,         OP_MOVE_Y,  OP_YIELD,   OP_JUMP,     SPINNER,    OP_TIMES,  4,        OP_GET,
    2,       OP_ADD, 5,         OP_PUT,     2,          OP_AND,      3,          OP_MOVE_X, OP_YIELD, OP_LOOP,
    PACE,    OP_PAD, OP_AND,    3,          OP_IF_ZERO, GUARD,       OP_GET,     3,         OP_ADD,   1,
    OP_PUT,  3,      OP_NEGATE, OP_MOVE_Y,  OP_JUMP,    GUARD};
static const u8 entries[COUNT] = {WALKER, SPINNER, GUARD, WALKER, GUARD, SPINNER, WALKER, GUARD};

ZP u8 pcs[COUNT], accs[COUNT], count[COUNT], x[COUNT], y[COUNT], vars[4];
ZP u8 sum, mix;
ZP u8 pc, acc;

void init(void) {
    u8 i;
    for (i = 0; i < COUNT; ++i) {
        pcs[i] = entries[i];
        accs[i] = count[i] = x[i] = y[i] = 0;
        vars[i & 3] = i & 3;
    }
    sum = mix = 0;
}

void update(void) {
    u8 i, op, t;
    for (i = 0; i < COUNT; ++i) {
        pc = pcs[i];
        acc = accs[i];
        for (;;) {
            op = script[pc];
            ++pc;
            switch (op) {
            case OP_YIELD: goto yielded;
            case OP_LOAD:
                acc = script[pc];
                ++pc;
                break;
            case OP_ADD:
                acc += script[pc];
                ++pc;
                break;
            case OP_AND:
                acc &= script[pc];
                ++pc;
                break;
            case OP_XOR:
                acc ^= script[pc];
                ++pc;
                break;
            case OP_GET:
                t = script[pc];
                acc = vars[t];
                ++pc;
                break;
            case OP_PUT:
                t = script[pc];
                vars[t] = acc;
                ++pc;
                break;
            case OP_ADD_VAR:
                t = script[pc];
                acc += vars[t];
                ++pc;
                break;
            case OP_PAD: acc = pad; break;
            case OP_HALF: acc >>= 1; break;
            case OP_NEGATE: acc = -acc; break;
            case OP_JUMP: pc = script[pc]; break;
            case OP_IF_ZERO:
                if (acc)
                    ++pc;
                else
                    pc = script[pc];
                break;
            case OP_IF_BELOW:
                t = script[pc];
                ++pc;
                if (acc < t)
                    pc = script[pc];
                else
                    ++pc;
                break;
            case OP_TIMES:
                count[i] = script[pc];
                ++pc;
                break;
            case OP_LOOP:
                if (--count[i])
                    pc = script[pc];
                else
                    ++pc;
                break;
            case OP_MOVE_X:
                t = x[i] + acc;
                x[i] = t;
                break;
            case OP_MOVE_Y:
                t = y[i] + acc;
                y[i] = t;
                break;
            default: UNREACHABLE;
            }
        }
    yielded:
        pcs[i] = pc;
        accs[i] = acc;
        sum += x[i];
        mix += y[i];
    }
    scroll_x = sum;
    scroll_y = mix;
}
