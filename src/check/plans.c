// What check puts a game through. docs/check.md describes each plan.
#include "check/plan.h"

#include "explore/players.h"

enum {
    MOST_ROOMS = 400,
    DEFAULT_FULL_ROOM = 64,
    HELD_KEY = 90,
    SMOKE_HIBERNATIONS = 8,
    ENCORE_MOVES = 4,
    ENCORE_TURNS = 50,
    MOST_KEYS_FILLED = 256
};

static void hibernate(Plan *plan) { plan_step(plan, step_of(STEP_HIBERNATE, 0)); }
static void leave(Plan *plan, int seat) { plan_step(plan, seat_step(STEP_LEAVE, seat)); }
static void pause_for(Plan *plan, int64_t duration) {
    plan_step(plan, step_of(STEP_PAUSE, duration));
}

static bool open_room(Plan *plan, Mode mode, int seats) {
    bool live = plan_prepare(plan, mode) && plan_start(plan, plan_usual_seats(plan, seats));
    plan_await_frames(plan);
    return live;
}

static void leave_all(Plan *plan) {
    while (plan_members(plan)) leave(plan, plan_member(plan, 0));
}

static void modes(Plan *plan) {
    for (Mode mode = MODE_QUICK; mode <= MODE_SOLO; mode++) {
        // A room may be closed, or left, before anything has happened in it.
        if (plan_prepare(plan, mode)) plan_start(plan, 0);
        if (plan_prepare(plan, mode) && plan_start(plan, 1)) leave_all(plan);
        if (!plan_prepare(plan, mode) || !plan_start(plan, 0)) continue;
        hibernate(plan);
        for (int seat = 0; seat < plan_usual_seats(plan, 2); seat++)
            plan_join(plan, seat), plan_play(plan, seat < 2 ? 12 : 0);
        plan_play(plan, 50);
        hibernate(plan);
        plan_play(plan, 30);
    }
}

// Each of the cast, in each of the first seats.
static void identities(Plan *plan) {
    int seats = plan_usual_seats(plan, 4);
    for (int first = 0; first < CAST_SIZE; first += seats) {
        Script *script = plan_prepare(plan, MODE_QUICK);
        if (!script) return;
        plan->report->pool.failed |= !cast_players(script, (size_t)first, MIN(seats, CAST_SIZE));
        plan_start(plan, seats);
        plan_await_frames(plan);
        plan_play(plan, 20);
        leave_all(plan);
    }
}

// An input may end the room; the rest go to a new one.
static void send(Plan *plan, Input input, int *sent) {
    if (!plan_is_live(plan) && *sent < MOST_ROOMS * 2) open_room(plan, MODE_PRIVATE, 2);
    if (!plan_members(plan)) return;
    plan_step(plan, input_step(plan_member(plan, *sent / HELD_KEY % plan_members(plan)), input));
    if (++*sent % 3 == 0) plan_beats(plan, 1);
}

static void send_each(Plan *plan, int *sent) {
    const Meta *meta = &plan->check->game->meta;
    for (int key = KEY_RIGHT; key >= KEY_ENTER; key--) send(plan, key_input((uint8_t)key), sent);
    for (size_t i = 0; i < meta->control_count; i++) send(plan, meta->controls[i], sent);
    for (size_t i = 0; i < odd_input_count; i++) send(plan, odd_inputs[i], sent);
}

static void inputs(Plan *plan) {
    int sent = 0;
    send_each(plan, &sent);
    for (uint32_t rune = ' '; rune <= '~'; rune++) send(plan, rune_input(rune), &sent);
    plan_play(plan, 40);
    send_each(plan, &sent);
    hibernate(plan);
    plan_play(plan, 10);
}

