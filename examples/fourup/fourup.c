// Four Up: drop discs into seven columns; the first to line up four wins. The house plays for a
// side whose player is absent, or has let the turn's time run out.
#include "abi.h"

enum { WIDTH = 7, HEIGHT = 6, LINE = 4, SIDES = 2, NOBODY = -1 };
enum { TOP = 6, LEFT = 25, PITCH = 4, BOLD = 1 };
enum { FINISHED, DID_NOT_FINISH };

#define MILLISECOND ((int64_t)1000000)
#define TURN_TIME (30000 * MILLISECOND)
#define HOUSE_TIME (600 * MILLISECOND)

static struct {
    u8 board[HEIGHT][WIDTH]; // 0, or a side plus one; row 0 is the top
    u32 accounts[SIDES];     // by account, so that a player who reconnects keeps their side
    int cursors[SIDES], turn, discs, winner, over;
    int64_t turn_began;
} game = {.cursors = {WIDTH / 2, WIDTH / 2}, .winner = NOBODY};

// A leaver is still last in the roster during `leave`.
static u32 present;

static int seat_of(int side) {
    for (u32 seat = 0; seat < present; seat++)
        if (room.members[seat].account == game.accounts[side]) return (int)seat;
    return NOBODY;
}

static int side_of(u32 seat) {
    for (int side = 0; side < SIDES; side++)
        if (room.members[seat].account == game.accounts[side]) return side;
    return NOBODY;
}

/* ---- rules ---- */

static int landing_row(int column) {
    int row = HEIGHT - 1;
    while (row >= 0 && game.board[row][column]) row--;
    return row;
}

static int holds(int row, int column, int side) {
    return row >= 0 && row < HEIGHT && column >= 0 && column < WIDTH &&
           game.board[row][column] == side + 1;
}

