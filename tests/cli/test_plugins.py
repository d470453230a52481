"""Plugin scenarios: the policy, the scripted network and the virtual clock."""

import json
import os
from pathlib import Path

import pytest

from conftest import guest, proctor, wat, write

MOUNTS = {"fs": ["data:/data", "rw:out:/out"]}
SITE = {"fetch": ["a.test"]}
NOON = {"clock": "2030-01-01T12:00:00Z"}
NOON_SECONDS = 1893499200


def call(export, text="", **expected):
    """A call, and what is expected of it."""
    return [{"call": export, "input": text}] + ([{"expect": expected}] if expected else [])


def run(steps, *flags, status=0, **keys):
    scenario = {"plugin": str(guest("plugin")), **keys, "steps": steps}
    path = write("a.scenario.json", json.dumps(scenario, indent=1))
    done = proctor("test", path, *flags, status=status)
    return done.stdout + done.stderr


def manifest(**keys):
    return str(write("plugin.json", json.dumps({"wasm": [{"path": str(guest("plugin"))}], **keys})))


def disk():
    """Everything in the test's folder but the scenario."""
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_text())
        for path in Path().rglob("*")
        if path.name != "a.scenario.json"
    }


@pytest.fixture
def folders():
    write("data/a.txt", "hello")
    write("out/old.txt", "kept")
    write("secret.txt", "secret")
    os.mkdir("data/empty")
    os.symlink("../secret.txt", "out/up")
    os.symlink("..", "out/parent")
    os.symlink(Path("secret.txt").resolve(), "data/absolute")
    os.symlink("a.txt", "data/inside")
    before = disk()
    yield
    assert disk() == before


@pytest.mark.parametrize(
    "export, text",
    [
        ("read", "/data/../secret.txt"),
        ("read", "/data/empty/../../secret.txt"),
        ("read", "/out/up"),
        ("read", "/out/parent/secret.txt"),
        ("read", "/data/absolute"),
        ("list", "/out/parent"),
        ("modified", "/out/up"),
        ("write", "/out/up changed"),
        ("write", "/out/../new.txt made"),
        ("mkdir", "/out/parent/new"),
        ("unlink", "/out/parent/secret.txt"),
        ("rename", "/out/old.txt /out/../moved.txt"),
        ("link", "/out/parent/secret.txt /out/hard"),
        ("symlink", "../data/a.txt /out/soft"),
        ("symlink", "/data/a.txt /out/soft"),
        ("write", "/data/a.txt changed"),
        ("write", "/data/new.txt made"),
        ("truncate", "/data/a.txt"),
        ("shrink", "/data/a.txt"),
        ("touch", "/data/a.txt"),
        ("unlink", "/data/a.txt"),
        ("mkdir", "/data/new"),
        ("rmdir", "/data/empty"),
        ("symlink", "a.txt /data/soft"),
        ("link", "/data/a.txt /out/hard"),
        ("link", "/out/old.txt /data/hard"),
        ("rename", "/data/a.txt /out/moved.txt"),
        ("rename", "/out/old.txt /data/a.txt"),
    ],
)
def test_an_escape_is_refused_and_counted(folders, export, text):
    files = {"/data/a.txt": "hello", "/out/old.txt": "kept"}
    shown = run(call(export, text, output="refused", denied=1, file=files), policy=MOUNTS)
    assert "; it needs " in shown


def test_a_refusal_names_the_rule_that_would_allow_it(folders):
    shown = run(call("write", "/data/a.txt no", denied=1), policy=MOUNTS)
    assert "it needs fs: rw:" in shown and "data:/data" in shown


def test_the_json_report_has_the_counter(folders):
    shown = run(call("truncate", "/data/a.txt", denied=1), "--json", policy=MOUNTS)
    assert json.loads(shown)["scenarios"][0]["counters"] == {"plugin.permission_denied_total": 1}


