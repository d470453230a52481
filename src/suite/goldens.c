#include "suite/goldens.h"

#include "arcade/screen.h"
#include "base/file.h"
#include "suite/discover.h"
#include "suite/golden_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define GOLDEN_SUFFIX ".golden"
#define CHAIN_FILE "chain.pin"
#define LARGEST_GOLDEN (256 * MIB)
enum { CELLS_LISTED = 5 };

static bool is_ours(const char *name) {
    return path_ends_with(name, GOLDEN_SUFFIX) || strcmp(name, CHAIN_FILE) == 0;
}

const char *goldens_folder(Pool *pool, const char *scenario) {
    return path_join(pool, path_folder(pool, scenario),
                     pool_printf(pool, "golden/%s", scenario_stem(pool, scenario)));
}

bool goldens_exist(Pool *pool, const char *folder) {
    Names names = {0};
    bool found = false;
    if (!folder_list(pool, folder, &names, NULL)) return false;
    for (size_t i = 0; i < names.count; i++) found |= is_ours(names.items[i]);
    return found;
}

static const char *path_of(Report *report, const Goldens *goldens, const Shot *shot) {
    return path_join(&report->pool, goldens->folder,
                     shot ? pool_printf(&report->pool, "%s" GOLDEN_SUFFIX, shot->name)
                          : CHAIN_FILE);
}

// Null if an earlier one is already there.
static Finding *add_failure(Report *report, const Goldens *goldens, Verdict kind, int64_t step,
                            int line, const char *detail) {
    Finding *finding = report_fail(report, kind, "%s", detail);
    if (!finding) return NULL;
    finding->step = step;
    finding->line = line;
    buffer_put(&finding->command, goldens->command);
    return finding;
}

static int describe_cells(Buffer *out, const Frame *wanted, const Frame *actual) {
    int count = 0;
    for (int index = 0; index < CELLS; index++) {
        if (cells_look_alike(&wanted->cells[index], &actual->cells[index]) ||
            count++ >= CELLS_LISTED)
            continue;
        buffer_printf(out, "\nrow %d, column %d: the golden has %s, the game drew %s",
                      index / COLUMNS, index % COLUMNS, cell_label(&wanted->cells[index]).text,
                      cell_label(&actual->cells[index]).text);
    }
    if (count > CELLS_LISTED) buffer_printf(out, "\nand %d more cells", count - CELLS_LISTED);
    return count;
}

static void compare_screens(Report *report, const Goldens *goldens, const Shot *shot,
                            const Shot *golden, const char *path) {
    Buffer detail = {0};
    const Screen *actual = shot->screens.items, *wanted = golden->screens.items;
    size_t at = 0, count = MIN(shot->screens.count, golden->screens.count);
    for (; at < count && actual[at].seat == wanted[at].seat; at++) {
        detail.size = 0;
        buffer_printf(&detail, "shot \"%s\" differs from %s for seat %d", shot->name, path,
                      actual[at].seat);
        if (describe_cells(&detail, wanted[at].frame, actual[at].frame)) break;
    }
    bool same_seat = at < count && actual[at].seat == wanted[at].seat;
    if (!same_seat)
        detail.size = 0,
        buffer_printf(&detail, "shot \"%s\" captured other seats than %s has", shot->name, path);
    Finding *finding = at == MAX(shot->screens.count, golden->screens.count)
                           ? NULL
                           : add_failure(report, goldens, FAILURE_GOLDEN, shot->step, shot->line,
                                         buffer_text(&detail));
    if (finding && same_seat) {
        finding->seat = actual[at].seat;
        finding->captions[0] = label_printf("now"), finding->captions[1] = label_printf("golden");
        frame_assign(&finding->screens[0], actual[at].frame),
            frame_assign(&finding->screens[1], wanted[at].frame);
    }
    report->pool.failed |= detail.failed;
    buffer_free(&detail);
}

static bool compare_shot(Report *report, const Goldens *goldens, const Shot *shot, Error *error) {
    const char *path = path_of(report, goldens, shot);
    if (!file_exists(path)) {
        Finding *finding = add_failure(
            report, goldens, FAILURE_GOLDEN, shot->step, shot->line,
            pool_printf(&report->pool, "shot \"%s\" has no golden at %s", shot->name, path));
        if (finding)
            finding->seat = shot->screens.items[0].seat,
            frame_assign(&finding->screens[0], shot->screens.items[0].frame);
        return true;
    }
    Buffer text = {0};
    Shot golden = {0};
    bool read = file_read(path, LARGEST_GOLDEN, &text, error) &&
                golden_read(&golden, path, buffer_bytes(&text), error);
    if (read) compare_screens(report, goldens, shot, &golden, path);
    shot_free(&golden);
    buffer_free(&text);
    return read;
}

