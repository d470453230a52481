#include "explore/present.h"

#include "base/file.h"
#include "scenario/timeline.h"
#include "scenario/write_script.h"

enum { MOST_GLOBALS_TRIED = 64 };

Label verdict_slug(Verdict verdict) {
    Label slug = label_printf("%s", finding_name(verdict));
    for (char *space; (space = strchr(slug.text, ' '));) *space = '-';
    return slug;
}

// Many globals differ after a restore. The one to blame is the one whose loss alone does harm.
static void blame_global(Shrinking job, Script *script, Finding *finding) {
    const Outline *outline = module_outline(job.game->module);
    const char *detail = buffer_text(&finding->detail),
               *suspects = strstr(detail, LOST_GLOBALS_HEADING);
    if (!suspects) return;
    Finding found = {0};
    uint32_t global = 0, end = (uint32_t)MIN(outline->globals.count, MOST_GLOBALS_TRIED);
    script->room.keep_globals = true;
    bool globals_matter = !reproduces(&job, script, finding, &found);
    for (; globals_matter && global < end; global++) {
        script->room.lost_global = global;
        if (outline->globals.items[global].saved && reproduces(&job, script, finding, &found))
            break;
    }
    script->room.keep_globals = false;
    script->room.lost_global = UNSET;
    finding_clear(&found);
    if (globals_matter && global == end) return;
    finding->detail.size = (size_t)(suspects - detail);
    if (!globals_matter) return;
    finding->measured = outline_global_label(outline, global);
    buffer_printf(&finding->detail,
                  "\ncaused by losing %s: the arcade saves linear memory but no wasm globals",
                  finding->measured.text);
}

static bool save(const Presentation *how, const Script *script, Finding *finding, Error *error) {
    Pool pool = {0};
    const char *game = how->shrinking.game->path;
    Bytes detail = buffer_bytes(&finding->detail);
    const char *why = pool_printf(&pool, "%s: %s", finding_name(finding->verdict),
                                  pool_text(&pool, bytes_split(&detail, '\n')));
    script_write(&finding->scenario, script, how->out ? path_from(&pool, how->out, game) : game,
                 how->out ? why : NULL);
    buffer_put(&finding->scenario, EXPECT_NO_FAULT);
    const char *path =
        how->out ? path_join(&pool, how->out, pool_printf(&pool, "%s.scenario.yaml", how->stem))
                 : NULL;
    bool saved =
        pool.failed ? fail_memory(error) : !path || file_write(path, &finding->scenario, error);
    if (path)
        buffer_put(&finding->command, "proctor test "),
            text_add_shell_word(&finding->command, path);
    pool_free(&pool);
    return saved;
}

bool present(Presentation how, Script *script, Finding *finding, Error *error) {
    if (!shrink(how.shrinking, script, finding, error)) return false;
    if (finding->verdict == VERDICT_HIBERNATION) blame_global(how.shrinking, script, finding);
    if (how.record)
        timeline_record((Subject){how.shrinking.game, NULL}, script,
                        options_to_reproduce(finding->verdict, how.shrinking.tier),
                        &finding->timeline);
    script->strict = finding->status == PROCTOR_WARN;
    finding->line = 0;
    return save(&how, script, finding, error);
}
