/* What an NMI shows when it lands at each instruction of the main thread's calls. */
#include "rig.h"

enum { PAINT, SCROLL, SPRITE_ZERO, LAST_LANDING = 120 };

static const char *const statements[] = {
    [PAINT] = ("nes.sprite_set_x($01, A); nes.set_scroll(A, A); nes.set_background_color(nes_color(A)); "
               "nes.set_tile(1, 1, A); nes.set_sprite_palette_color(3, 3, nes_color(A)); nes.sprite_set_x($02, A)"),
    [SCROLL] = "nes.set_scroll(A, A)",
    [SPRITE_ZERO] = "nes.set_sprite_zero(A, A, A, A)",
    NULL};

static int scroll_x(const Ppu *ppu) { return (ppu->next_address & 0x1F) << 3 | ppu->fine_x; }

static int scroll_y(const Ppu *ppu) { return (ppu->next_address >> 5 & 0x1F) << 3 | ppu->next_address >> 12; }

static void check_painted(const Ppu *ppu, int value) {
    const int shown[] = {ppu->oam[7], ppu->oam[11], scroll_x(ppu), scroll_y(ppu), ppu->palette[0], ppu->palette[31]};
    for (int i = 0; i < COUNT_OF(shown); i++)
        assert_int_equal(shown[i], value);
}

static void an_update_shows_whole_or_not_at_all(void **state) {
    Rig *rig = *state;
    rig_start(rig, (Driver){"", NULL, statements, false});
    RIG_DO(rig, PAINT, 0);
    rig_turn_frame(rig);
    for (int landing = 1; landing <= LAST_LANDING; landing++) {
        rig->nmi_countdown = landing;
        RIG_DO(rig, PAINT, landing % 64);
        rig->nmi_countdown = 0;
        check_painted(&rig->console->ppu, (landing - 1) % 64);
        rig_turn_frame(rig);
        check_painted(&rig->console->ppu, landing % 64);
        assert_int_equal(console_peek_ppu(rig->console, NAMETABLE + 33), landing % 64);
    }
}

static void updates_that_always_overrun_still_show(void **state) {
    Rig *rig = *state;
    rig_start(rig, (Driver){"", NULL, statements, false});
    for (int update = 1; update < 20; update++) {
        rig->nmi_countdown = 1;
        RIG_DO(rig, PAINT, update);
        rig_end_update(rig);
        if (update > 1)
            check_painted(&rig->console->ppu, update);
    }
}

/* The NMI must show the call before this one, or this one, and never a mixture or something older. */
static void a_staged_value_is_never_torn_or_missed(void **state) {
    Rig *rig = *state;
    rig_start(rig, (Driver){"", NULL, statements, true});
    const Ppu *ppu = &rig->console->ppu;
    for (int call = SCROLL; call <= SPRITE_ZERO; call++)
        for (int landing = 1; landing <= LAST_LANDING; landing++) {
            int frame = rig->console->frame;
            RIG_DO(rig, call, 2 * landing - 2);
            rig->nmi_countdown = landing;
            RIG_DO(rig, call, 2 * landing - 1);
            rig->nmi_countdown = 0;
            if (rig->console->frame == frame)
                rig_turn_frame(rig);
            int shown = call == SCROLL ? scroll_x(ppu) : ppu->oam[0];
            assert_in_range(shown, 2 * landing - 2, 2 * landing - 1);
            assert_int_equal(call == SCROLL ? scroll_y(ppu) : ppu->oam[3], shown);
            rig_turn_frame(rig);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(an_update_shows_whole_or_not_at_all),
                                       RIG_TEST(updates_that_always_overrun_still_show),
                                       RIG_TEST(a_staged_value_is_never_torn_or_missed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