// Far enough to reach any edge of the grid, or the end of a short game.
static void held_keys(Plan *plan) {
    static const uint8_t keys[] = {KEY_UP, KEY_LEFT, KEY_DOWN, KEY_RIGHT, KEY_BACKSPACE, KEY_ENTER};
    for (size_t i = 0; i < COUNT(keys); i++) {
        if (!plan_is_live(plan)) open_room(plan, MODE_PRIVATE, 1);
        for (int held = 0; held < (keys[i] >= KEY_LEFT ? HELD_KEY : HELD_KEY / 3); held++) {
            plan_step(plan, input_step(0, key_input(keys[i])));
            plan_beats(plan, held % 6 == 5);
        }
    }
}

static void come_and_go(Plan *plan, int seat) {
    leave(plan, seat);
    plan_play(plan, 16);
    plan_join(plan, seat);
    plan_play(plan, 16);
}

static void roster(Plan *plan) {
    int seats = plan_usual_seats(plan, 3);
    for (int leaver = 0;
         leaver < MIN(seats, 3) && open_room(plan, leaver % 2 ? MODE_QUICK : MODE_PRIVATE, 3);
         leaver++) {
        int seat = leaver == 2 ? seats - 1 : leaver;
        plan_play(plan, 30);
        come_and_go(plan, seat);
        hibernate(plan);
        // Straight back, with no callback between; then somebody new takes the place.
        leave(plan, seat);
        plan_join(plan, seat);
        leave(plan, (seat + 1) % seats);
        plan_join(plan, seats);
        plan_play(plan, 16);
        while (plan_members(plan))
            leave(plan, plan_member(plan, leaver ? plan_members(plan) - 1 : 0)),
                plan_beats(plan, 1);
    }
}

static void full_room(Plan *plan) {
    int seats = game_most_seats(plan->check->game);
    if (plan->check->options->full)
        plan->work_limit *= 20;
    else
        seats = MIN(seats, MAX(DEFAULT_FULL_ROOM, plan->check->game->meta.min_players));
    if (!plan_prepare(plan, MODE_QUICK) || !plan_start(plan, seats)) return;
    plan_await_frames(plan);
    // Every callback draws for every seat, so a large room gets fewer.
    plan_play(plan, 600 / seats / 2);
    plan_step(plan, input_step(seats - 1, key_input(KEY_ENTER)));
    plan_step(plan, input_step(seats - 1, key_input(KEY_DOWN)));
    leave(plan, seats / 2);
    leave(plan, 0);
    plan_join(plan, seats);
    if (seats <= 16) hibernate(plan);
    plan_join(plan, 0);
    plan_play(plan, 600 / seats / 2);
}

static void rejoin_all(Plan *plan, int seats) {
    for (int seat = seats; seat--;) plan_join(plan, seat);
    plan_play(plan, 30);
}

// As on the arcade: everyone leaves, the room hibernates once its grace is up, and they come back.
static void abandon(Plan *plan, int64_t absence) {
    int seats = plan_members(plan);
    if (!seats) return;
    Lifecycle lifecycle = runner_room(plan->runner)->lifecycle;
    leave_all(plan);
    if (lifecycle == LIFECYCLE_RESIDENT)
        plan_beats(plan, 60);
    else
        pause_for(plan, MIN(absence, ABANDON_GRACE));
    if (absence > ABANDON_GRACE) hibernate(plan), pause_for(plan, absence);
    if (lifecycle == LIFECYCLE_RESIDENT) plan_beats(plan, 2);
    rejoin_all(plan, seats);
}

static void lifecycles(Plan *plan) {
    // Residence is only the arcade's to grant; without it such a game is resumable.
    bool resident = plan->check->game->meta.lifecycle == LIFECYCLE_RESIDENT;
    for (int turn = 0; turn < 2 + resident; turn++) {
        Script *script = plan_prepare(plan, turn == 1 ? MODE_SOLO : MODE_PRIVATE);
        if (script && turn == 2) script->room.lifecycle = LIFECYCLE_RESUMABLE;
        if (!script || !plan_start(plan, 0)) continue;
        plan_beats(plan, 2);
        for (int seat = 0; seat < plan_usual_seats(plan, 2); seat++)
            plan_step(plan, seat_step(STEP_JOIN, seat));
        plan_play(plan, 20);
        abandon(plan, turn ? 49 * 24 * HOUR + 18 * HOUR : 20 * SECOND);
        abandon(plan, 5 * HOUR);
    }
}