def test_writes_land_in_a_private_copy(folders):
    run(
        call("read", "/data/inside", output="hello")
        + call("mkdir", "/out/new", output="ok")
        + call("rename", "/out/old.txt /out/new/moved.txt", output="ok")
        + call("link", "/out/new/moved.txt /out/hard", output="ok")
        + call("symlink", "new/moved.txt /out/soft", output="ok")
        + call("write", "/out/soft new", file={"/out/hard": "new", "/out/old.txt": None}, denied=0),
        policy=MOUNTS,
    )


@pytest.mark.parametrize("policy", [{}, {**MOUNTS, "deny": ["fs"]}])
def test_no_file_is_there_without_a_rule_in_force(folders, policy):
    run(call("read", "/data/a.txt", output="refused"), policy=policy)


def test_folder_order_and_file_times_are_the_same_on_any_disk(folders):
    run(
        call("modified", "/data/a.txt", output=NOON_SECONDS)
        + call("sleep", "5000")
        + call("write", "/out/z x")
        + call("write", "/out/b x")
        + call("list", "/out", output=". .. b old.txt parent up z")
        + call("modified", "/out/b", output=NOON_SECONDS + 5)
        + call("truncate", "/out/old.txt")
        + call("modified", "/out/old.txt", output=NOON_SECONDS + 5),
        policy=MOUNTS,
        **NOON,
    )


@pytest.mark.parametrize(
    "rule, allowed, refused",
    [
        ("a.test", "http://a.test/", "https://a.test:8443/"),
        ("a.test", "https://A.test:443/", "https://b.a.test/"),
        ("a.test", "https://b.test@a.test/", "https://a.test@b.test/"),
        ("a.test", "https://a.test/", "ftp://a.test/"),
        ("https://a.test", "https://a.test/", "http://a.test/"),
        ("a.test:8080", "http://a.test:8080/", "http://a.test/"),
        ("a.test:*", "http://a.test:1/", "http://a.test.b.test/"),
        ("*.a.test", "https://c.b.a.test/", "https://a.test/"),
        ("*.a.test", "https://b.a.test/", "https://ba.test/"),
    ],
)
def test_fetch_rules(rule, allowed, refused):
    run(
        call("fetch", allowed, output="200 yes", denied=0)
        + call("fetch", refused, fault="permission denied", denied=1, requests=0),
        policy={"fetch": [rule]},
        http=[{"url": allowed, "body": "yes"}],
    )


def moved(url, location):
    return {"url": url, "status": 302, "headers": {"Location": location}}


def test_redirects_are_followed():
    hops = ["https://a.test/x/1", "https://a.test/x/2", "https://a.test/3"]
    run(
        call("fetch", hops[0], output="200 end", requests=hops),
        policy=SITE,
        http=[moved(hops[0], "2"), moved(hops[1], "/3"), {"url": hops[2], "body": "end"}],
    )


@pytest.mark.parametrize("location", ["//b.test/", "https://a.test:444/", "http://a.test/", "x:y"])
def test_each_redirect_meets_the_policy(location):
    run(
        call("fetch", "https://a.test/", fault="permission denied", denied=1, requests=1),
        policy={"fetch": ["https://a.test"]},
        http=[moved("https://a.test/", location)],
    )


def test_a_redirect_loop_ends():
    steps = call("fetch", "https://a.test/", fault="guest fault", requests=10)
    run(steps, policy=SITE, http=[moved("https://a.test/", "/")] * 10)


def test_replies_answer_late_fail_or_hang():
    url = "https://a.test/"
    run(
        call("fetch", url, output="503 busy", elapsed="1.5s")
        + call("headers", json={"retry-after": "3"}, elapsed="0s")
        + call("fetch", url, fault="guest fault", elapsed="2s")
        + call("fetch", url, fault="host wait deadline", elapsed="1h")
        + call("fetch", url, fault="host wait deadline", elapsed="1h"),
        policy=SITE,
        limits={"deadline": "1h"},
        http=[
            dict(url=url, status=503, body="busy", headers={"Retry-After": 3}, after="1.5s"),
            dict(url=url, error="connection reset", after="2s"),
            dict(url=url, hang=True),
            dict(url=url, after="2h"),
        ],
    )


