#include "play/bookmarks.h"

#include <stdlib.h>

#define BOOKMARK_INTERVAL (2 * SECOND)
enum { MOST_BOOKMARKS = 16 };

static Bookmark *latest(const Bookmarks *bookmarks) {
    return bookmarks->kept.count ? &bookmarks->kept.items[bookmarks->kept.count - 1] : NULL;
}

static void bookmark_free(Bookmark *bookmark) {
    fork_free(bookmark->fork);
    buffer_free(&bookmark->log);
}

bool bookmarks_open(Bookmarks *bookmarks, Runner *runner) {
    bookmarks->fresh = checkpoint_of_fresh(runner_room(runner)->sandbox.instance);
    return bookmarks->fresh;
}

void bookmarks_free(Bookmarks *bookmarks) {
    EACH(bookmark, &bookmarks->kept) bookmark_free(bookmark);
    free(bookmarks->kept.items);
    spares_free(&bookmarks->spares);
    checkpoint_free(bookmarks->fresh);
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
    Bookmark bookmark = {.fork = fork_take(runner, last ? last->fork : NULL, bookmarks->fresh),
                         .steps = steps->count,
                         .shots = runner->shots.count,
                         .time = now,
                         .advanced = steps->items[steps->count - 1].amount,
                         .total = runner->total};
    buffer_add(&bookmark.log, buffer_bytes(log));
    if (!bookmark.fork || bookmark.log.failed || !vector_push(&bookmarks->kept, bookmark))
        bookmark_free(&bookmark);
    if (bookmarks->kept.count <= MOST_BOOKMARKS) return;
    bookmark_free(bookmarks->kept.items);
    vector_remove(&bookmarks->kept, 0);
}

bool bookmarks_trim(Bookmarks *bookmarks, const Script *script) {
    for (Bookmark *last; (last = latest(bookmarks)); bookmarks->kept.count--) {
        if (last->steps <= script->steps.count &&
            last->advanced <= script->steps.items[last->steps - 1].amount)
            return true;
        bookmark_free(last);
    }
    return false;
}

bool bookmarks_resume(Bookmarks *bookmarks, Runner *runner, Buffer *log, Error *error) {
    const Bookmark *from = latest(bookmarks);
    const Steps *steps = &runner->script->steps;
    if (!fork_rewind(from->fork, runner, &bookmarks->spares, bookmarks->fresh, error)) return false;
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
