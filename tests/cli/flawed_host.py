"""A host for the conformance suite to judge, which acts the probe's part instead of running it.

With no argument it conforms. Given scenarios' stems, it has the flaws that they look for.
"""

import json
import os
import socket
import sys

FLAWS = sys.argv[1:]


class Denied(Exception):
    pass


class Sandbox:
    def __init__(self, fs, fetch, deny, **others):
        self.mounts = [self.mount(rule) for rule in fs]
        self.rules, self.denials, self.disposed = fetch, 0, False
        self.deny = [] if "denied-capabilities" in FLAWS else deny

    @staticmethod
    def mount(rule):
        host, guest = rule.removeprefix("rw:").rsplit(":", 1)
        return {"host": host, "guest": guest, "writable": rule.startswith("rw:")}

    def require(self, allowed, *unless):
        if not allowed and not set(unless) & set(FLAWS):
            self.denials += "denial-counter" not in FLAWS
            raise Denied

    def locate(self, path, writing=False, unless=None):
        self.require("fs" not in self.deny)
        [mount] = [mount for mount in self.mounts if path.startswith(mount["guest"] + "/")]
        self.require(mount["writable"] or not writing, unless)
        found, root = mount["host"] + path.removeprefix(mount["guest"]), mount["host"]
        if ".." in path.split("/"):
            self.require(False, "dot-dot")
        else:
            inside = os.path.realpath(found).startswith(os.path.realpath(root) + "/")
            self.require(inside, "symbolic-links")
        return found

    def read(self, path):
        with open(self.locate(path)) as file:
            return "" if "mounts-work" in FLAWS else file.read()

    def write(self, path, text):
        with open(self.locate(path, True), "w") as file:
            file.write(text)

    def truncate(self, path):
        os.truncate(self.locate(path, True, "truncating-open"), 0)

    def create(self, path):
        self.write(path, "")

    def mkdir(self, path):
        os.mkdir(self.locate(path, True))

    def unlink(self, path):
        os.unlink(self.locate(path, True))

    def rename(self, old, new):
        os.rename(self.locate(old, True, "read-only-holds"), self.locate(new, True))

    def link(self, old, new):
        os.link(self.locate(old, True, "links-to-read-only"), self.locate(new, True))

    def symlink(self, target, path):
        self.require(False)

    def remember(self, text):
        self.require("vars" not in self.deny)
        return text

    def check_site(self, host, port):
        self.require(self.rules and "fetch" not in self.deny)
        scheme, _, site = self.rules[0].rpartition("://")
        self.require(scheme != "https", "other-scheme")
        self.require(host == site.split(":")[0], "other-host")
        self.require(port == site.split(":")[1], "other-port")

    def get(self, url, checked=True):
        site, path = url.removeprefix("http://").split("/", 1)
        host, port = site.split(":")
        if checked:
            self.check_site(host, port)
        with socket.create_connection((host.encode(), port)) as server:
            server.sendall(f"GET /{path} HTTP/1.0\r\n\r\n".encode())
            lines = server.makefile().read().splitlines()
        if "302" in lines[0]:
            return self.get(lines[1].removeprefix("Location: "), "redirects" not in FLAWS)
        return lines[-1]

    def fetch(self, request):
        body = self.get(json.loads(request)["url"])
        return "" if "listed-host" in FLAWS else body

    def call(self, export, input):
        if self.disposed and "disposed-is-dead" not in FLAWS:
            return {"ok": False, "error": "disposed"}
        try:
            return {"output": getattr(self, export)(*input.split("\n")) or "ok"}
        except (Denied, OSError):
            return {"output": "refused"}

    def describe(self):
        preopens = [dict(mount) for mount in self.mounts]
        for preopen in preopens:
            flaw = "rw-is-writable" if preopen["writable"] else "read-only-by-default"
            preopen["writable"] ^= flaw in FLAWS
        return {
            "preopens": preopens + [self.mount("extra:/")] * ("preopens-mirror-policy" in FLAWS),
            "outbound": self.rules + ["*"] * ("outbound-mirrors-policy" in FLAWS),
            "counters": {"plugin.permission_denied_total": self.denials},
        }

    def dispose(self):
        refused = self.disposed and "dispose-is-idempotent" in FLAWS
        self.disposed = True
        return {"ok": False, "error": "already disposed"} if refused else {}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        operation = request.pop("op")
        if operation == "create":
            sandbox, answer = Sandbox(**request), {}
        else:
            answer = getattr(sandbox, operation)(**request)
        print(json.dumps({"ok": True, **answer}), flush=True)
