// Bytes from the terminal into keystrokes: UTF-8, and the escape sequences of keys.
#include "terminal.h"

#include <poll.h>
#include <unistd.h>
#include <utf8proc.h>

// The rest of a sequence comes at once; a lone escape is the key.
enum { ESCAPE = 0x1B, SEQUENCE_MILLISECONDS = 30, NOTHING = -1, LONGEST_SEQUENCE = 64 };

static int held = NOTHING;

static int next_byte(int milliseconds) {
    int byte = held;
    held = NOTHING;
    uint8_t got;
    if (byte != NOTHING || poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) <= 0)
        return byte;
    if (read(STDIN_FILENO, &got, 1) == 1) return got;
    terminal_should_quit = true;
    return NOTHING;
}

// A sequence for any other key is swallowed whole, so that its letters are not typed.
static bool read_sequence(Keystroke *keystroke) {
    static const proctor_key arrows[] = {PROCTOR_KEY_UP, PROCTOR_KEY_DOWN, PROCTOR_KEY_RIGHT,
                                         PROCTOR_KEY_LEFT};
    int byte = next_byte(SEQUENCE_MILLISECONDS);
    if (byte != '[' && byte != 'O') {
        held = byte;
        keystroke->key = PROCTOR_KEY_ESC;
        return true;
    }
    for (int length = 0; (byte = next_byte(SEQUENCE_MILLISECONDS)) >= ' ' && byte < '@' &&
                         length < LONGEST_SEQUENCE;
         length++) {
    }
    if (byte >= 'A' && byte <= 'D') keystroke->key = arrows[byte - 'A'];
    return keystroke->key;
}

static bool read_character(int lead, Keystroke *keystroke) {
    uint8_t bytes[4] = {(uint8_t)lead};
    int size = (uint8_t)utf8proc_utf8class[lead];
    for (int i = 1; i < size; i++) {
        int byte = next_byte(4 * SEQUENCE_MILLISECONDS);
        if ((byte & 0xC0) != 0x80) return held = byte, false;
        bytes[i] = (uint8_t)byte;
    }
    utf8proc_int32_t rune;
    if (utf8proc_iterate(bytes, size, &rune) <= 0) return false;
    keystroke->rune = (uint32_t)rune;
    return utf8proc_category(rune) != UTF8PROC_CATEGORY_CC;
}

bool terminal_read(int milliseconds, Keystroke *keystroke) {
    int byte = next_byte(milliseconds);
    *keystroke = (Keystroke){0};
    switch (byte) {
    case NOTHING: return false;
    case ESCAPE: return read_sequence(keystroke);
    case '\r':
    case '\n': keystroke->key = PROCTOR_KEY_ENTER; return true;
    case '\b':
    case 0x7F: keystroke->key = PROCTOR_KEY_BACKSPACE; return true;
    case '\t': keystroke->key = PROCTOR_KEY_TAB; return true;
    default:
        return byte >= 0x80 ? read_character(byte, keystroke) : (keystroke->rune = (uint32_t)byte);
    }
}