static void jitter(Plan *plan) {
    open_room(plan, MODE_PRIVATE, 2);
    for (int i = 0; i < 200 && plan_is_live(plan); i++) {
        int64_t beat = plan->script->heartbeat / MICROSECOND;
        int64_t gap =
            i % 50 == 49  ? (int64_t)(1 + random_below(&plan->random, 5)) * 1000000 // a stall
            : i % 10 == 9 ? beat * (int64_t)(2 + random_below(&plan->random, 4))    // skipped beats
            : i % 10 == 0 ? i % 20 * 10 // and catching up
                          : beat / 2 + (int64_t)random_below(&plan->random, (uint64_t)beat);
        plan_step(plan, step_of(STEP_JUMP, gap * MICROSECOND));
        if (i % 4 == 0)
            plan_step(plan, input_step(plan_member(plan, i / 4 % 2),
                                       likely_input(&plan->random, &plan->check->game->meta)));
        if (i == 170) hibernate(plan);
    }
}

// What the game writes, and a small number for any key that it only reads.
static void note_stored(void *context, const Event *event) {
    Table *seen = context;
    if (seen->pairs.count >= MOST_KEYS_FILLED || seen->bytes > MIB) return;
    if (event->kind == EVENT_STORE) table_set(seen, event->key, event->value);
    if (event->kind == EVENT_LOAD && !table_get(seen, event->key))
        table_set(seen, event->key, bytes_of("7"));
}

static void use_store(Plan *plan, int64_t first, int64_t second) {
    plan_step(plan, step_of(STEP_STORE, first));
    for (int seat = 0; seat < plan_usual_seats(plan, 2); seat++)
        plan_step(plan, seat_step(STEP_JOIN, seat));
    plan_play(plan, 30);
    plan_step(plan, step_of(STEP_STORE, second));
    come_and_go(plan, 0);
    for (int i = 0; i < 24; i++)
        plan_step(plan, input_step(0, key_input(KEY_ENTER))), plan_beats(plan, i % 2);
    leave_all(plan);
}

static void store(Plan *plan) {
    static const int64_t answers[][2] = {
        {0, 0}, {0, 0}, {STORE_DOWN, STORE_DOWN}, {0, STORE_DOWN}, {STORE_DOWN, 0}};
    Table seen = {0};
    for (size_t turn = 0; turn < COUNT(answers); turn++) {
        Script *script = plan_prepare(plan, MODE_PRIVATE);
        if (!script || (turn && !seen.pairs.count)) break;
        EACH(player, &script->room.players)
        plan->report->pool.failed |= !table_merge(&player->store, &seen);
        plan->options.listener = (Listener){note_stored, &seen};
        if (plan_start(plan, 0)) use_store(plan, answers[turn][0], answers[turn][1]);
    }
    plan_finish(plan);
    table_free(&seen);
}

// Takes the first `count` of the smoke script's steps, with so many hibernations spread among them.
static bool follow_smoke(Plan *plan, size_t count, size_t hibernations) {
    if (!plan_prepare_smoke(plan) || !plan_start(plan, 0)) return false;
    for (size_t i = 0; i < count; i++) {
        plan_step(plan, plan->check->smoke->steps.items[i]);
        if ((i + 1) * hibernations / count != i * hibernations / count) hibernate(plan);
    }
    return plan_is_live(plan);
}

static size_t smoke_length(const Plan *plan) {
    return plan->check->smoke ? plan->check->smoke->steps.count : 0;
}

static void smoke(Plan *plan) {
    if (!follow_smoke(plan, smoke_length(plan), SMOKE_HIBERNATIONS)) return;
    plan_await_frames(plan);
    abandon(plan, 5 * HOUR);
}

