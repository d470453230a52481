// What `play` shows: a seat's screen or the log, a status line and the keys.
#include "play.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

enum { GRID_ROWS = 24, GRID_COLUMNS = 80 };

static const char keys[] =
    "^T seat  ^P pause  ^N step  ^R rewind  ^O shot  ^E hibernate  ^L log  ^C quit\n";

static void add_lines(FILE *out, const char *text, int count) {
    for (; count > 0; count--) {
        size_t size = strcspn(text, "\n");
        fprintf(out, "%.*s\n", (int)size, text);
        text += size + (text[size] != 0);
    }
}

static const char *last_lines(const char *text, int count) {
    const char *at = text + strlen(text);
    for (at -= at > text; at > text && (at[-1] != '\n' || --count > 0);) at--;
    return at;
}

static void add_body(FILE *out, const Play *play, const proctor_play_state *state, int rows) {
    if (play->showing_log) {
        add_lines(out, *state->log ? last_lines(state->log, rows) : "(nothing logged)", rows);
        return;
    }
    char *screen = proctor_session_screen(play->session, play->seat, PROCTOR_ANSI);
    add_lines(out, screen ? screen : "(no frame yet)", rows);
    free(screen);
}

// A narrow terminal cuts the end off, so the figures come after the news.
static void add_status(FILE *out, const Play *play, const proctor_play_state *state,
                       bool too_small) {
    const char *mode = state->over ? "over" : play->paused ? "paused" : "playing";
    fprintf(out, "\x1b[7m %sseat %d", too_small ? "needs 80x24 | " : "", play->seat);
    if (state->seats > 1) fprintf(out, " of 0-%d", state->seats - 1);
    fprintf(out, " | %s %.2fs ", mode, (double)state->time / 1e9);
    if (play_clock() < play->notice_until)
        fprintf(out, "| %.*s ", (int)strcspn(play->notice.message, "\n"), play->notice.message);
    if (state->verdict) fprintf(out, "| %s ", state->verdict);
    fprintf(out, "| work %.2fms | %.1f MiB \x1b[0m\n", (double)state->work / 1e6,
            (double)state->memory / (1 << 20));
}

void play_draw(Play *play) {
    proctor_play_state state;
    proctor_session_state(play->session, &state);
    TerminalSize size = terminal_size();
    int spare = size.rows - GRID_ROWS;
    bool too_small = spare < 0 || size.columns < GRID_COLUMNS;
    // With no rows to spare, these two cover the game's last ones only when they have news.
    bool with_status = spare > 0 || too_small || play->paused || play->showing_log || state.over ||
                       play_clock() < play->notice_until;
    bool with_keys = spare > 1 || play->showing_log || play_clock() < play->keys_until;
    int rows = size.rows - with_status - with_keys;
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) return;
    add_body(out, play, &state, rows < GRID_ROWS ? rows : GRID_ROWS);
    if (with_status) add_status(out, play, &state, too_small);
    if (with_keys) fputs(keys, out);
    fclose(out);
    terminal_show(text);
}
