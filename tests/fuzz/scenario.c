// Any text is a scenario that asserts something, or is refused with its place in the file.
#include "fuzz.h"
#include "scenario/script.h"

static void check_reading(const char *path, Bytes text, ScriptUse use) {
    Error error = {""};
    Script *script = script_parse(path, text, use, &error);
    if (script) {
        require(script->steps.count && (script->asserts || script->pin));
        require(steps_length(script->steps.items, script->steps.count, script->heartbeat) >= 0);
    } else {
        require_showable(error.message);
        require(bytes_start_with(bytes_of(error.message), path));
    }
    proctor_script_free(script);
}

FUZZ(input) {
    check_reading("a.scenario.yaml", input, input.size % 4 ? AS_SCENARIO : AS_SMOKE);
    if (bytes_start_with(input, "{")) check_reading("a.scenario.json", input, AS_SCENARIO);
}