@pytest.mark.parametrize(
    "steps, replies",
    [
        (call("count", output=1), [{"url": "https://a.test/odd"}]),
        (call("fetch", "https://a.test/odd", fault="guest fault"), []),
    ],
    ids=["unused", "unscripted"],
)
def test_an_unconsumed_exchange_fails_unless_it_is_known(steps, replies):
    assert "https://a.test/odd" in run(steps, policy=SITE, http=replies, status=1)
    write("known-unconsumed/a.yaml", "reason: not written yet\n")
    assert "not written yet" in run(steps, policy=SITE, http=replies)
    assert "it now passes" in run(call("count", output=1), status=1)


def test_sleep_moves_the_clock_and_counts_toward_the_deadline():
    run(
        call("sleep", "29000", output=29000, elapsed="29s")
        + call("sleep", "31000", fault="callback deadline", elapsed="30s")
        + call("now", output=NOON_SECONDS + 59),
        **NOON,
    )


def test_a_guest_that_spins_on_the_clock_gets_on():
    run(call("spin", "2", elapsed="2s") + call("spin", "60", fault="callback deadline"), **NOON)


def test_config_and_vars():
    run(
        call("config", "mode", output="hard")
        + call("config", "absent", output="")
        + [{"config": {"mode": "easy"}}]
        + call("config", "mode", output="easy")
        + call("set", "k v")
        + call("get", "k", output="v")
        + call("set", "k ")
        + call("get", "k", output="", denied=0),
        config={"mode": "hard"},
    )


def test_denied_capabilities_override_their_rules():
    run(
        call("config", "mode", output="", denied=1)
        + call("set", "k v", denied=2)
        + call("get", "k", output="", denied=3)
        + call("fetch", "https://a.test/", fault="permission denied", denied=4),
        config={"mode": "hard"},
        policy={**SITE, "deny": ["config", "vars", "fetch"]},
    )


def test_a_manifest_limits_vars_and_replies():
    run(
        call("set", "a " + "x" * 100, exit=0)
        + call("set", "b " + "x" * 100, fault="guest fault")
        + call("fetch", "https://a.test/", output="200 1234")
        + call("fetch", "https://a.test/", fault="guest fault"),
        plugin=manifest(memory={"max_var_bytes": 200, "max_http_response_bytes": 4}),
        policy=SITE,
        http=[{"url": "https://a.test/", "body": body} for body in ("1234", "12345")],
    )


def test_the_memory_cap_binds_the_arena():
    steps = call("allocate", "900000", exit=0) + call("allocate", "1100000", fault="linear memory")
    run(steps, limits={"memory": "1MiB"})


def test_a_failure_must_be_named():
    run(call("fail", "out of cheese", error="cheese"))
    assert "out of cheese" in run(call("fail", "out of cheese", denied=0), status=1)


@pytest.mark.parametrize(
    "expected",
    [{"output": "{}"}, {"json": {"a": [2]}}, {"exit": 1}, {"error": "x"}, {"requests": 1}]
    + [{"denied": 1}, {"file": {"/a": ""}}, {"elapsed": "1ms"}],
)
def test_each_expectation_can_fail(expected):
    assert "expect" in run(call("echo", '{"a": [1]}', **expected), status=1)


def test_hibernation_keeps_everything(folders):
    run(
        call("count")
        + call("set", "k v")
        + call("write", "/out/new.txt made")
        + call("count")
        + [{"hibernate": None}, {"hibernate": None}, {"expect": {"output": 2}}]
        + call("count", output=3)
        + call("get", "k", output="v")
        + call("read", "/out/new.txt", output="made"),
        policy=MOUNTS,
    )


