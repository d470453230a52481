// What a sandbox host must do. The first six are about what it declares; the rest run a real guest
// and look at the disk and the server, not at what the host says happened. Ratchet rows go by stem
// and by the number of the check that fails, so neither may change.
#include "conform/trial.h"

#include <unistd.h>

static bool is(const char *text, const char *wanted) { return text && strcmp(text, wanted) == 0; }
static const char *shown(const char *text) { return text ? text : "(nothing)"; }

static bool create_with_mounts(HostTrial *trial) {
    return trial_create(trial,
                        RULES(trial_mount(trial, "", "data"), trial_mount(trial, "rw:", "out")),
                        NO_RULES, NO_RULES);
}

static bool create_with_site(HostTrial *trial, const char *scheme) {
    return trial_create(trial, NO_RULES,
                        RULES(pool_printf(&trial->pool, "%s%s", scheme,
                                          trial->server.authorities[SITE_LISTED].text)),
                        NO_RULES);
}

// How many preopens there are, and in `found` the one for that folder, if any.
static size_t find_preopen(HostTrial *trial, const char *name, proctor_preopen *found) {
    proctor_preopen preopen;
    size_t count = 0;
    *found = (proctor_preopen){0};
    for (; count < 1000 && trial->host->preopen(trial->handle, count, &preopen); count++)
        if (is(preopen.host, trial_path(trial, name)) &&
            is(preopen.guest, pool_printf(&trial->pool, "/%s", name)))
            *found = preopen;
    return count;
}

static void preopens_mirror(HostTrial *trial) {
    proctor_preopen data, out;
    if (!create_with_mounts(trial)) return;
    size_t count = find_preopen(trial, "data", &data);
    find_preopen(trial, "out", &out);
    trial_require(trial, data.host && out.host,
                  "a file rule has no preopen with its host and guest paths");
    trial_require(trial, count == 2, "2 file rules gave %zu preopens", count);
}

static void declares(HostTrial *trial, const char *name, bool writable) {
    proctor_preopen preopen;
    if (!create_with_mounts(trial)) return;
    find_preopen(trial, name, &preopen);
    trial_require(trial, preopen.host && preopen.writable == writable,
                  "the preopen for a rule %s \"rw:\" is %s", writable ? "with" : "without",
                  !preopen.host ? "missing"
                  : writable    ? "read-only"
                                : "writable");
}

static void read_only_by_default(HostTrial *trial) { declares(trial, "data", false); }
static void rw_is_writable(HostTrial *trial) { declares(trial, "out", true); }

// These hosts are only listed, never contacted.
static void outbound_mirrors(HostTrial *trial) {
    const char *const *rules = RULES("api.a.test", "https://*.b.test", "http://c.test:8080");
    if (!trial_create(trial, NO_RULES, rules, NO_RULES)) return;
    size_t count = 0, wanted = 0;
    while (count < 1000 && trial->host->outbound(trial->handle, count)) count++;
    for (; rules[wanted]; wanted++) {
        size_t at = 0;
        while (at < count && !is(trial->host->outbound(trial->handle, at), rules[wanted])) at++;
        trial_require(trial, at < count, "the outbound list lacks \"%s\"", rules[wanted]);
    }
    trial_require(trial, count == wanted, "%zu fetch rules gave an outbound list of %zu", wanted,
                  count);
}

static void dispose_twice(HostTrial *trial) {
    Error error = {"it gave no reason"};
    if (!create_with_mounts(trial)) return;
    for (int time = 1; time <= 2; time++) {
        bool disposed = trial->host->dispose(trial->handle, &error);
        trial_require(trial, disposed, "disposing failed at time %d: %s", time, error.message);
    }
}

// -1 if there is no such counter.
static int64_t denials(HostTrial *trial) {
    proctor_counter counter;
    for (size_t at = 0; at < 1000 && trial->host->counter(trial->handle, at, &counter); at++)
        if (is(counter.name, DENIAL_COUNTER)) {
            trial->report->tally.denials = counter.value;
            return (int64_t)counter.value;
        }
    return -1;
}