// The longest line that a disc of this side would be part of, there.
static int line_through(int row, int column, int side) {
    static const int directions[][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
    int longest = 0;
    for (int i = 0; i < 4; i++) {
        int length = 1, down = directions[i][0], across = directions[i][1];
        for (int n = 1; holds(row + n * down, column + n * across, side); n++) length++;
        for (int n = 1; holds(row - n * down, column - n * across, side); n++) length++;
        if (length > longest) longest = length;
    }
    return longest;
}

// Wins if it can, blocks if it must, and otherwise lengthens a line near the middle.
static int house_column(void) {
    static const int from_the_middle[WIDTH] = {3, 2, 4, 1, 5, 0, 6};
    int best = 0, best_score = 0;
    for (int i = 0; i < WIDTH; i++) {
        int column = from_the_middle[i], row = landing_row(column);
        if (row < 0) continue;
        int own = line_through(row, column, game.turn);
        int score = own >= LINE ? 9 : line_through(row, column, !game.turn) >= LINE ? 8 : own;
        if (score > best_score) best = column, best_score = score;
    }
    return best;
}

static void drop(int column) {
    int row = landing_row(column);
    if (row < 0) return;
    game.board[row][column] = (u8)(game.turn + 1);
    if (line_through(row, column, game.turn) >= LINE) game.winner = game.turn;
    game.over = ++game.discs == WIDTH * HEIGHT || game.winner != NOBODY;
    game.turn = !game.turn;
    game.turn_began = room.now;
}

/* ---- the screen ---- */

static Cell disc(int side, u32 rune) {
    return side ? (Cell){.rune = rune, .fg = {1, 255, 210, 60}, .attr = BOLD}
                : (Cell){.rune = rune, .fg = {1, 240, 80, 70}, .attr = BOLD};
}

static Cell side_mark(int side) { return disc(side, side ? 'O' : 'X'); }

static void draw_board(void) {
    const Cell wall = {.rune = 0x2502, .fg = {1, 80, 130, 230}};
    for (int row = 0; row < HEIGHT; row++) {
        int at = (TOP + 2 * row) * COLS + LEFT;
        for (int column = 0; column <= WIDTH; column++, at += PITCH) {
            frame[at] = frame[at + COLS] = wall;
            if (column < WIDTH && game.board[row][column])
                frame[at + PITCH / 2] = side_mark(game.board[row][column] - 1);
        }
    }
    for (int column = 0; column < WIDTH; column++)
        draw_number((TOP + 2 * HEIGHT) * COLS + LEFT + PITCH * column + PITCH / 2, column + 1);
}

static void draw_status(int side) {
    int at = (TOP + 2 * HEIGHT + 2) * COLS + LEFT;
    if (game.over)
        draw(at, game.winner == NOBODY ? "A draw" : game.winner == side ? "You win!" : "You lose");
    else if (game.turn != side)
        draw(at, "Waiting for the other side");
    else {
        int64_t left = game.turn_began + TURN_TIME - room.now;
        at = draw_number(draw(at, "Your turn: "), left > 0 ? (left / MILLISECOND + 999) / 1000 : 0);
        draw(at, "s");
        frame[(TOP - 1) * COLS + LEFT + PITCH * game.cursors[side] + PITCH / 2] = disc(side, 'v');
    }
}

static void render(void) {
    for (u32 seat = 0; seat < present; seat++) {
        clear();
        draw(COLS + 36, "FOUR UP");
        for (int side = 0; side < SIDES; side++) {
            int at = 3 * COLS + (side ? 44 : 4), holder = seat_of(side);
            frame[at] = side_mark(side);
            draw(at + 2, holder == NOBODY ? "the house" : room.members[holder].handle);
        }
        draw_board();
        draw_status(side_of(seat));
        draw((ROWS - 1) * COLS + 17, "Left and Right aim, Enter drops; or press 1 to 7");
        show(seat);
    }
}

/* ---- callbacks ---- */

static void finish(void) {
    int champion = game.winner == NOBODY ? NOBODY : seat_of(game.winner);
    if (champion != NOBODY)
        host_kv_set(champion, text_to_host("wins"), text_to_host("1"), text_to_host("sum"));
    put(present, 2);
    for (u32 seat = 0; seat < present; seat++) {
        int won = (int)seat == champion;
        put(seat, 4), put(won, 8), put(won || game.winner == NOBODY ? 1 : 2, 2), put(FINISHED, 1);
    }
    host_end(flush());
}

static void begin_callback(void) {
    take_context();
    present = room.count;
}

static int play(int column) {
    int was_over = game.over;
    if (!was_over && column != NOBODY) drop(column);
    render();
    if (game.over && !was_over) finish();
    return 0;
}

EXPORT("meta") int meta(void) {
    put_text("fourup"), put_text("Four Up"), put_text("Line up four discs first");
    put(1, 2), put(SIDES, 2), put(0, 2);               // players; no tags
    put_text(""), put_text(""), put_text("");          // the usual lobby labels
    put(1, 1), put_text("Wins"), put(0, 3);            // a leaderboard
    put(0, 2), put(FEATURES, 4), put(0, 2), put(0, 1); // no config; the usual room
    put(6, 2), put(0, 2);                              // wire revision; no extra controls
    return reply();
}

EXPORT("start") int start(void) { return 0; }
EXPORT("close") int close(void) { return 0; }

EXPORT("join") int join(void) {
    begin_callback();
    u32 seat = (u32)take(4);
    for (int side = 0; side < SIDES && side_of(seat) == NOBODY; side++)
        if (seat_of(side) == NOBODY) game.accounts[side] = room.members[seat].account;
    game.turn_began = room.now;
    return play(NOBODY);
}

EXPORT("leave") int leave(void) {
    begin_callback();
    present--;
    return play(NOBODY);
}

EXPORT("input") int input(void) {
    begin_callback();
    int side = side_of((u32)take(4));
    u32 kind = (u32)take(1), rune = (u32)take(4), key = (u32)take(1);
    if (side != game.turn) return 0;
    int *cursor = &game.cursors[side];
    if (kind == 0 && rune >= '1' && rune < '1' + WIDTH) return play(*cursor = (int)rune - '1');
    if (kind != 1) return 0;
    if (key == KEY_LEFT && *cursor > 0) --*cursor;
    if (key == KEY_RIGHT && *cursor < WIDTH - 1) ++*cursor;
    return play(key == KEY_ENTER ? *cursor : NOBODY);
}

EXPORT("wake") int wake(void) {
    begin_callback();
    int64_t allowed = seat_of(game.turn) == NOBODY ? HOUSE_TIME : TURN_TIME;
    return play(room.now - game.turn_began >= allowed ? house_column() : NOBODY);
}
