#include "arcade/abi.h"

#include <inttypes.h>

enum { RANKINGS_SHOWN = 16 };

const char *const export_names[] = {"shellcade_abi", "meta", "start", "join", "leave",
                                    "input",         "wake", "close", NULL};
const char *const mode_names[] = {"quick", "private", "solo", NULL};
const char *const lifecycle_names[] = {"resumable", "ephemeral", "resident", NULL};
const char *const key_names[] = {"",     "enter", "backspace", "esc",    "tab", "up",
                                 "down", "left",  "right",     "ctrl-c", NULL};
const char *const rank_status_names[] = {"finished", "dnf", "flagged", NULL};
const char *const input_context_names[] = {"nav", "command", "text", NULL};

bool input_is_plain(const Input *input) {
    if (input->trailing.size) return false;
    if (input->kind == INPUT_KEY)
        return !input->rune && input->key >= KEY_ENTER && input->key <= KEY_CTRL_C;
    return input->kind == INPUT_RUNE && !input->key && input->rune && rune_is_valid(input->rune);
}

Label input_label(const Input *input) {
    if (!input_is_plain(input))
        return label_printf("raw kind %d rune %" PRIu32 " key %d%s", input->kind, input->rune,
                            input->key, input->trailing.size ? " with trailing bytes" : "");
    if (input->kind == INPUT_KEY) return label_printf("key %s", key_names[input->key]);
    return label_printf("rune %s", text_label(bytes_of(rune_label(input->rune).text)).text);
}

Label input_context_label(int64_t context) {
    bool named = (uint64_t)context < COUNT(input_context_names) - 1;
    return named ? label_printf("%s", input_context_names[context])
                 : label_printf("%" PRId64, context);
}

void rankings_describe(Buffer *out, Bytes rankings) {
    size_t count = ranking_count(rankings);
    buffer_byte(out, '[');
    for (size_t i = 0; i < MIN(count, RANKINGS_SHOWN); i++) {
        Ranking ranking = ranking_at(rankings, i);
        buffer_printf(out, "%s{seat: %" PRId32 ", metric: %" PRId64 ", rank: %d, status: %s}",
                      i ? ", " : "", ranking.seat, ranking.metric, ranking.rank,
                      rank_status_names[ranking.status]);
    }
    if (count > RANKINGS_SHOWN) buffer_printf(out, ", and %zu more", count - RANKINGS_SHOWN);
    buffer_byte(out, ']');
}
