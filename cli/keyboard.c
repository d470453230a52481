// Bytes from the terminal into keystrokes: UTF-8, and the escape sequences of keys.
#include "terminal.h"

#include <poll.h>
#include <unistd.h>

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
    static const uint32_t least[] = {0, 0xA0, 0x800, 0x10000};
    int more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    uint32_t rune = (uint32_t)lead & 0x3FU >> more;
    if (lead < 0xC2 || lead > 0xF4) return false;
    for (int i = 0; i < more; i++) {
        int byte = next_byte(4 * SEQUENCE_MILLISECONDS);
        if ((byte & 0xC0) != 0x80) return held = byte, false;
        rune = rune << 6 | ((uint32_t)byte & 0x3F);
    }
    keystroke->rune = rune;
    return rune >= least[more] && rune <= 0x10FFFF && (rune < 0xD800 || rune > 0xDFFF);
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
