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

static volatile sig_atomic_t taken;
static struct termios original;
static char *shown;

// These two are safe in a signal handler.
static bool switch_over(void) {
    struct termios raw = original;
    cfmakeraw(&raw);
    terminal_needs_redraw = true;
    return tcsetattr(STDIN_FILENO, TCSADRAIN, &raw) == 0 &&
           write(STDOUT_FILENO, enter, sizeof enter - 1) > 0;
}

static bool switch_back(void) {
    return tcsetattr(STDIN_FILENO, TCSADRAIN, &original) == 0 &&
           write(STDOUT_FILENO, leave, sizeof leave - 1) > 0;
}

static void on_quit(int number) { terminal_should_quit = true; }
static void on_resize(int number) { terminal_needs_redraw = true; }

static void on_stop(int number) {
    if (taken) switch_back();
    raise(SIGSTOP);
    if (taken) switch_over();
}

static void on_fatal(int number) {
    if (taken) switch_back();
    signal(number, SIG_DFL);
    raise(number);
}

void terminal_catch_signals(void) {
    static const struct {
        int number;
        void (*handler)(int);
    } handlers[] = {
        {SIGINT, on_quit},     {SIGTERM, on_quit},  {SIGHUP, on_quit},   {SIGQUIT, on_quit},
        {SIGWINCH, on_resize}, {SIGTSTP, on_stop},  {SIGSEGV, on_fatal}, {SIGABRT, on_fatal},
        {SIGBUS, on_fatal},    {SIGILL, on_fatal},  {SIGFPE, on_fatal},  {SIGUSR1, on_fatal},
        {SIGUSR2, on_fatal},   {SIGALRM, on_fatal},
    };
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++)
        sigaction(handlers[i].number, &(struct sigaction){.sa_handler = handlers[i].handler}, NULL);
}

bool terminal_take(void) {
    taken = tcgetattr(STDIN_FILENO, &original) == 0;
    return taken && switch_over();
}

void terminal_give_back(void) {
    fflush(stdout);
    if (taken) switch_back();
    taken = false;
    free(shown);
    shown = NULL;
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
