// What a trial does. Each trial leaves out some kinds of move at random, since many bugs need one
// kind to be absent: no wake between two inputs, say.
#include "explore/players.h"
#include "explore/trial.h"

enum {
    TRIAL_CALLBACKS = 48,
    LONG_TRIAL_CALLBACKS = 600,
    LONG_TRIAL_ODDS = 8,
    MOST_PLAYERS = 6,
    SINGLE_BEATS = 6
};

static Random *dice(const Explorer *explorer) { return &explorer->trial->random; }
static const Room *room_of(const Explorer *explorer) { return runner_room(explorer->runner); }

// Small numbers are the likeliest.
static int64_t skewed(Explorer *explorer, int bits) {
    return 1 + (int64_t)random_below(
                   dice(explorer), UINT64_C(1) << random_below(dice(explorer), (uint64_t)bits + 1));
}

static int some_member(Explorer *explorer) {
    const Roster *members = &room_of(explorer)->state.members;
    return members->count ? members->seats[random_below(dice(explorer), members->count)] : 0;
}

// Usually whoever acted last, since a sequence is mostly one player's.
static int actor(Explorer *explorer) {
    const State *from = explorer->trial->from;
    const Steps *steps =
        explorer->trial->steps.count || !from ? &explorer->trial->steps : &from->steps;
    for (size_t i = steps->count; i-- && !random_one_in(dice(explorer), 6);)
        if (steps->items[i].kind == STEP_INPUT &&
            room_has(room_of(explorer), (int)steps->items[i].seat))
            return (int)steps->items[i].seat;
    return some_member(explorer);
}

static void press(Explorer *explorer, Input input) {
    explorer_step(explorer, input_step(actor(explorer), input));
}
static Input any_input(Explorer *explorer) {
    return likely_input(dice(explorer), &explorer->setting->game->meta);
}

static void wait_beats(Explorer *explorer, int64_t beats) {
    explorer_step(explorer, step_of(STEP_ADVANCE, beats * explorer->runner->script->heartbeat));
}

static void tap(Explorer *explorer) { press(explorer, any_input(explorer)); }
static void tap_oddly(Explorer *explorer) {
    press(explorer, odd_inputs[random_below(dice(explorer), odd_input_count)]);
}

static void follow_hint(Explorer *explorer) {
    const Clues *clues = &explorer->watcher.clues;
    press(explorer,
          clues->hint_count
              ? rune_input(clues->hints[random_below(dice(explorer), clues->hint_count)].wanted)
              : any_input(explorer));
}

static void type_word(Explorer *explorer) {
    int seat = actor(explorer);
    for (int64_t left = skewed(explorer, 4); left--;)
        explorer_step(
            explorer,
            input_step(seat, rune_input((uint32_t)('a' + random_below(dice(explorer), 26)))));
    explorer_step(explorer, input_step(seat, key_input(KEY_ENTER)));
}

static void hold(Explorer *explorer) {
    Step step = input_step(actor(explorer), any_input(explorer));
    bool paced = random_one_in(dice(explorer), 3);
    for (int64_t left = skewed(explorer, 6); left--;) {
        explorer_step(explorer, step);
        if (paced) wait_beats(explorer, 1);
    }
}

// Short waits go a beat at a time, so that the search can stop on any of them.
static void wait_briefly(Explorer *explorer) {
    for (int64_t left = 1 + (int64_t)random_below(dice(explorer), SINGLE_BEATS); left--;)
        wait_beats(explorer, 1);
}

static void wait_long(Explorer *explorer) {
    wait_beats(explorer, skewed(explorer, random_one_in(dice(explorer), 64) ? 13 : 7));
}

static void jump(Explorer *explorer) {
    explorer_step(
        explorer,
        step_of(STEP_JUMP,
                (skewed(explorer, random_one_in(dice(explorer), 4) ? 28 : 14) - 1) * MILLISECOND));
}

static void join(Explorer *explorer) {
    int seats = MIN(room_of(explorer)->capacity + 1,
                    MAX(MOST_PLAYERS, (int)room_of(explorer)->state.members.count + 1));
    int seat = (int)random_below(dice(explorer), (uint64_t)seats);
    for (int left = seats; left && room_has(room_of(explorer), seat); left--)
        seat = (seat + 1) % seats;
    explorer_step(explorer, seat_step(STEP_JOIN, seat));
}

// Every callback draws for every seat, so a crowd slows the search.
static void join_sparingly(Explorer *explorer) {
    if (room_of(explorer)->state.members.count < 3 || random_one_in(dice(explorer), 8))
        join(explorer);
}

// Whatever reached this state may get further a second time, or with something else done first.
static void echo(Explorer *explorer) {
    const State *from = explorer->trial->from;
    if (!from || !from->steps.count) return;
    Step last = from->steps.items[from->steps.count - 1];
    if (last.kind == STEP_ADVANCE && random_one_in(dice(explorer), 8))
        wait_beats(explorer, 1 + (int64_t)random_below(dice(explorer), (uint64_t)from->depth / 2));
    explorer_step(explorer, last);
}

