// Any payload decodes to JSON, and one with no problem is within the ABI's bounds.
#include "arcade/meta.h"
#include "fuzz.h"

FUZZ(input) {
    Meta meta = {0};
    require(meta_decode(&meta, input));
    if (*meta.problem) {
        require_showable(meta.problem);
    } else {
        require(!meta.unloadable && *meta.slug && meta.heartbeat > 0);
        require(1 <= meta.min_players && meta.min_players <= meta.max_players);
        require(meta.max_players <= MOST_SEATS && meta.control_count <= MOST_CONTROLS);
    }
    Buffer text = {0};
    json_add_borrowed(&text, meta.json, JSON_COMPACT);
    require_showable(buffer_text(&text));
    json_t *again = json_parse(buffer_bytes(&text), NULL);
    require(json_equal(again, meta.json));
    json_decref(again);
    buffer_free(&text);
    meta_free(&meta);
}
