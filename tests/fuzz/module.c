// Any bytes are refused or outlined, and a valid module is still valid once it is rewritten.
#include "engine/bulk.h"
#include "engine/rewrite.h"
#include "engine/runtime.h"
#include "fuzz.h"

static void check_rewriting(const Outline *outline, bool traced) {
    Buffer rewritten = {0};
    Error error;
    if (!rewrite_module(outline, traced, &rewritten, &error))
        require(strstr(error.message, "WebAssembly 2.0 lacks"));
    else if (!runtime_validate(buffer_bytes(&rewritten), false, &error))
        // The module has taken a name that the rewriter adds, or has no room left for one more.
        require(strstr(error.message, "duplicate export") || strstr(error.message, "too many"));
    buffer_free(&rewritten);
}

FUZZ(input) {
    Outline outline = {0};
    Error error;
    if (!outline_read(&outline, input, &error)) {
        require_showable(error.message);
    } else if (!bulk_check(&outline, &error)) {
        require(!bulk_suits_optimiser(&outline));
    } else if (runtime_validate(input, false, NULL)) {
        require_showable(outline_function_label(&outline, 0).text);
        require_showable(outline_global_label(&outline, 0).text);
        for (int variant = 0; variant < 4; variant++) {
            outline.built_by_go = variant & 1;
            check_rewriting(&outline, variant & 2);
        }
    }
    outline_free(&outline);
}
