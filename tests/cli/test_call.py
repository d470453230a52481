"""proctor call: real files, real HTTP to a server of the test's own, manifests and recordings."""

import base64
import hashlib
import json
import os
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from conftest import guest, proctor, wat, write

PLUGIN = guest("plugin")
SECRET = "s3cr3t-v4lue"


class Handler(BaseHTTPRequestHandler):
    """Answers with the site's `body` and `headers`, unless the query says otherwise."""

    def do_GET(self):
        site, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append((self.command, self.path, self.headers, sent))
        if "hang" in query:
            site.stopping.wait()
        if "hang" in query or "drop" in query:
            return
        self.send_response(int(query.get("status", 200)))
        for name, value in ({"Location": query["to"]} if "to" in query else site.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", len(site.body))
        self.end_headers()
        self.wfile.write(site.body)

    do_POST = do_PUT = do_GET

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.headers, self.body = [], {}, b"served"
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *arguments):
        self.stopping.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def site():
    with Site() as started:
        yield started


@pytest.fixture
def other():
    with Site() as started:
        yield started


def call(export, text, *flags, **options):
    return proctor("call", PLUGIN, export, "--input", text, *flags, **options)


def manifest(path="plugin.json", **keys):
    return write(path, json.dumps({"wasm": [{"path": str(PLUGIN)}], **keys}))


def test_input_and_output_are_exact():
    assert call("echo", "a\x1b[0m\n").stdout == "a\x1b[0m\n"
    large = "0123456789" * 100000
    assert proctor("call", PLUGIN, "echo", "--input-file", "-", input=large).stdout == large


def test_logs_and_errors_go_to_standard_error():
    done = call("log", "hello\x1b")
    assert (done.stdout, done.stderr) == ("", "info: hello\ufffd\n")
    assert "out of cheese" in call("fail", "out of cheese", status=1).stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([PLUGIN, "absent"], 'has no export "absent"; it has'),
        (["absent.wasm", "echo"], "absent.wasm"),
        ([PLUGIN], "usage"),
        ([PLUGIN, "echo", "--fs", "data"], "[rw:]HOST:GUEST"),
        ([PLUGIN, "echo", "--fs", "absent:/data"], "cannot mount"),
        ([PLUGIN, "echo", "--fs", ".:/a", "--fs", "rw:.:/a/"], "two file rules mount /a"),
        ([PLUGIN, "echo", "--fetch", "a.test/path"], "[scheme://]host[:port]"),
        ([PLUGIN, "echo", "--deny", "time"], "not a capability"),
    ],
)
def test_bad_usage(arguments, message):
    assert message in proctor("call", *arguments, status=2).stderr


def test_the_clock_and_entropy_are_real():
    before = int(time.time())
    assert before <= int(call("now", "").stdout) <= time.time()
    assert len({call("random", "").stdout for _ in range(3)}) > 1
    assert "callback deadline" in call("sleep", "9000000", "--deadline", "50ms", status=1).stderr


def test_a_command_gets_arguments_and_environment():
    command = wat("""(module
      (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "environ_get" (func $env (param i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "fd_write" (func $put (param i32 i32 i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (memory (export "memory") 1)
      (data (i32.const 0) "\\40\\00\\00\\00\\08\\00\\00\\00")
      (func (export "_start")
        (drop (call $args (i32.const 16) (i32.const 64)))
        (drop (call $env (i32.const 32) (i32.const 68)))
        (call $exit (call $put (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))))""")
    done = proctor("call", command, "_start", "--arg", "a", "--arg", "b", "--env", "K=V")
    assert done.stdout == "a\0b\0K=V\0"


def test_only_rw_mounts_change():
    file = write("data/a.txt", "hello")
    done = call("write", "/data/a.txt changed", "--fs", "data:/data", "--json")
    assert json.loads(done.stdout)["counters"] == {"plugin.permission_denied_total": 1}
    assert call("read", "/data/a.txt", "--fs", "data:/data").stdout == "hello"
    call("write", "/data/a.txt changed", "--fs", "rw:data:/data")
    assert file.read_text() == "changed"
    call("touch", "/data/a.txt", "--fs", "rw:data:/data")
    assert file.stat().st_mtime == 1


def test_a_pipe_in_a_mount_cannot_hang_the_call():
    os.mkfifo("pipe")
    assert call("read", "/d/pipe", "--fs", ".:/d").stdout == "refused"


def test_a_request_is_sent_as_the_guest_made_it(site):
    headers = {"X-Mood": "good", "Host": "b.test"}
    request = json.dumps({"url": site.url + "/a?status=404", "method": "put", "headers": headers})
    assert call("send", "payload " + request, "--fetch", site.url).stdout == "404 served"
    [(method, path, headers, body)] = site.requests
    assert (method, path, headers["X-Mood"], body) == ("PUT", "/a?status=404", "good", b"payload")
    assert "http://" + headers["Host"] == site.url


