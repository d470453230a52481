#include "verdict/effects.h"

#include "arcade/context.h"
#include "base/hash.h"
#include "verdict/judge.h"

#include <inttypes.h>

enum { LONGEST_QUOTE = 200 };

uint64_t event_hash(const Event *event) {
    uint64_t hash = hash_number(event->kind, (uint64_t)event->seat);
    if (event->kind == EVENT_FRAME) return hash_number(hash, frame_hash(event->frame));
    if (event->kind == EVENT_RETURN)
        return hash_number(hash_number(hash, event->outcome->ending), event->outcome->exit);
    hash = hash_quick(hash_number(hash, (uint64_t)event->number), event->key);
    // A denial's advice and a result's problem are our words, not the guest's doing.
    if (event->kind != EVENT_DENIED) hash = hash_quick(hash, event->value);
    return hash_quick(hash + (event->problem != NULL), bytes_of(event->name ? event->name : ""));
}

static void add_quoted(Buffer *out, const char *before, Bytes text) {
    buffer_put(out, before);
    text_add_quoted(out, bytes_first(text, LONGEST_QUOTE));
    if (text.size > LONGEST_QUOTE) buffer_printf(out, "... (%zu bytes)", text.size);
}

static void describe_call(Buffer *out, const Event *event) {
    Input input = read_input(event->value);
    if (event->name == export_names[EXPORT_INPUT])
        buffer_put(out, input_label(&input).text);
    else
        text_add_clean(out, bytes_of(event->name));
    if (event->value.size && event->seat == NO_SEAT) add_quoted(out, " ", event->value);
}

static void describe_result(Buffer *out, const char *how, const Event *event) {
    buffer_put(out, how);
    if (event->problem)
        buffer_printf(out, "a result that %s", event->problem);
    else
        rankings_describe(out, event->value);
}

void event_describe(Buffer *out, const Event *event) {
    switch (event->kind) {
    case EVENT_CALL: describe_call(out, event); break;
    case EVENT_RETURN: outcome_describe(out, event->outcome); return;
    case EVENT_FRAME: buffer_put(out, "frame"); break;
    case EVENT_DROPPED:
        buffer_printf(out, "delta dropped (%s)", event->problem ? event->problem : "stale epoch");
        break;
    case EVENT_INPUT_CONTEXT:
        buffer_printf(out, "input context %s", input_context_label(event->number).text);
        break;
    case EVENT_POST: describe_result(out, "post ", event); break;
    case EVENT_END: describe_result(out, "end ", event); break;
    case EVENT_STORE:
        add_quoted(out, "store ", event->key), add_quoted(out, " = ", event->value),
            add_quoted(out, " by ", bytes_of(event->name));
        break;
    case EVENT_LOAD: add_quoted(out, "load ", event->key); break;
    case EVENT_DELETE: add_quoted(out, "delete ", event->key); break;
    case EVENT_CREDITS: buffer_printf(out, "%s %" PRId64, event->name, event->number); break;
    case EVENT_LOG: buffer_put(out, event->name), add_quoted(out, " ", event->value); break;
    case EVENT_HIBERNATE: buffer_put(out, "hibernate"); break;
    case EVENT_OUTPUT: add_quoted(out, "output ", event->value); break;
    case EVENT_FETCH: buffer_put(out, event->name), add_quoted(out, " ", event->key); break;
    case EVENT_DENIED:
        buffer_printf(out, "denied %s", event->name), add_quoted(out, " ", event->key);
        buffer_put(out, "; it needs "), text_add_clean(out, event->value);
        break;
    case EVENT_IMPORT:
        add_quoted(out, "import ", event->key), add_quoted(out, " with ", event->value);
        break;
    }
    if (event->seat == EVERY_SEAT) buffer_put(out, ", every seat");
    if (event->seat >= 0) buffer_printf(out, ", seat %d", event->seat);
}

void effects_read(Effects *effects, const Event *event) {
    if (!event_is_chained(event)) return;
    uint64_t hash = event_hash(event);
    if (event->kind == EVENT_LOG) {
        effects->log_hash = hash_number(effects->log_hash, hash);
        return;
    }
    effects->hash = hash_number(effects->hash, hash);
    if (effects->count++ >= EFFECTS_KEPT) return;
    Effect *effect = &effects->kept[effects->count - 1];
    effect->hash = hash, effect->kind = event->kind, effect->seat = event->seat,
    *effect->label.text = 0;
    bool common = event->kind == EVENT_CALL || event->kind == EVENT_FRAME ||
                  (event->kind == EVENT_RETURN && outcome_is_clean(event->outcome));
    if (common) return;
    Buffer text = {0};
    event_describe(&text, event);
    text_clean_into(effect->label.text, sizeof effect->label.text, buffer_bytes(&text));
    buffer_free(&text);
}

void effects_first_difference(const Effects *a, const Effects *b, const Effect *pair[static 2]) {
    size_t at = 0, in_a = MIN(a->count, EFFECTS_KEPT), in_b = MIN(b->count, EFFECTS_KEPT);
    while (at < in_a && at < in_b && a->kept[at].hash == b->kept[at].hash) at++;
    pair[0] = at < in_a ? &a->kept[at] : NULL;
    pair[1] = at < in_b ? &b->kept[at] : NULL;
}

Label effect_label(const Effect *effect) {
    if (effect && *effect->label.text) return effect->label;
    if (!effect || effect->kind == EVENT_RETURN) return label_printf("nothing more");
    if (effect->kind == EVENT_CALL) return label_printf("another callback");
    return effect->seat == EVERY_SEAT ? label_printf("a frame for every seat")
                                      : label_printf("a frame for seat %d", effect->seat);
}
