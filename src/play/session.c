// Play, as a script that grows. Going back and changing the game are both replays of it.
#include "play/session.h"

#include "base/file.h"
#include "play/bookmarks.h"
#include "scenario/write_script.h"
#include "suite/goldens.h"

#include <stdlib.h>

enum { LOG_KEPT = 64 * 1024 };

// However long the play, stopping it to optimise the game would be worse than running slower.
#define PLAY_TIER TIER_BASELINE

struct proctor_session {
    const Game *game;
    Script *script;
    Runner *runner;
    Bookmarks bookmarks;
    Buffer log;
    int64_t work; // of the last callback
};

static void hear(void *context, const Event *event) {
    proctor_session *session = context;
    if (event->kind == EVENT_RETURN) session->work = event->outcome->work;
    if (event->kind != EVENT_LOG) return;
    buffer_keep_tail(&session->log, LOG_KEPT);
    if (event->number) buffer_printf(&session->log, "%s: ", event->name);
    text_add_clean(&session->log, event->value);
    if (event->number) buffer_byte(&session->log, '\n');
}

// Leaves the session as it was on failure.
static bool replay(proctor_session *session, const Game *game, Error *error) {
    RunOptions options = {.verdicts =
                              GAME_VERDICTS & ~(ONLY(VERDICT_REPLAY) | ONLY(VERDICT_RECONNECT)),
                          .lenient = true,
                          .listener = {hear, session},
                          .tier = PLAY_TIER};
    if (!game_is_playable(game))
        return fail(error, "%s does not load; proctor check says why", game->path);
    Runner *runner = runner_new((Subject){game, NULL}, session->script, options, error);
    if (!runner) return false;
    Bookmarks bookmarks = {0};
    session->log.size = 0;
    if (bookmarks_open(&bookmarks, runner))
        runner_run(runner);
    else
        runner_run_out_of_memory(runner);
    if (runner->broken) {
        error_write(error, "%s", runner->error.message);
        bookmarks_free(&bookmarks);
        runner_free(runner);
        return false;
    }
    bookmarks_free(&session->bookmarks);
    runner_free(session->runner);
    session->bookmarks = bookmarks;
    session->runner = runner;
    session->game = game;
    return true;
}

proctor_session *proctor_session_open(const Game *game, const Script *setup, Error *error) {
    proctor_session *session = calloc(1, sizeof *session);
    if (!session || !(session->script = script_like(setup)))
        return free(session), fail_memory(error), NULL;
    RoomSetup *room = &session->script->room;
    room->rules = RULES_ARCADE;
    room->first_seats = MIN(room->first_seats, game_most_seats(game));
    room->seats_used = MIN(room->seats_used, game_most_seats(game));
    if (replay(session, game, error)) return session;
    proctor_session_free(session);
    return NULL;
}

void proctor_session_free(proctor_session *session) {
    if (!session) return;
    bookmarks_free(&session->bookmarks);
    runner_free(session->runner);
    proctor_script_free(session->script);
    buffer_free(&session->log);
    free(session);
}

static bool take(proctor_session *session, Step step, Error *error) {
    Steps *steps = &session->script->steps;
    Runner *runner = session->runner;
    if (runner_is_over(runner) && step.kind != STEP_SHOT) return true;
    if (step.kind == STEP_ADVANCE && steps->count &&
        steps->items[steps->count - 1].kind == STEP_ADVANCE)
        steps->items[steps->count - 1].amount += step.amount;
    else if (!vector_push(steps, step))
        return fail_memory(error);
    runner_step(runner, &step);
    runner_settle(runner);
    return !runner->broken || fail(error, "%s", runner->error.message);
}

bool proctor_session_beat(proctor_session *session, Error *error) {
    if (!take(session, step_of(STEP_ADVANCE, session->script->heartbeat), error)) return false;
    bookmarks_offer(&session->bookmarks, session->runner, &session->log);
    return true;
}

static bool has_every_frame(const Room *room) {
    for (size_t i = 0; i < room->state.members.count; i++)
        if (!room_screen(room, room->state.members.seats[i])) return false;
    return room->state.members.count;
}

bool proctor_session_step(proctor_session *session, proctor_step from, Error *error) {
    Step step;
    if (from.kind == PROCTOR_SHOT && !has_every_frame(runner_room(session->runner)))
        return fail(error, "a seat has no frame yet");
    return step_from_public(session->script, from, &step, error) && take(session, step, error);
}

bool proctor_session_rewind(proctor_session *session, int64_t duration, Error *error) {
    Steps *steps = &session->script->steps;
    int64_t heartbeat = session->script->heartbeat;
    for (int64_t left = MAX(duration / heartbeat, 1) * heartbeat; left && steps->count;) {
        Step *last = &steps->items[steps->count - 1];
        int64_t undone = last->kind == STEP_ADVANCE ? MIN(last->amount, left) : 0;
        left -= undone;
        if (undone == 0 || (last->amount -= undone) == 0) steps->count--;
    }
    if (bookmarks_trim(&session->bookmarks, session->script))
        return bookmarks_resume(&session->bookmarks, session->runner, &session->log, error);
    return replay(session, session->game, error);
}

bool proctor_session_reload(proctor_session *session, const Game *game, Error *error) {
    return replay(session, game, error);
}

void proctor_session_state(proctor_session *session, proctor_play_state *state) {
    Runner *runner = session->runner;
    Finding *worst = runner->findings;
    for (Verdict kind = 0; kind < FINDING_KINDS; kind++)
        if (runner->findings[kind].status > worst->status) worst = &runner->findings[kind];
    *state = (proctor_play_state){(int)session->script->room.first_seats,
                                  session->script->heartbeat,
                                  runner_now(runner) - runner->began,
                                  session->work,
                                  runner->total.memory,
                                  runner_is_over(runner),
                                  worst->status ? finding_name(worst->verdict) : NULL,
                                  buffer_text(&session->log)};
}

Frame *session_screen(const proctor_session *session, int seat) {
    return room_screen(runner_room(session->runner), seat);
}

Report *proctor_session_report(proctor_session *session, Error *error) {
    return run_with_rows(session->game, session->script,
                         (RunOptions){.lenient = true, .tier = PLAY_TIER}, error);
}

// The goldens are what the player saw, so that the recording's first run already checks the replay.
static bool save_goldens(proctor_session *session, const char *path, Error *error) {
    Report *report = report_new(REPORT_CASE, "", "");
    if (!report) return fail_memory(error);
    Goldens goldens = {goldens_folder(&report->pool, path), "", NULL, true};
    report->shots = session->runner->shots;
    bool saved = goldens_update(report, &goldens, error);
    report->shots = (Shots){0};
    proctor_report_free(report);
    return saved;
}

bool proctor_session_save(proctor_session *session, const char *path, Error *error) {
    Script *script = session->script;
    const Room *room = runner_room(session->runner);
    bool can_shoot = !room->state.dead && has_every_frame(room);
    Label name = label_printf("end");
    for (int copy = 2; table_get(&script->shot_names, bytes_of(name.text)); copy++)
        name = label_printf("end-%d", copy);
    if (can_shoot &&
        !proctor_session_step(session, (proctor_step){PROCTOR_SHOT, .name = name.text}, error))
        return false;
    Buffer text = {0};
    script_write(&text, script,
                 path_from(&script->pool, path_folder(&script->pool, path), session->game->path),
                 NULL);
    if (!can_shoot) buffer_put(&text, EXPECT_NO_FAULT);
    text.failed |= script->pool.failed;
    bool saved = file_write(path, &text, error) && save_goldens(session, path, error);
    buffer_free(&text);
    return saved;
}
