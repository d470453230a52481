#include "explore/tactics.h"

#include "explore/moves.h"
#include "explore/players.h"

enum { LEADS_KEPT = 256, MOST_REPAIRS = 32, REPAIR_REACH = 64, PROBE_RUNE = '~' };
enum { LONGEST_RERUN = 400, DRY_SPELL = 4000 };
enum { BLIND_CALLBACKS = 600, SHORTEST_PATIENCE = 16, LONGEST_PATIENCE = 1024 };
#define REWIND_WORK (100 * MICROSECOND)

// Each tactic leaves the trial with neither a state nor a room if it has nothing to offer.
typedef bool Tactic(const Setting *setting, Trial *trial);

static bool go_from(Trial *trial, State *state, void (*play)(Explorer *explorer)) {
    trial->from = state;
    trial->play = play;
    if (state) trial->try = state->tries++;
    return true;
}

static State *rare_state(const Setting *setting, Trial *trial) {
    return corpus_choose_rare(setting->corpus, setting->knowledge, &trial->random);
}

static State *close_state(const Setting *setting, Trial *trial) {
    return corpus_choose_close(setting->corpus, setting->knowledge, &trial->random, &trial->goal);
}

// Opens with at least the last so many steps that led to the state, for the caller to change.
static bool retrace(Trial *trial, State *state, size_t steps) {
    trial->from = state_before(state, steps);
    trial->opening.count = 0;
    return state_add_path(state, trial->from, &trial->opening);
}

// The game compared something typed earlier with another rune: type that one there instead. It may
// have been typed many times, and `skipped` says how many of the latest to pass over.
static bool repair(Trial *trial, State *state, Hint hint, size_t skipped) {
    Steps *steps = &trial->opening;
    size_t back = 0;
    if (!retrace(trial, state, REPAIR_REACH)) return false;
    for (size_t i = 1; !back && i <= MIN(steps->count, REPAIR_REACH); i++)
        if ((!hint.typed || steps->items[steps->count - i].input.rune == hint.typed) && !skipped--)
            back = i;
    if (!back || (!hint.typed && back > 1)) return steps->count = 0, trial->from = NULL, true;
    if (!retrace(trial, state, back)) return false;
    size_t at = steps->count - back;
    if (!hint.typed && !vector_open(steps, at)) return false;
    steps->items[at].input = rune_input(hint.wanted);
    return true;
}

static bool press_first(Trial *trial, State *state, Input input) {
    trial->lead = input;
    trial->from = state;
    trial->play = play_lead;
    return true;
}

// A wrong rune often resets a lock, but shows what the right one was.
static bool take_lead(const Setting *setting, Trial *trial) {
    size_t count = setting->corpus->leads.count;
    for (size_t back = 1; back <= MIN(count, LEADS_KEPT); back++) {
        State *state = setting->corpus->leads.items[count - back];
        const Clues *clues = &state->clues;
        if (!state->probed)
            return state->probed = true, press_first(trial, state, rune_input(PROBE_RUNE));
        if (state->wishes_tried < state->wishes.hint_count)
            return press_first(trial, state,
                               rune_input(state->wishes.hints[state->wishes_tried++].wanted));
        while (clues->hint_count && state->repairs < MOST_REPAIRS) {
            size_t turn = state->repairs++;
            if (!repair(trial, state, clues->hints[turn % clues->hint_count],
                        turn / clues->hint_count))
                return false;
            if (trial->from) return true;
        }
        if (state->keys_owed) return press_first(trial, state, key_input(state->keys_owed--));
    }
    return true;
}

// Makes a move of its own, so many steps before the end of the path to the state.
static bool make_detour(Trial *trial, State *state, size_t back) {
    if (!state) return true;
    state->tries++;
    if (!retrace(trial, state, back)) return false;
    trial->detour = trial->opening.count - MIN(back, trial->opening.count);
    return true;
}

// The step that made a comparison may cost a life or a turn, and a join or a leave cannot be made
// twice, so a nudge may have to go before it.
static bool close_in(const Setting *setting, Trial *trial) {
    State *state = close_state(setting, trial);
    if (!state) return true;
    StepKind last = state->steps.items[state->steps.count - 1].kind;
    return last == STEP_JOIN || last == STEP_LEAVE || random_one_in(&trial->random, 8)
               ? make_detour(trial, state, 1)
               : go_from(trial, state, play_closer);
}

