// What a trial does. Each trial leaves out some kinds of move at random, since many bugs need one
// kind to be absent: no wake between two inputs, say.
#include "explore/moves.h"

#include "explore/players.h"

enum { MOST_PLAYERS = 6, SINGLE_BEATS = 6, LONGEST_HOLD = 500, LONGEST_TRIAL = 4000 };
// Of milliseconds: about three days, beyond which a fault would not be one that players meet.
enum { JUMP_BITS = 28 };
#define LONGEST_JUMP (MILLISECOND << JUMP_BITS)

static Random *dice(const Explorer *explorer) { return &explorer->trial->random; }
static const Room *room_of(const Explorer *explorer) { return runner_room(explorer->runner); }

static int64_t skewed(Explorer *explorer, int bits) { return random_skewed(dice(explorer), bits); }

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

// Two draws must not share an expression, whose order differs between compilers.
static Step any_tap(Explorer *explorer) {
    int seat = actor(explorer);
    return input_step(seat, any_input(explorer));
}

static void wait_beats(Explorer *explorer, int64_t beats) {
    if (!explorer->stride)
        explorer_step(explorer, step_of(STEP_ADVANCE, beats * explorer->runner->script->heartbeat));
    else
        for (beats = MIN(beats, 16); beats--;)
            explorer_step(explorer, step_of(STEP_JUMP, explorer->stride));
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
    Step step = any_tap(explorer);
    bool paced = random_one_in(dice(explorer), 3);
    for (int64_t left = skewed(explorer, 6); left--;) {
        explorer_step(explorer, step);
        if (paced) wait_beats(explorer, 1);
    }
}

static void press_together(Explorer *explorer, Input input) {
    const Roster *members = &room_of(explorer)->state.members;
    for (size_t i = 0; i < MIN(members->count, MOST_PLAYERS); i++)
        explorer_step(explorer, input_step(members->seats[i], input));
}

// Lobbies and votes wait for everyone.
static void chorus(Explorer *explorer) { press_together(explorer, any_input(explorer)); }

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
        step_of(
            STEP_JUMP,
            (skewed(explorer, random_one_in(dice(explorer), 4) ? JUMP_BITS : JUMP_BITS / 2) - 1) *
                MILLISECOND));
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

// What has reached new code in one place may well do so in another.
static void borrow(Explorer *explorer) {
    const States *states = &explorer->setting->corpus->by_kind[NEW_CODE];
    if (!states->count) return;
    const Steps *steps = &states->items[random_below(dice(explorer), states->count)]->steps;
    for (size_t left = MIN(steps->count, (size_t)skewed(explorer, 3)); left; left--) {
        const Step *step = &steps->items[steps->count - left];
        if (step->kind == STEP_INPUT) press(explorer, step->input);
        if (step->kind == STEP_JUMP) explorer_step(explorer, *step);
    }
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
    if (explorer->setting->verdicts & ONLY(VERDICT_HIBERNATION) &&
        explorer_affords_copy(explorer, 4))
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
    {borrow, 40},       {chorus, 6},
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

void play_lead(Explorer *explorer) {
    press(explorer, explorer->trial->lead);
    if (random_one_in(dice(explorer), 2)) echo(explorer);
}

void play_nudge(Explorer *explorer) {
    static void (*const nudges[])(Explorer *) = {tap,    tap,    hold,         hold,     hold,
                                                 chorus, borrow, wait_briefly, wait_long};
    random_pick(dice(explorer), nudges)(explorer);
}

// Takes again the step that reached the trial's state, and says how far that leaves the goal.
static uint64_t gauge(Explorer *explorer) {
    const Steps *steps = &explorer->trial->from->steps;
    Step last = steps->items[steps->count - 1];
    if (last.kind == STEP_ADVANCE)
        last = step_of(STEP_ADVANCE, explorer->runner->script->heartbeat);
    explorer_step(explorer, last);
    return explorer->watcher.goal.gap;
}

static void repeat(Explorer *explorer, Step step, bool in_chorus, uint64_t times) {
    if (step.kind == STEP_JUMP || step.kind == STEP_ADVANCE) {
        step.amount *=
            (int64_t)MIN(times, step.kind == STEP_JUMP ? LONGEST_JUMP / SECOND : LONGEST_TRIAL);
        if (times) explorer_step(explorer, step);
        return;
    }
    for (times = MIN(times, LONGEST_HOLD); times--;)
        if (step.kind == STEP_JOIN)
            join(explorer);
        else if (in_chorus)
            press_together(explorer, step.input);
        else
            explorer_step(explorer, step);
}

// Sees how much one step of some kind narrows the goal's gap, and takes as many as should close it.
void play_closer(Explorer *explorer) {
    const Feature *goal = &explorer->trial->goal;
    Step tap = any_tap(explorer);
    Step beat = step_of(STEP_ADVANCE, explorer->runner->script->heartbeat);
    Step steps[] = {
        tap, tap, tap, tap, tap, tap, beat, step_of(STEP_JUMP, SECOND), seat_step(STEP_JOIN, 0)};
    Step step = random_pick(dice(explorer), steps);
    bool in_chorus = random_one_in(dice(explorer), 4);
    explorer->watcher.goal = *goal;
    explorer->compares_waits = true;
    repeat(explorer, step, in_chorus, 1);
    uint64_t gap = gauge(explorer);
    if (gap >= goal->gap) return;
    repeat(explorer, step, in_chorus, gap / (goal->gap - gap) + !(goal->site & SITE_IS_EQUALITY));
    gauge(explorer);
}

void play_on(Explorer *explorer) {
    uint64_t weights[COUNT(moves)];
    for (size_t i = 0; i < COUNT(moves); i++)
        weights[i] = i && random_one_in(dice(explorer), 3) ? 0 : moves[i].weight;
    if (random_one_in(dice(explorer), 3))
        explorer->stride = 100 * MILLISECOND * skewed(explorer, 5);
    const Trial *trial = explorer->trial;
    if (trial->from && !trial->steps.count)
        open_systematically(explorer);
    else if (!trial->steps.count)
        for (int64_t left = MAX(skewed(explorer, random_one_in(dice(explorer), 24) ? 6 : 1),
                                explorer->setting->game->meta.min_players);
             left--;)
            join(explorer);
    for (int made = 0; made < LONGEST_TRIAL &&
                       explorer->runner->total.callbacks < explorer->last_news + trial->patience &&
                       explorer_can_go_on(explorer);
         made++) {
        if (room_of(explorer)->state.members.count)
            moves[random_weighted(dice(explorer), weights, COUNT(moves))].make(explorer);
        else
            join(explorer);
    }
}
