// usage: bench_wakes GAME SEATS WAKES
// Drives a room through the C API. Prints the nanoseconds that a wake takes, and how many of those
// are spent inside the callback.
#include <proctor/proctor.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static bool take(proctor_room *room, proctor_step step, proctor_row *row, proctor_error *error) {
    if (!proctor_room_step(room, step, row, error)) return false;
    if (row->faulted) snprintf(error->message, sizeof error->message, "%s faulted", row->callback);
    return !row->faulted;
}

static bool measure(proctor_room *room, long seats, long wakes, proctor_error *error) {
    proctor_row row;
    for (int seat = 0; seat < seats; seat++)
        if (!take(room, (proctor_step){PROCTOR_JOIN, .seat = seat}, &row, error)) return false;
    const proctor_step beat = {PROCTOR_ADVANCE, .nanoseconds = 50000000}, wake = {PROCTOR_WAKE};
    double began = now(), inside = 0;
    for (long i = 0; i < wakes; i++) {
        if (!take(room, beat, &row, error) || !take(room, wake, &row, error)) return false;
        inside += (double)row.latency_ns;
    }
    printf("%.0f %.0f\n", (now() - began) / (double)wakes, inside / (double)wakes);
    return true;
}

int main(int count, char **arguments) {
    proctor_error error = {"usage: bench_wakes GAME SEATS WAKES"};
    proctor_game *game = count == 4 ? proctor_game_load(arguments[1], &error) : NULL;
    proctor_script *script = game ? proctor_script_new(&error) : NULL;
    proctor_room *room =
        script && proctor_script_set(script, "limits", "{deadline: 1m, memory: 1GiB}", &error)
            ? proctor_room_open(game, script, &error)
            : NULL;
    bool measured = room && measure(room, strtol(arguments[2], NULL, 10),
                                    strtol(arguments[3], NULL, 10), &error);
    if (!measured) fprintf(stderr, "%s\n", error.message);
    proctor_room_free(room);
    proctor_script_free(script);
    proctor_game_free(game);
    return !measured;
}