static bool from_distance(const Setting *setting, Trial *trial) {
    return go_from(trial, close_state(setting, trial), play_on);
}

static bool from_screen(const Setting *setting, Trial *trial) {
    return go_from(trial,
                   states_choose_recent(&setting->corpus->by_kind[NEW_SCREEN], &trial->random),
                   play_on);
}

static bool from_rare_code(const Setting *setting, Trial *trial) {
    return go_from(trial, rare_state(setting, trial), play_on);
}

// What led to one item of a menu leads to the next, with one more key on the way.
static bool vary(const Setting *setting, Trial *trial) {
    State *state = rare_state(setting, trial);
    trial->play = play_on;
    return make_detour(trial, state, (size_t)random_skewed(&trial->random, 5));
}

// A fork keeps its luck; the same steps in a room with another seed do not.
static bool reseed(const Setting *setting, Trial *trial) {
    State *state = rare_state(setting, trial);
    if (!state || state->depth > LONGEST_RERUN) return true;
    if (!(trial->room = script_like(state->room))) return false;
    trial->room->room.seed = random_seed(&trial->random);
    trial->play = play_on;
    return state_add_path(state, NULL, &trial->opening);
}

static bool open_room(const Setting *setting, Trial *trial) {
    Random *random = &trial->random;
    Mode mode = random_one_in(random, 6) ? MODE_SOLO : (Mode)random_below(random, 2);
    trial->play = play_on;
    trial->room = cast_room(setting->game, mode, random);
    return trial->room;
}

// Shares of the work: while new code keeps coming, and once it has dried up.
static const struct {
    Tactic *choose;
    uint64_t share, dry_share;
} tactics[TACTICS] = {{open_room, 15, 8},      {take_lead, 7, 12},   {close_in, 7, 25},
                      {from_distance, 10, 25}, {from_screen, 7, 12}, {from_rare_code, 30, 10},
                      {vary, 20, 6},           {reseed, 4, 2}};

// The longer a tactic's trials, the fewer of them make up its share.
static uint64_t odds_of(const Tactician *tactician, size_t tactic) {
    bool is_dry = tactician->callbacks > 2 * tactician->last_news + DRY_SPELL;
    uint64_t share = is_dry ? tactics[tactic].dry_share : tactics[tactic].share;
    return 1 +
           (share << 32) / (tactician->spent[tactic].work / (tactician->spent[tactic].trials + 1) +
                            REWIND_WORK);
}

bool tactics_choose(const Tactician *tactician, const Setting *setting, Trial *trial) {
    trial->patience = BLIND_CALLBACKS;
    if (setting->blind) return open_room(setting, trial);
    // Some code is reached only by playing on through a long stretch where nothing is new.
    trial->patience = random_one_in(&trial->random, 12)
                          ? LONGEST_PATIENCE
                          : (uint64_t)SHORTEST_PATIENCE << random_below(&trial->random, 5);
    uint64_t odds[TACTICS];
    for (size_t i = 0; i < TACTICS; i++) odds[i] = odds_of(tactician, i);
    while (!trial->from && !trial->room) {
        trial->play = NULL;
        trial->tactic = random_weighted(&trial->random, odds, TACTICS);
        odds[trial->tactic] = 0;
        if (!tactics[trial->tactic].choose(setting, trial)) return false;
    }
    state_want_fork(trial->from);
    return true;
}

void tactics_learn(Tactician *tactician, const Trial *trial, bool reached_new_code) {
    tactician->spent[trial->tactic].trials++;
    // A new room costs about a nanosecond for each byte of its memory.
    bool is_new_room =
        tactics[trial->tactic].choose == open_room || tactics[trial->tactic].choose == reseed;
    tactician->spent[trial->tactic].work +=
        (uint64_t)trial->tally.work + (is_new_room ? trial->memory_size : 0);
    tactician->callbacks += trial->tally.callbacks;
    if (reached_new_code) tactician->last_news = tactician->callbacks;
}
