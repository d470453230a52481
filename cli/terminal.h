// The terminal that `play` takes over, and gives back after any exit or signal.
#pragma once

#include "cli.h"

#include <signal.h>

// Set by signals, and cleared by whoever acts on them.
extern volatile sig_atomic_t terminal_should_quit, terminal_needs_redraw;

// Call before the library first runs a guest: its own handlers pass on to those already there.
void terminal_catch_signals(void);

bool terminal_take(void);
void terminal_give_back(void);

// Stops the whole job, as Ctrl-Z does on a terminal that is not raw.
void terminal_suspend(void);

typedef struct {
    int rows, columns;
} TerminalSize;

TerminalSize terminal_size(void);

// Shows these lines, writing only those that have changed. Takes the text.
void terminal_show(char *lines);

// A key, a character, or a control character as its own code.
typedef struct {
    proctor_key key;
    uint32_t rune;
} Keystroke;

// Waits up to that long for one. False if none came.
bool terminal_read(int milliseconds, Keystroke *keystroke);