def test_a_header_cannot_start_another(site):
    request = json.dumps({"url": site.url, "headers": {"a": "b\r\nc: d"}})
    done = call("send", " " + request, "--fetch", site.url, status=1)
    assert "not a valid request" in done.stderr and not site.requests


@pytest.mark.parametrize("flags", [[], ["--fetch=127.0.0.1"], ["--fetch=https://127.0.0.1:*"]])
def test_a_refused_request_is_never_sent(site, flags):
    assert f"fetch: {site.url}" in call("fetch", site.url, *flags, status=1).stderr
    assert not site.requests


def test_a_redirect_meets_the_policy_and_loses_its_credentials(site, other):
    url = f"{site.url}/?status=302&to={other.url}/"
    flags = ["--config", f"api_token={SECRET}", "--fetch", site.url]
    assert "permission denied" in call("fetch_signed", url, *flags, status=1).stderr
    assert not other.requests
    assert call("fetch_signed", url, *flags, "--fetch", other.url).stdout == "200 served"
    assert site.requests[1][2]["Authorization"] == f"Bearer {SECRET}"
    assert "Authorization" not in other.requests[0][2]


@pytest.mark.parametrize("status, sent", [(303, ("GET", b"")), (307, ("POST", b"payload"))])
def test_a_redirect_keeps_or_drops_the_body(site, status, sent):
    request = json.dumps({"url": f"{site.url}/?status={status}&to=/next", "method": "POST"})
    call("send", "payload " + request, "--fetch", site.url)
    assert site.requests[1][::3] == sent


def test_loopback_requests_skip_the_proxy(site, other, monkeypatch):
    monkeypatch.setenv("http_proxy", other.url)
    monkeypatch.setenv("no_proxy", "a.test")
    call("fetch", site.url, "--fetch", site.url)
    assert (len(site.requests), len(other.requests)) == (1, 0)


def test_manifest_paths_are_relative_and_writable_unless_ro():
    write("app/data/a.txt", "hello")
    write("app/out/old.txt", "kept")
    shutil.copy(PLUGIN, "app/p.wasm")
    paths = {"ro:data": "/data", "out": "/out"}
    path = manifest("app/plugin.json", wasm=[{"path": "p.wasm"}], allowed_paths=paths)
    assert proctor("call", path, "write", "--input", "/data/a.txt x").stdout == "refused"
    assert proctor("call", "--manifest", path, "write", "--input", "/out/new x").stdout == "ok"
    assert (Path("app/data/a.txt").read_text(), Path("app/out/new").read_text()) == ("hello", "x")


def test_flags_override_a_manifest():
    flags = ["--manifest", manifest(wasm=[], config={"a": "1", "b": "2"}), "--config", "b=3"]
    assert [call("config", key, *flags).stdout for key in "ab"] == ["1", "3"]


def test_manifest_limits(site):
    limits = {"max_pages": 16, "max_http_response_bytes": 5, "max_var_bytes": 0}
    flags = ["--manifest", manifest(memory=limits, allowed_hosts=["127.0.0.*"])]
    assert "linear memory" in call("allocate", "2000000", *flags, status=1).stderr
    assert "over the limit" in call("fetch", site.url, *flags, status=1).stderr
    assert "no variables" in call("set", "k v", *flags, status=1).stderr
    flags = ["--manifest", manifest(timeout_ms=20)]
    assert "20ms" in call("sleep", "9000000", *flags, status=1).stderr


def test_a_manifest_links_libraries_and_checks_hashes():
    main = wat("""(module (import "lib" "echo" (func $echo (result i32)))
                    (func (export "run") (result i32) (call $echo)))""")
    code = PLUGIN.read_bytes()
    library = {
        "name": "lib",
        "data": base64.b64encode(code).decode(),
        "hash": hashlib.sha256(code).hexdigest(),
    }
    path = manifest(wasm=[library, {"path": str(main)}])
    assert proctor("call", path, "run", "--input", "through").stdout == "through"
    done = proctor("call", main, "run", "--manifest", path, "--record", "a.scenario.yaml", status=2)
    assert "name its main module" in done.stderr


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"wasm": []}, "must list 1 to"),
        ({"wasm": ["p.wasm"]}, "a module must be an object"),
        ({"wasm": [{"url": "file:p.wasm"}]}, "does not download"),
        ({"wasm": [{"data": "?"}]}, "not base64"),
        ({"wasm": [{"path": str(PLUGIN), "hash": "00"}]}, "SHA-256"),
        ({"wasm": [{"path": str(PLUGIN), "hash": 1}]}, "must be a string"),
        ({"wasm": [{"path": str(PLUGIN), "sha256": "00"}]}, 'unknown key "sha256"'),
        ({"allowed_host": []}, 'unknown key "allowed_host"'),
        ({"allowed_hosts": "a.test"}, "must be a list"),
        ({"memory": {"maxPages": 1}}, 'unknown key "maxPages"'),
        ({"memory": 16}, "must be an object"),
        ({"timeout_ms": "1s"}, "whole number"),
        ({"config": {"a": 1}}, "must be a string"),
    ],
)
def test_a_bad_manifest_is_refused(keys, message):
    assert message in proctor("call", manifest(**keys), "echo", status=2).stderr


