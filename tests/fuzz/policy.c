// The input's lines are a rule, a URL and a redirect. A URL means the same once it is rebuilt, so
// what is sent is what the policy judged. Nothing is opened or fetched.
#include "sandbox/policy.h"
#include "fuzz.h"

static void check_url(Pool *pool, const Policy *policy, const Url *url) {
    const char *text = url_text(pool, url);
    for (const char *at = text; *at; at++) require(*at > ' ' && *at < 0x7F && *at != '\\');
    Url again;
    require(url_parse(pool, bytes_of(text), &again));
    require(strcmp(text, url_text(pool, &again)) == 0);
    require(strcmp(url->host, again.host) == 0 && url->port == again.port);
    if (!policy_allows_fetch(policy, url)) return;
    require(policy->fetches.count == 1);
    require(strstr(url->host, policy->fetches.items[0].host));
}

FUZZ(input) {
    Pool pool = {0};
    Policy policy = {0};
    Error error;
    const char *rule = pool_text(&pool, bytes_split(&input, '\n'));
    if (!policy_add_fetch_rule(&policy, rule, &error)) require_showable(error.message);
    if (!policy_add_file_rule(&policy, rule, "folder", &error)) require_showable(error.message);
    Url url, next;
    if (url_parse(&pool, bytes_split(&input, '\n'), &url)) {
        check_url(&pool, &policy, &url);
        if (url_resolve(&pool, &url, input, &next)) check_url(&pool, &policy, &next);
    }
    policy_free(&policy);
    pool_free(&pool);
}
