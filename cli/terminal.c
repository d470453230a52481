#include "terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

// The other screen, with no cursor and no wrapping; and back.
static const char enter[] = "\x1b[?1049h\x1b[?25l\x1b[?7l",
                  leave[] = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

volatile sig_atomic_t terminal_should_quit, terminal_needs_redraw;

static volatile sig_atomic_t taken, ever_taken, switched;
static struct termios original;
static char *shown;

// These two are safe in a signal handler.
static bool switch_over(void) {
    struct termios raw = original;
    cfmakeraw(&raw);
    terminal_needs_redraw = switched = true;
    return tcsetattr(STDIN_FILENO, TCSADRAIN, &raw) == 0 &&
           write(STDOUT_FILENO, enter, sizeof enter - 1) > 0;
}

static bool switch_back(void) {
    if (!switched) return true;
    switched = false;
    return tcsetattr(STDIN_FILENO, TCSADRAIN, &original) == 0 &&
           write(STDOUT_FILENO, leave, sizeof leave - 1) > 0;
}

static void on_fatal(int number) {
    switch_back();
    signal(number, SIG_DFL);
    raise(number);
}

// Before there is any play to save, quitting need not wait for a compiler.
static void on_quit(int number) {
    if (!ever_taken) on_fatal(number);
    terminal_should_quit = true;
}

static void on_resize(int number) { terminal_needs_redraw = true; }

static void on_stop(int number) {
    switch_back();
    raise(SIGSTOP);
}

// Whatever stopped the process, the shell has had the terminal since.
static void on_continue(int number) {
    if (taken) switch_over();
}

static sighandler_t handler_for(int number) {
    switch (number) {
    case SIGINT:
    case SIGTERM:
    case SIGHUP:
    case SIGQUIT: return on_quit;
    case SIGWINCH: return on_resize;
    case SIGTSTP: return on_stop;
    case SIGCONT: return on_continue;
    case SIGCHLD:
    case SIGURG:
    case SIGTTIN:
    case SIGTTOU: return NULL;
    default: return on_fatal;
    }
}

void terminal_catch_signals(void) {
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction before, wanted = {.sa_handler = handler_for(number)};
        wanted.sa_flags = SA_RESTART;
        if (!wanted.sa_handler || sigaction(number, NULL, &before) != 0) continue;
        // One that is being ignored is not fatal.
        if (wanted.sa_handler != on_fatal || before.sa_handler != SIG_IGN)
            sigaction(number, &wanted, NULL);
    }
}

bool terminal_take(void) {
    ever_taken = taken = tcgetattr(STDIN_FILENO, &original) == 0;
    return taken && switch_over();
}

void terminal_give_back(void) {
    fflush(stdout);
    taken = false;
    switch_back();
    free(shown);
    shown = NULL;
}

// The shell takes the terminal as soon as a parent such as make stops, so it is put right first.
void terminal_suspend(void) {
    switch_back();
    kill(0, SIGTSTP);
}

TerminalSize terminal_size(void) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row ? (TerminalSize){size.ws_row, size.ws_col} : (TerminalSize){25, 80};
}

static const char *next_line(const char *text) {
    const char *end = strchrnul(text, '\n');
    return end + (*end != 0);
}

void terminal_show(char *lines) {
    if (!lines) return;
    bool afresh = terminal_needs_redraw || !shown;
    terminal_needs_redraw = false;
    if (afresh) fputs("\x1b[0m\x1b[2J", stdout);
    const char *old = afresh ? "" : shown, *new = lines;
    for (int row = 1, rows = terminal_size().rows; row <= rows && (*old || *new);
         row++, old = next_line(old), new = next_line(new)) {
        size_t size = strcspn(new, "\n");
        if (size != strcspn(old, "\n") || memcmp(old, new, size) != 0)
            printf("\x1b[%d;1H\x1b[0m\x1b[2K%.*s", row, (int)size, new);
    }
    fflush(stdout);
    clearerr(stdout);
    free(shown);
    shown = lines;
}
