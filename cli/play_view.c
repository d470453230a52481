// What `play` shows: a seat's screen or the log, and a status line.
#include "play.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

enum { GRID_ROWS = 24, GRID_COLUMNS = 80 };

static void add_lines(FILE *out, const char *text, int count) {
    for (; count > 0; count--) {
        size_t size = strcspn(text, "\n");
        fprintf(out, "%.*s\n", (int)size, text);
        text += size + (text[size] != 0);
    }
}

static const char *last_lines(const char *text, int count) {
    const char *at = text + strlen(text);
    for (at -= at > text; at > text && (at[-1] != '\n' || --count);) at--;
    return at;
}

static void add_status(FILE *out, const Play *play, const proctor_play_state *state,
                       TerminalSize size) {
    const char *mode = state->over         ? "over"
                       : play->paused      ? "paused"
                       : play->showing_log ? "log"
                                           : "playing";
    fprintf(out, "\x1b[7m seat %d of %d | %s %.1fs | work %.2fms | %.1f MiB ", play->seat,
            state->seats, mode, (double)state->time / 1e9, (double)state->work / 1e6,
            (double)state->memory / (1 << 20));
    if (play_clock() < play->notice_until)
        fprintf(out, "| %.*s ", (int)strcspn(play->notice.message, "\n"), play->notice.message);
    else if (state->verdict)
        fprintf(out, "| %s ", state->verdict);
    else if (size.columns < GRID_COLUMNS || size.rows < GRID_ROWS)
        fputs("| needs 80x24 ", out);
    fputs("\x1b[0m\n^T seat ^P pause ^N step ^R rewind ^O shot ^E hibernate ^L log ^C quit\n", out);
}

void play_draw(Play *play) {
    proctor_play_state state;
    proctor_session_state(play->session, &state);
    TerminalSize size = terminal_size();
    // With no row to spare, the status covers the game's last one only when it has news.
    bool has_news = play->paused || play->showing_log || state.over ||
                    play_clock() < play->notice_until || size.rows < GRID_ROWS;
    int rows = size.rows > GRID_ROWS || !has_news ? GRID_ROWS : size.rows - 1;
    char *text = NULL,
         *screen = play->showing_log
                       ? NULL
                       : proctor_session_screen(play->session, play->seat, PROCTOR_ANSI);
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        const char *log =
            *state.log ? last_lines(state.log, rows) : "(the game has logged nothing)";
        add_lines(out, play->showing_log ? log : screen ? screen : "(no frame yet)", rows);
        add_status(out, play, &state, size);
        fclose(out);
        terminal_show(text);
    }
    free(screen);
}