static void leave(Explorer *explorer) {
    explorer_step(explorer, seat_step(STEP_LEAVE, actor(explorer)));
}
static void break_store(Explorer *explorer) {
    explorer_step(explorer,
                  step_of(STEP_STORE, room_of(explorer)->state.store_delay ? 0 : STORE_DOWN));
}
static void close_room(Explorer *explorer) { explorer_step(explorer, step_of(STEP_CLOSE, 0)); }

static void hibernate(Explorer *explorer) {
    if (explorer->setting->verdicts & ONLY(VERDICT_HIBERNATION) && random_one_in(dice(explorer), 4))
        explorer_step(explorer, step_of(STEP_HIBERNATE, 0));
}

static void abandon(Explorer *explorer) {
    for (size_t left = room_of(explorer)->state.members.count; left--;) leave(explorer);
    explorer_step(explorer, step_of(STEP_PAUSE, skewed(explorer, 16) * SECOND));
    hibernate(explorer);
}

static const struct {
    void (*make)(Explorer *explorer);
    uint64_t weight;
} moves[] = {
    {tap, 120},         {follow_hint, 12}, {type_word, 2}, {hold, 16},          {tap_oddly, 2},
    {wait_briefly, 40}, {wait_long, 6},    {jump, 4},      {join_sparingly, 8}, {echo, 16},
    {leave, 8},         {break_store, 2},  {hibernate, 1}, {abandon, 1},        {close_room, 1},
};

// The nth try from a state opens with the nth input that it might want.
static void open_systematically(Explorer *explorer) {
    const Trial *trial = explorer->trial;
    const Meta *meta = &explorer->setting->game->meta;
    size_t turn = trial->try / 2;
    if (trial->try % 2) return;
    if (turn < KEY_RIGHT)
        press(explorer, key_input((uint8_t)(KEY_ENTER + (turn ? KEY_RIGHT - turn : 0))));
    else if ((turn -= KEY_RIGHT) < meta->control_count)
        press(explorer, meta->controls[turn]);
    else
        press(explorer,
              rune_input((uint32_t)(' ' + (turn - meta->control_count) % ('~' - ' ' + 1))));
}

// A wrong rune often resets a lock, but shows what the right one was.
static void follow_lead(Explorer *explorer) {
    const Lead *lead = &explorer->trial->lead;
    press(explorer, lead->kind == LEAD_KEY
                        ? key_input((uint8_t)lead->hint.wanted)
                        : rune_input(lead->kind == LEAD_WISH ? lead->hint.wanted : '~'));
    if (random_one_in(dice(explorer), 2)) echo(explorer);
}

// A comparison may be reached only by one input, so each nudge is followed by that one.
static void close_in(Explorer *explorer) {
    static void (*const nudges[])(Explorer *) = {tap, tap, hold, hold, wait_briefly, wait_long};
    for (int turn = 0; turn < 6; turn++)
        random_pick(dice(explorer), nudges)(explorer), echo(explorer);
}

void play_on(Explorer *explorer) {
    uint64_t weights[COUNT(moves)], total = 0;
    for (size_t i = 0; i < COUNT(moves); i++)
        total += weights[i] = i && random_one_in(dice(explorer), 3) ? 0 : moves[i].weight;
    const Trial *trial = explorer->trial;
    bool has_lead = trial->lead.kind != LEAD_NONE;
    if (has_lead ||
        (trial->from && trial->from->kind != NEW_SCREEN && random_one_in(dice(explorer), 2))) {
        (has_lead ? follow_lead : close_in)(explorer);
        return;
    }
    if (trial->from)
        open_systematically(explorer);
    else
        for (int64_t left = MAX(skewed(explorer, random_one_in(dice(explorer), 24) ? 6 : 1),
                                explorer->setting->game->meta.min_players);
             left--;)
            join(explorer);
    // Some code is reached only by playing on through a stretch where nothing is new.
    uint64_t length = explorer->setting->blind || random_one_in(dice(explorer), LONG_TRIAL_ODDS)
                          ? LONG_TRIAL_CALLBACKS
                          : 1 + random_below(dice(explorer), 2 * (uint64_t)TRIAL_CALLBACKS);
    for (uint64_t made = 0; made < 2 * length && explorer->runner->total.callbacks < length &&
                            explorer_can_go_on(explorer);
         made++) {
        size_t move = 0;
        for (uint64_t roll = random_below(dice(explorer), total); roll >= weights[move]; move++)
            roll -= weights[move];
        if (room_of(explorer)->state.members.count)
            moves[move].make(explorer);
        else
            join(explorer);
    }
}
