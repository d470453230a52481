#include "play/bookmarks.h"

#define BOOKMARK_INTERVAL (2 * SECOND)

static Bookmark *latest(Bookmarks *bookmarks) {
    return bookmarks->count ? &bookmarks->kept[bookmarks->count - 1] : NULL;
}

static void bookmark_free(Bookmark *bookmark) {
    fork_free(bookmark->fork);
    buffer_free(&bookmark->log);
}

bool bookmarks_open(Bookmarks *bookmarks, Runner *runner) {
    bookmarks->lineage = lineage_new(runner_room(runner)->sandbox.instance);
    return bookmarks->lineage;
}

void bookmarks_free(Bookmarks *bookmarks) {
    for (size_t i = 0; i < bookmarks->count; i++) bookmark_free(&bookmarks->kept[i]);
    spares_free(&bookmarks->spares);
    lineage_free(bookmarks->lineage);
    *bookmarks = (Bookmarks){0};
}

// A fork holds neither findings nor controls.
static bool can_fork(const Runner *runner) {
    for (Verdict kind = 0; kind < FINDING_KINDS; kind++)
        if (runner->findings[kind].status) return false;
    return !runner->lanes[ROLE_UNINTERRUPTED] && !runner_is_over(runner);
}

void bookmarks_offer(Bookmarks *bookmarks, Runner *runner, const Buffer *log) {
    const Bookmark *last = latest(bookmarks);
    const Steps *steps = &runner->script->steps;
    int64_t now = runner_now(runner);
    if (now - (last ? last->time : runner->began) < BOOKMARK_INTERVAL || !can_fork(runner)) return;
    Bookmark bookmark = {.fork = fork_take(bookmarks->lineage, runner, last ? last->fork : NULL),
                         .steps = steps->count,
                         .shots = runner->shots.count,
                         .time = now,
                         .advanced = steps->items[steps->count - 1].amount,
                         .total = runner->total};
    buffer_add(&bookmark.log, buffer_bytes(log));
    if (!bookmark.fork || bookmark.log.failed) {
        bookmark_free(&bookmark);
        return;
    }
    if (bookmarks->count == MOST_BOOKMARKS) {
        bookmark_free(bookmarks->kept);
        memmove(bookmarks->kept, bookmarks->kept + 1, --bookmarks->count * sizeof bookmark);
    }
    bookmarks->kept[bookmarks->count++] = bookmark;
}

bool bookmarks_trim(Bookmarks *bookmarks, const Script *script) {
    for (Bookmark *last; (last = latest(bookmarks)); bookmarks->count--) {
        if (last->steps <= script->steps.count &&
            last->advanced <= script->steps.items[last->steps - 1].amount)
            return true;
        bookmark_free(last);
    }
    return false;
}

bool bookmarks_resume(Bookmarks *bookmarks, Runner *runner, Buffer *log, Error *error) {
    const Bookmark *from = &bookmarks->kept[bookmarks->count - 1];
    const Steps *steps = &runner->script->steps;
    if (!fork_rewind(from->fork, runner, &bookmarks->spares, error)) return false;
    while (runner->shots.count > from->shots)
        shot_free(&runner->shots.items[--runner->shots.count]);
    runner->total = from->total;
    log->size = 0;
    buffer_add(log, buffer_bytes(&from->log));
    Step rest = step_of(STEP_ADVANCE, steps->items[from->steps - 1].amount - from->advanced);
    runner_step(runner, &rest);
    for (size_t i = from->steps; i < steps->count; i++) runner_step(runner, &steps->items[i]);
    runner_settle(runner);
    return !runner->broken || fail(error, "%s", runner->error.message);
}
