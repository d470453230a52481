#include "suite/chain.h"

#include "base/lines.h"

#include <inttypes.h>
#include <stdlib.h>

#define CHAIN_HEADING "proctor chain "
enum { CHAIN_FORMAT = 1 };

void chain_begin(Chain *chain) {
    *chain = (Chain){0};
    sha256_init(&chain->head);
}

void chain_read(void *context, const Event *event) {
    Chain *chain = context;
    if (!event_is_chained(event) || chain->failed) return;
    uint64_t hash = event_hash(event);
    sha256_update(&chain->head, sizeof hash, (const uint8_t *)&hash);
    Link last =
        chain->links.count ? chain->links.items[chain->links.count - 1] : (Link){.step = UNSET};
    if (last.step == chain->runner->step) chain->links.count--;
    chain->failed = !vector_push(&chain->links, (Link){chain->runner->step, chain->runner->line,
                                                       hash_number(last.digest, hash)});
}

void chain_free(Chain *chain) { free(chain->links.items); }

static Label head_line(const Chain *chain) {
    struct sha256_ctx state = chain->head;
    Digest head;
    sha256_digest(&state, sizeof head.bytes, head.bytes);
    return label_printf("head %s", digest_label(&head).text);
}

static Label digest_text(const Link *link) { return label_printf("%016" PRIx64, link->digest); }

void chain_write(const Chain *chain, Buffer *out) {
    buffer_printf(out, CHAIN_HEADING "%d\n%s\n", CHAIN_FORMAT, head_line(chain).text);
    EACH(link, &chain->links)
    buffer_printf(out, "%s step %" PRId64 "\n", digest_text(link).text, link->step + 1);
    out->failed |= chain->failed;
}

bool chain_compare(const Chain *chain, const char *path, Bytes pinned, const Link **moved,
                   Error *error) {
    static const Link start = {.step = -1};
    Lines lines = {pinned, 0};
    Bytes line;
    if (chain->failed) return fail_memory(error);
    if (!lines_take_heading(&lines, path, CHAIN_HEADING, CHAIN_FORMAT, error)) return false;
    if (!lines_next(&lines, &line) || !bytes_start_with(line, "head "))
        return fail(error, "%s:%d: expected the chain's head", path, lines.number);
    *moved = NULL;
    if (text_equal_folded(line, head_line(chain).text)) return true;
    *moved = &start;
    EACH(link, &chain->links) {
        *moved = link;
        if (!lines_next(&lines, &line) ||
            !text_equal_folded(bytes_split(&line, ' '), digest_text(link).text))
            break;
    }
    return true;
}