static bool compare_chain(Report *report, const Goldens *goldens, Error *error) {
    const char *path = path_of(report, goldens, NULL);
    if (!file_exists(path))
        return add_failure(report, goldens, FAILURE_PIN, -1, 0,
                           pool_printf(&report->pool, "there is no pinned chain at %s", path)),
               true;
    Buffer text = {0};
    const Link *moved;
    bool read = file_read(path, LARGEST_GOLDEN, &text, error) &&
                chain_compare(goldens->chain, path, buffer_bytes(&text), &moved, error);
    buffer_free(&text);
    if (!read || !moved) return read;
    Label where = moved->step < 0 ? label_printf("the room's start")
                                  : label_printf("step %" PRId64, moved->step + 1);
    add_failure(
        report, goldens, FAILURE_PIN, moved->step, moved->line,
        pool_printf(&report->pool, "the hash chain in %s first moved at %s", path, where.text));
    return true;
}

// Lists the files of ours that the scenario does not make.
static bool list_leftovers(Report *report, const Goldens *goldens, Names *names, Error *error) {
    Table made = {0};
    *names = (Names){0};
    if (!folder_exists(goldens->folder)) return true;
    if (!folder_list(&report->pool, goldens->folder, names, error)) return false;
    bool noted = !goldens->chain || table_set(&made, bytes_of(CHAIN_FILE), (Bytes){0});
    EACH(shot, &report->shots)
    noted =
        noted && table_set(&made, bytes_of(path_name(path_of(report, goldens, shot))), (Bytes){0});
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (is_ours(names->items[i]) && !table_get(&made, bytes_of(names->items[i])))
            names->items[kept++] = path_join(&report->pool, goldens->folder, names->items[i]);
    names->count = kept;
    table_free(&made);
    return (noted && !report->pool.failed) || fail_memory(error);
}

bool goldens_compare(Report *report, const Goldens *goldens, Error *error) {
    EACH(shot, &report->shots) {
        if (shot->complete && !compare_shot(report, goldens, shot, error)) return false;
    }
    if (!goldens->finished) return true;
    Names leftovers;
    if ((goldens->chain && !compare_chain(report, goldens, error)) ||
        !list_leftovers(report, goldens, &leftovers, error))
        return false;
    if (leftovers.count)
        add_failure(report, goldens, FAILURE_GOLDEN, -1, 0,
                    pool_printf(&report->pool, "%s is orphaned: the scenario no longer makes it",
                                leftovers.items[0]));
    return true;
}

static bool refresh(Report *report, const char *path, Buffer *text, Error *error) {
    Buffer old = {0};
    bool current = !text->failed && file_read(path, LARGEST_GOLDEN, &old, NULL) &&
                   bytes_equal(buffer_bytes(&old), buffer_bytes(text));
    bool written =
        current || (report->pool.failed ? fail_memory(error) : file_write(path, text, error));
    if (!current && written)
        buffer_put(&report->notes, "wrote "), text_add_clean(&report->notes, bytes_of(path)),
            buffer_byte(&report->notes, '\n');
    buffer_free(&old);
    buffer_free(text);
    return written;
}

bool goldens_update(Report *report, const Goldens *goldens, Error *error) {
    Buffer text = {0};
    Names leftovers;
    EACH(shot, &report->shots) {
        golden_write(&text, shot);
        if (!refresh(report, path_of(report, goldens, shot), &text, error)) return false;
    }
    if (goldens->chain) chain_write(goldens->chain, &text);
    if ((goldens->chain && !refresh(report, path_of(report, goldens, NULL), &text, error)) ||
        !list_leftovers(report, goldens, &leftovers, error))
        return false;
    for (size_t i = 0; i < leftovers.count; i++) {
        if (unlink(leftovers.items[i]) != 0) return fail_errno(error, leftovers.items[i]);
        buffer_put(&report->notes, "removed "),
            text_add_clean(&report->notes, bytes_of(leftovers.items[i])),
            buffer_byte(&report->notes, '\n');
    }
    if (leftovers.count) rmdir(goldens->folder);
    return true;
}
