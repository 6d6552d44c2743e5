/* The rules of the game, for cc65. nespc.h declares what main.nsp makes public. */
#include "nespc.h"

enum { BUTTON_UP = 0x10, BUTTON_DOWN = 0x20, BUTTON_LEFT = 0x40, BUTTON_RIGHT = 0x80 };
enum { HIT_SIDE = 1 | 2, HIT_TOP_OR_BOTTOM = 4 | 8 };
enum { COIN_COUNT = sizeof CoinBoxes / sizeof CoinBoxes[0], HERO_SPEED = 2 };

static const nes_rect hero_start = {120, 128, 16, 16};
static const nes_rect coin_starts[COIN_COUNT] = {{200, 132, 8, 8}, {20, 52, 8, 8}, {124, 208, 8, 8}};
static signed char coin_dx[COIN_COUNT] = {-1, 1, 1};
static signed char coin_dy[COIN_COUNT] = {0, 1, -1};

static signed char axis(unsigned char buttons, unsigned char back, unsigned char forward) {
    if (buttons & back)
        return -HERO_SPEED;
    return buttons & forward ? HERO_SPEED : 0;
}

static void move_coin(unsigned char coin) {
    unsigned char hit = MoveBox(&CoinBoxes[coin], coin_dx[coin], coin_dy[coin]);
    if (hit & HIT_SIDE)
        coin_dx[coin] = -coin_dx[coin];
    if (hit & HIT_TOP_OR_BOTTOM)
        coin_dy[coin] = -coin_dy[coin];
    if (HeroTouches(coin)) {
        ++Score;
        ShowScore();
        CoinBoxes[coin] = coin_starts[Score % COIN_COUNT];
    }
}

void StartGame(void) {
    unsigned char coin;
    HeroBox = hero_start;
    for (coin = 0; coin < COIN_COUNT; ++coin)
        CoinBoxes[coin] = coin_starts[coin];
    ShowScore();
}

void PlayFrame(unsigned char buttons) {
    signed char dx = axis(buttons, BUTTON_LEFT, BUTTON_RIGHT), dy = axis(buttons, BUTTON_UP, BUTTON_DOWN);
    unsigned char coin;
    MoveBox(&HeroBox, dx, dy);
    AnimateHero(dx, dy);
    for (coin = 0; coin < COIN_COUNT; ++coin)
        move_coin(coin);
}
