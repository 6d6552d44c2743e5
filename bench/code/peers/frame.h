/* The frame loop of every peer.c. A kernel defines init() and update(), reads pad, and sets
 * scroll_x and scroll_y. It marks each global RAM or ZP, the RAM ones first: under cc65 the
 * last mark also places the static locals. cc65 takes the loop itself from frame.s. */
typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;

enum { A = 0x01, B = 0x02, SELECT = 0x04, START = 0x08, UP = 0x10, DOWN = 0x20, LEFT = 0x40, RIGHT = 0x80 };

void init(void);
void update(void);

#ifdef __CC65__

#define RAM _Pragma("bss-name(\"BSS\")") static
#define ZP _Pragma("bss-name(\"ZEROPAGE\")") static
#define STRIPED
#define INLINE static
#define NOINLINE static
#define UNREACHABLE
/* array[index + offset] with no 16-bit sum */
#define AT(array, index, offset) ((array) + (offset))[index]

extern u8 pad, scroll_x, scroll_y;
#pragma zpsym("pad")
#pragma zpsym("scroll_x")
#pragma zpsym("scroll_y")

#else /* oscar64 */

#define RAM static
#define ZP static __zeropage
#define STRIPED __striped
#define INLINE static inline
#define NOINLINE static __noinline
#define UNREACHABLE __assume(false)
#define AT(array, index, offset) (array)[(index) + (offset)]

#define PORT(address) (*(volatile u8 *)(address))

ZP u8 pad, scroll_x, scroll_y;
ZP volatile u8 ticks;

__asm nmi { inc ticks rti }

int main(void) {
    u8 seen = PORT(0x2002);
    while (PORT(0x2002) < 0x80) {
    }
    while (PORT(0x2002) < 0x80) {
    }
    init();
    seen = PORT(0x2002);
    while (PORT(0x2002) < 0x80) {
    }
    PORT(0x2000) = 0x80;
    PORT(0x2001) = 0x1E;
    for (;;) {
        __asm volatile {
            lda ticks wait : cmp ticks beq wait lda scroll_x sta $2005 lda scroll_y sta $2005 lda #$01 sta $4016
                lda #$80 sta pad sta $4016 next : lda $4016 lsr ror pad bcc next
        } update();
    }
    return 0;
}

#pragma data(boot)
__export struct Vectors { void *nmi, *reset, *irq; } vectors = {nmi, (void *)0xFF80, nullptr};
#pragma data(data)

#endif