def record_and_replay(site, export, text, *flags, status=0):
    path = Path("saved/a.scenario.yaml")
    call(export, text, *flags, "--record", path, status=status, errors="replace")
    requests = len(site.requests)
    proctor("test", path)
    assert len(site.requests) == requests
    return path.read_text()


@pytest.mark.parametrize(
    "query, body, status",
    [
        ("", b"", 0),
        ("", b"\xff\xfe: [", 0),
        ("status=302&to=/next", b"moved", 0),
        ("status=302&to={other}", b"", 1),
        ("drop=1", b"", 1),
    ],
)
def test_a_recording_replays_offline(site, other, query, body, status):
    site.body, query = body, query.format(other=other.url)
    record_and_replay(site, "fetch", f"{site.url}/?{query}", "--fetch", site.url, status=status)


def test_a_recording_of_a_hang(site):
    flags = ["--fetch", site.url, "--deadline", "1s"]
    text = record_and_replay(site, "fetch", site.url + "/?hang=1", *flags, status=1)
    assert "hang: true" in text and "host wait deadline" in text


def test_a_recording_keeps_mounts_denials_and_errors(site):
    write("data/a.txt", "hello")
    flags = ["--fs", "data:/data", "--deny", "vars", "--memory", 8]
    assert "hello" in record_and_replay(site, "read", "/data/a.txt", *flags)
    assert "error:" in record_and_replay(site, "fail", "no", status=1)


@pytest.mark.parametrize("wasm", [[], [{"path": str(PLUGIN)}]])
def test_a_recording_of_a_manifest(site, wasm):
    path = manifest("settings", wasm=wasm, allowed_hosts=["127.*.1"], config={"api_token": SECRET})
    module = [] if wasm else [PLUGIN]
    flags = ["--input", site.url, "--manifest", path, "--record", "a.scenario.yaml"]
    proctor("call", *module, "fetch_signed", *flags)
    assert SECRET not in Path("a.scenario.yaml").read_text()
    proctor("test", "a.scenario.yaml")


@pytest.mark.parametrize(
    "export, text, body, headers",
    [
        ("fetch", "URL/?a=1&api_key=SECRET&b=2", "you sent SECRET", {}),
        ("fetch", "http://me:SECRET@HOST/", "", {}),
        ("fetch", "URL", '{"access_token" : "SECRET"}', {}),
        ("fetch", "URL", "state=1&refresh_token=SECRET", {}),
        ("fetch", "URL", "", {"Set-Cookie": "id=SECRET; Path=/"}),
        ("fetch", "URL", "", {"X-Auth-Token": "SECRET"}),
        ("fetch", "URL", "", {"Link": "</next?token=SECRET>; rel=next"}),
        ("send", ' {"url": "URL", "headers": {"Authorization": "Bearer SECRET"}}', "SECRET", {}),
        ("send", ' {"url": "URL", "headers": {"Cookie": "a=1; b=SECRET"}}', "SECRET", {}),
        ("send", 'user=me&password=SECRET {"url": "URL", "method": "POST"}', "", {}),
        ("echo", '{"password": "SECRET"}', "", {}),
    ],
)
def test_a_recording_leaves_credentials_out(site, export, text, body, headers):
    def filled(template):
        host = site.url.removeprefix("http://")
        return template.replace("URL", site.url).replace("HOST", host).replace("SECRET", SECRET)

    site.body = filled(body).encode()
    site.headers = {name: filled(value) for name, value in headers.items()}
    recorded = record_and_replay(site, export, filled(text), "--fetch", site.url)
    assert SECRET not in recorded and "REDACTED" in recorded


def test_a_recording_keeps_what_only_resembles_a_credential(site):
    site.body = b'{"key": "colour", "author": "Ursula", "token_type": "plain"}'
    flags = ["--fetch", site.url, "--config", "max_tokens=4096"]
    assert "REDACTED" not in record_and_replay(site, "fetch", site.url + "/?keyword=wasm", *flags)
