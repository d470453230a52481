#include "sandbox/policy.h"

#include "base/file.h"
#include "base/text.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { MOST_FILE_RULES = 64 };

const char *const capability_names[] = {"fs", "fetch", "vars", "config", NULL};

static bool add_mount(Policy *policy, FileRule rule, Error *error) {
    if (policy->files.count == MOST_FILE_RULES)
        return fail(error, "more than %d file rules", MOST_FILE_RULES);
    EACH(other, &policy->files) {
        if (strcmp(rule.guest, other->guest) == 0)
            return fail(error, "two file rules mount %s", rule.guest);
    }
    return (!policy->pool.failed && vector_push(&policy->files, rule)) || fail_memory(error);
}

bool policy_add_file_rule(Policy *policy, const char *rule, const char *folder, Error *error) {
    Bytes rest = bytes_of(rule);
    bool writable = text_equal_folded(bytes_first(rest, 3), "rw:");
    if (writable || text_equal_folded(bytes_first(rest, 3), "ro:")) rest = bytes_after(rest, 3);
    const uint8_t *colon = rest.size ? memrchr(rest.data, ':', rest.size) : NULL;
    if (!colon || colon == rest.data || !colon[1])
        return fail(error, "the file rule \"%s\" is not [rw:]HOST:GUEST, such as data:/data", rule);
    const char *host = pool_text(&policy->pool, bytes_first(rest, (size_t)(colon - rest.data)));
    Bytes guest = bytes_of((const char *)colon + 1);
    while (guest.size > 1 && guest.data[guest.size - 1] == '/') guest.size--;
    return add_mount(policy,
                     (FileRule){path_join(&policy->pool, folder, host),
                                pool_text(&policy->pool, guest), writable},
                     error);
}

static bool parse_fetch_rule(Pool *pool, Bytes text, FetchRule *rule) {
    if (bytes_contain(text, bytes_of("://"))) {
        Bytes scheme = bytes_split(&text, ':');
        rule->scheme = text_equal_folded(scheme, "https") ? "https" : "http";
        if (!text_equal_folded(scheme, rule->scheme)) return false;
        text = bytes_after(text, 2);
    }
    if (text.size && text.data[text.size - 1] == '/') text.size--;
    Bytes port = bytes_after(text, 2);
    if (bytes_are(text, "*") || bytes_start_with(text, "*:")) {
        rule->host = "";
    } else {
        rule->subdomains = bytes_start_with(text, "*.");
        rule->host = url_split_host(pool, bytes_after(text, rule->subdomains ? 2 : 0), &port);
    }
    if (bytes_are(port, "*")) rule->port = PORT_ANY;
    return rule->host &&
           (!port.size || rule->port == PORT_ANY || url_parse_port(port, &rule->port));
}

bool policy_add_fetch_rule(Policy *policy, const char *rule, Error *error) {
    FetchRule parsed = {.text = pool_text(&policy->pool, bytes_of(rule))};
    if (!parse_fetch_rule(&policy->pool, bytes_of(rule), &parsed))
        return fail(error,
                    "the fetch rule \"%s\" is not [scheme://]host[:port], such as https://*.a.test",
                    rule);
    return (!policy->pool.failed && vector_push(&policy->fetches, parsed)) || fail_memory(error);
}

bool policy_add_host_glob(Policy *policy, const char *glob, Error *error) {
    FetchRule rule = {
        .host = pool_text(&policy->pool, bytes_of(glob)), .glob = true, .port = PORT_ANY};
    rule.text = pool_printf(&policy->pool, "%s:*", glob);
    return (!policy->pool.failed && vector_push(&policy->fetches, rule)) || fail_memory(error);
}

bool policy_merge(Policy *policy, const Policy *from, Error *error) {
    EACH(rule, &from->files) {
        if (!add_mount(policy, *rule, error)) return false;
    }
    EACH(rule, &from->fetches) {
        if (!vector_push(&policy->fetches, *rule)) return fail_memory(error);
    }
    for (Capability capability = 0; capability < CAPABILITIES; capability++)
        policy->denied[capability] |= from->denied[capability];
    return true;
}

bool policy_deny(Policy *policy, const char *capability, Error *error) {
    int found = text_lookup(bytes_of(capability), capability_names);
    if (found < 0)
        return fail(error, "\"%s\" is not a capability: fs, fetch, vars or config", capability);
    policy->denied[found] = true;
    return true;
}

static bool host_matches(const FetchRule *rule, const char *host) {
    size_t size = strlen(host), rule_size = strlen(rule->host);
    if (rule->glob) return fnmatch(rule->host, host, FNM_CASEFOLD) == 0;
    if (!rule->subdomains) return !rule_size || strcmp(host, rule->host) == 0;
    return size > rule_size && host[size - rule_size - 1] == '.' &&
           path_ends_with(host, rule->host);
}

bool policy_allows_fetch(const Policy *policy, const Url *url) {
    EACH(rule, &policy->fetches) {
        int port = rule->port == PORT_DEFAULT ? url_default_port(url->scheme) : rule->port;
        if (host_matches(rule, url->host) && (port == PORT_ANY || port == url->port) &&
            (!rule->scheme || strcmp(rule->scheme, url->scheme) == 0))
            return !policy->denied[CAPABILITY_FETCH];
    }
    return false;
}

void policy_free(Policy *policy) {
    pool_free(&policy->pool);
    free(policy->files.items);
    free(policy->fetches.items);
    *policy = (Policy){0};
}