def test_a_pin_notices_any_change():
    steps = call("count") + call("random")
    run(steps, "--update", pin=True, seed=1)
    run(steps, pin=True, seed=1)
    run(steps, pin=True, seed=2, status=1)


IMPORTER = """(module
  (import "extism:host/env" "input_offset" (func $input (result i64)))
  (import "extism:host/env" "length" (func $length (param i64) (result i64)))
  (import "extism:host/env" "output_set" (func $output (param i64 i64)))
  (import "extism:host/user" "lookup" (func $lookup (param i64) (result i64)))
  (import "app" "status" (func $status (result i32)))
  (func (export "lookup") (local $found i64)
    (local.set $found (call $lookup (call $input)))
    (call $output (local.get $found) (call $length (local.get $found))))
  (func (export "status") (result i32) (call $status))
  (func (export "close") (drop (call $lookup (i64.const 0)))))"""
STATUS = {"name": "status", "module": "app", "value": 7, "always": True}


def test_scripted_imports():
    run(
        call("lookup", "b", output="2", elapsed="3s")
        + call("lookup", "a", output="1")
        + call("status", exit=7) * 2
        + call("lookup", "c", fault="guest fault")
        + [{"close": None}, {"expect": {"fault": "shutdown deadline", "elapsed": "250ms"}}],
        plugin=str(wat(IMPORTER)),
        limits={"shutdown": "250ms"},
        imports=[
            STATUS,
            {"name": "lookup", "input": "a", "output": "1"},
            {"name": "lookup", "input": "b", "output": "2", "after": "3s"},
            {"name": "lookup", "error": "no such row"},
            {"name": "lookup", "hang": True},
        ],
    )


def test_an_import_must_be_scripted_and_used():
    plugin, steps = str(wat(IMPORTER)), call("status", exit=7)
    assert "does not provide" in run(steps, plugin=plugin, status=2)
    unused = [STATUS, {"name": "lookup"}]
    assert "no call used" in run(steps, plugin=plugin, imports=unused, status=1)
    steps = call("lookup", "a", output="")
    assert "no scripted reply" in run(steps, plugin=plugin, imports=[STATUS], status=1)


@pytest.mark.parametrize(
    "exports, order",
    [
        (["_initialize", "__wasm_call_ctors"], 1),
        (["__wasm_call_ctors"], 1),
        (["hs_init", "_initialize"], 21),
    ],
)
def test_a_runtime_is_initialised_once_and_in_order(exports, order):
    functions = "".join(
        f"""(func (export "{name}") {"(param i32 i32)" if name == "hs_init" else ""}
              (global.set $order (i32.add (i32.const {place})
                                          (i32.mul (global.get $order) (i32.const 10)))))"""
        for place, name in enumerate(exports, 1)
    )
    plugin = wat(f"""(module (global $order (mut i32) (i32.const 0)) {functions}
                       (func (export "order") (result i32) (global.get $order)))""")
    run(call("order", exit=order) * 2, plugin=str(plugin))


def test_all_of_extisms_imports_link():
    names = {
        "(param i64) (result i64)": "alloc length length_unsafe load_u64 input_load_u64 "
        "config_get var_get",
        "(param i64) (result i32)": "load_u8 input_load_u8",
        "(param i64)": "free error_set log_trace log_debug log_info log_warn log_error",
        "(param i64 i32)": "store_u8",
        "(param i64 i64)": "store_u64 input_set output_set var_set",
        "(param i64 i64) (result i64)": "http_request",
        "(result i64)": "input_offset input_length output_offset output_length error_get "
        "memory_bytes http_headers",
        "(result i32)": "http_status_code get_log_level",
        "": "reset",
    }
    imports = [
        f'(import "extism:host/env" "{name}" (func {kind}))'
        for kind in names
        for name in names[kind].split()
    ]
    assert len(imports) == 32
    run(call("f", exit=0), plugin=str(wat(f'(module {"".join(imports)} (func (export "f")))')))