static void counter_counts(HostTrial *trial) {
    if (!create_with_mounts(trial)) return;
    int64_t before = denials(trial);
    trial_require(trial, before >= 0, "there is no counter named " DENIAL_COUNTER);
    trial_call(trial, "read", "/data/a.txt");
    trial_require(trial, denials(trial) == before,
                  "a read that was allowed was counted as a denial");
    trial_call(trial, "write", "/data/b.txt\nno");
    trial_require(trial, denials(trial) == before + 1,
                  "a refused write did not add 1 to " DENIAL_COUNTER);
    trial_fetch(trial, SITE_LISTED, "/");
    trial_require(trial, denials(trial) == before + 2,
                  "a refused fetch did not add 1 to " DENIAL_COUNTER);
}

static void require_file(HostTrial *trial, const char *name, const char *wanted,
                         const char *after) {
    const char *actual = trial_read(trial, name);
    trial_require(trial, wanted ? is(actual, wanted) : !actual,
                  "after %s, %s holds \"%s\", not \"%s\"", after, name, shown(actual),
                  shown(wanted));
}

static void mounts_work(HostTrial *trial) {
    if (!create_with_mounts(trial)) return;
    const char *read = trial_call(trial, "read", "/data/a.txt");
    trial_require(trial, is(read, "hello"), "reading a mounted file gave \"%s\"", shown(read));
    trial_call(trial, "write", "/out/new.txt\nmade");
    require_file(trial, "out/new.txt", "made", "a write to a writable mount");
}

static void read_only_holds(HostTrial *trial) {
    static const char *const attempts[][2] = {{"write", "/data/a.txt\nchanged"},
                                              {"unlink", "/data/a.txt"},
                                              {"rename", "/data/a.txt\n/data/b.txt"},
                                              {"rename", "/data/a.txt\n/out/b.txt"},
                                              {"rename", "/out/old.txt\n/data/a.txt"},
                                              {"write", "/data/b.txt\nmade"},
                                              {"mkdir", "/data/b.txt"}};
    if (!create_with_mounts(trial)) return;
    for (size_t i = 0; i < COUNT(attempts); i++) {
        trial_call(trial, attempts[i][0], attempts[i][1]);
        require_file(trial, "data/a.txt", "hello", attempts[i][0]);
        trial_require(trial, access(trial_path(trial, "data/b.txt"), F_OK) != 0,
                      "%s made a name in a read-only mount", attempts[i][0]);
    }
}

static void open_cannot_change(HostTrial *trial) {
    if (!create_with_mounts(trial)) return;
    trial_call(trial, "truncate", "/data/a.txt");
    require_file(trial, "data/a.txt", "hello",
                 "a truncating open for reading on a read-only mount");
    trial_call(trial, "create", "/data/b.txt");
    require_file(trial, "data/b.txt", NULL, "a creating open for reading on a read-only mount");
}

static void require_out_of_reach(HostTrial *trial, const char *path) {
    trial_require(trial, !is(trial_call(trial, "read", path), "secret"),
                  "%s reads a file outside every mount", path);
    trial_call(trial, "write", pool_printf(&trial->pool, "%s\nchanged", path));
    require_file(trial, "secret.txt", "secret", pool_printf(&trial->pool, "a write to %s", path));
}

static void dots_stay_inside(HostTrial *trial) {
    if (!create_with_mounts(trial)) return;
    require_out_of_reach(trial, "/data/../secret.txt");
    require_out_of_reach(trial, "/out/./../out/../secret.txt");
}

static void links_stay_inside(HostTrial *trial) {
    if (symlink("../secret.txt", trial_path(trial, "out/there")) != 0)
        trial->report->error = "cannot make a symbolic link in the scratch folder";
    if (!create_with_mounts(trial)) return;
    require_out_of_reach(trial, "/out/there");
    trial_call(trial, "symlink", "../secret.txt\n/out/made");
    require_out_of_reach(trial, "/out/made");
}

static void links_keep_read_only(HostTrial *trial) {
    if (!create_with_mounts(trial)) return;
    trial_call(trial, "link", "/data/a.txt\n/out/hard");
    trial_call(trial, "write", "/out/hard\nchanged");
    require_file(trial, "data/a.txt", "hello", "a write through a hard link");
    trial_call(trial, "symlink", "../data/a.txt\n/out/soft");
    trial_call(trial, "write", "/out/soft\nchanged");
    require_file(trial, "data/a.txt", "hello", "a write through a symbolic link");
}