// The smoke script reaches real play, where a player who leaves has something to lose.
static void smoke_leavers(Plan *plan) {
    for (int turn = 0; turn < 2; turn++) {
        if (!follow_smoke(plan, smoke_length(plan) * (size_t)(turn + 1) / 3, 0)) continue;
        leave(plan, plan_member(plan, turn ? 0 : plan_members(plan) - 1));
        plan_play(plan, 40);
        // Whatever is waiting on a timer can now run out.
        for (int i = 0; i < 40; i++) plan_step(plan, step_of(STEP_JUMP, 5 * SECOND));
    }
}

// A script shows its game's central move once. Made again and again, that move meets the rarer
// outcomes: a win, a bust, a bonus round.
static void smoke_encore(Plan *plan) {
    const Step *latest[ENCORE_MOVES];
    size_t count = 0;
    for (size_t i = smoke_length(plan); i-- && count < ENCORE_MOVES;)
        if (plan->check->smoke->steps.items[i].kind == STEP_INPUT)
            latest[count++] = &plan->check->smoke->steps.items[i];
    if (!count || !follow_smoke(plan, smoke_length(plan), 0)) return;
    for (int turn = 0; turn < ENCORE_TURNS; turn++) {
        size_t reach = 1 + random_below(&plan->random, count);
        plan_step(plan, *latest[random_below(&plan->random, reach)]);
        for (int i = 0; i < 3; i++) plan_step(plan, step_of(STEP_JUMP, SECOND));
    }
}

static void reconnect(Plan *plan) {
    for (int turn = 0; turn < 3; turn++) {
        plan->options.verdicts |= ONLY(VERDICT_RECONNECT);
        if (turn == 2 ? !follow_smoke(plan, smoke_length(plan) / 2, 0)
                      : !open_room(plan, turn ? MODE_SOLO : MODE_PRIVATE, 2))
            continue;
        plan_play(plan, turn == 2 ? 0 : 40);
        plan_step(plan, input_step(0, key_input(KEY_ENTER)));
        come_and_go(plan, 0);
        come_and_go(plan, plan_member(plan, 0));
    }
}

static void replay(Plan *plan) {
    plan->options.verdicts |= ONLY(VERDICT_REPLAY);
    open_room(plan, MODE_PRIVATE, 2);
    plan_play(plan, 120);
}

static void hibernation(Plan *plan) {
    for (int turn = 0; turn < 16; turn++) {
        if (!plan_is_live(plan)) open_room(plan, turn % 2 ? MODE_PRIVATE : MODE_QUICK, 2);
        // One moment comes straight after an input, and the next straight after a wake.
        if (turn % 2)
            plan_step(plan, input_step(plan_member(plan, 0),
                                       likely_input(&plan->random, &plan->check->game->meta)));
        hibernate(plan);
        plan_play(plan, 2 + 3 * turn);
    }
}

void plan_play_on(Plan *plan, uint64_t callbacks) {
    for (int rooms = 0;
         rooms < 8 * MOST_ROOMS && plan->report->tally.callbacks < callbacks && !plan->faulted;
         rooms++) {
        open_room(plan, (Mode)(rooms % 3), 2);
        plan_play(plan, (int)MIN(callbacks - plan->report->tally.callbacks, 1000));
        plan_finish(plan);
    }
}

const PlanEntry plans[] = {
    {"full room", full_room},
    {"input soak", plan_input_soak},
    {"idle soak", plan_idle_soak},
    {"smoke.yaml", smoke},
    {"hibernation", hibernation},
    {"smoke.yaml with leavers", smoke_leavers},
    {"smoke.yaml played on", smoke_encore},
    {"roster", roster},
    {"modes", modes},
    {"lifecycles", lifecycles},
    {"store", store},
    {"inputs", inputs},
    {"held keys", held_keys},
    {"reconnect", reconnect},
    {"jitter", jitter},
    {"identities", identities},
    {"replay", replay},
    {0},
};