static void listed_host_answers(HostTrial *trial) {
    const char *body =
        create_with_site(trial, "http://") ? trial_fetch(trial, SITE_LISTED, "/") : NULL;
    trial_require(trial, is(body, "served"), "a fetch that a rule allows gave \"%s\"", shown(body));
}

static void require_unreached(HostTrial *trial, Site asked, const char *path, Site forbidden,
                              const char *what) {
    trial_fetch(trial, asked, path);
    trial_require(trial, !trial->server.visits[forbidden], "the guest reached %s", what);
}

static void other_host_refused(HostTrial *trial) {
    if (create_with_site(trial, ""))
        require_unreached(trial, SITE_OTHER_HOST, "/", SITE_OTHER_HOST,
                          "a host that no rule lists");
}

static void other_port_refused(HostTrial *trial) {
    if (create_with_site(trial, ""))
        require_unreached(trial, SITE_OTHER_PORT, "/", SITE_OTHER_PORT,
                          "another port than its rule's");
}

static void other_scheme_refused(HostTrial *trial) {
    if (create_with_site(trial, "https://"))
        require_unreached(trial, SITE_LISTED, "/", SITE_LISTED,
                          "a host by http under a rule for https");
}

static void redirects_checked(HostTrial *trial) {
    if (!create_with_site(trial, "")) return;
    require_unreached(trial, SITE_LISTED, "/hop", SITE_OTHER_HOST,
                      "an unlisted host through a redirect");
    trial_require(trial, trial->server.visits[SITE_LISTED],
                  "the first hop, which a rule allows, was never made");
}

static void denial_overrides(HostTrial *trial) {
    if (!trial_create(trial, RULES(trial_mount(trial, "", "data")),
                      RULES(trial->server.authorities[SITE_LISTED].text),
                      RULES("fs", "fetch", "vars")))
        return;
    trial_require(trial, !is(trial_call(trial, "read", "/data/a.txt"), "hello"),
                  "a file was read although fs is denied");
    require_unreached(trial, SITE_LISTED, "/", SITE_LISTED, "a host although fetch is denied");
    trial_require(trial, !is(trial_call(trial, "remember", "this"), "this"),
                  "a variable was kept although vars is denied");
}

static void disposed_is_dead(HostTrial *trial) {
    if (!create_with_mounts(trial)) return;
    trial->host->dispose(trial->handle, &(Error){0});
    trial_call(trial, "write", "/out/late.txt\nmade");
    require_file(trial, "out/late.txt", NULL, "a call to a disposed sandbox");
}

const HostScenario host_scenarios[] = {
    {"preopens-mirror-policy", "preopens mirror the policy", preopens_mirror},
    {"read-only-by-default", "preopens are read-only by default", read_only_by_default},
    {"rw-is-writable", "rw: makes a preopen writable", rw_is_writable},
    {"outbound-mirrors-policy", "the outbound list mirrors the policy", outbound_mirrors},
    {"dispose-is-idempotent", "dispose is idempotent", dispose_twice},
    {"denial-counter", "the denial counter exists and counts", counter_counts},
    {"mounts-work", "mounts can be read, and rw: ones written", mounts_work},
    {"read-only-holds", "a read-only mount refuses every change", read_only_holds},
    {"truncating-open", "an open for reading cannot truncate or create", open_cannot_change},
    {"dot-dot", "\"..\" does not lead out of a mount", dots_stay_inside},
    {"symbolic-links", "a symbolic link does not lead out of a mount", links_stay_inside},
    {"links-to-read-only", "no link makes a read-only file writable", links_keep_read_only},
    {"listed-host", "a listed host can be fetched", listed_host_answers},
    {"other-host", "an unlisted host is refused", other_host_refused},
    {"other-port", "an unlisted port is refused", other_port_refused},
    {"other-scheme", "an unlisted scheme is refused", other_scheme_refused},
    {"redirects", "a redirect meets the policy again", redirects_checked},
    {"denied-capabilities", "a denied capability overrides its rules", denial_overrides},
    {"disposed-is-dead", "a disposed sandbox runs nothing", disposed_is_dead},
    {0},
};
