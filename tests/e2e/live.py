"""What the tests of --record share."""

import json
import os
import re
import shutil
import time
from pathlib import Path

from harness import FIXTURES, PERFCONV, parse_folded, why_perf_cannot_record
from production import ProductionCase

OUTPUTS = ("-o", "out.folded", "--summary", "summary.json")
UNPRIVILEGED = ("setpriv", "--bounding-set=-all") if os.geteuid() == 0 else ()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def paranoia():
    return int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def shell_blocks(text):
    return re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)


class LiveCase(ProductionCase):
    def setUp(self):
        super().setUp()
        if reason := why_perf_cannot_record():
            self.skipTest(reason)
        self.env["PATH"] = f"{PERFCONV.parent}:{self.env['PATH']}"

    def need_paranoia(self, level):
        if os.geteuid() and paranoia() > level:
            self.skipTest(f"it needs root, or perf_event_paranoid at {level}")

    def need_tracepoints(self):
        if self.command("perf", "stat", "-e", "syscalls:sys_enter_write,kmem:kmalloc", "true",
                        status=None).returncode:
            self.skipTest("the kernel's tracepoints are out of reach")

    def shop(self):
        self.command("gcc", "-O2", "-g", "-fomit-frame-pointer", FIXTURES / "questions/shop.c", "-o", "shop")
        return "./shop"

    def live(self, *arguments, launcher=(), **options):
        return self.command(*launcher, PERFCONV, "--record", *OUTPUTS, *arguments, **options)

    def stacks(self):
        return parse_folded((self.dir / "out.folded").read_text())

    def told(self):
        return json.loads((self.dir / "summary.json").read_text())

    def share(self, pattern, comm=None):
        """Of the weight of that program or of all, the part whose folded stacks match."""
        stacks = {";".join(stack): weight for stack, weight in self.stacks().items()
                  if comm in (None, stack[0])}
        matched = sum(weight for stack, weight in stacks.items() if re.search(pattern, stack))
        return matched / sum(stacks.values())

    def wrap_perf(self, script):
        """$PERF becomes this shell script, in which $REAL is perf."""
        self.env["REAL"] = self.env.get("PERF", shutil.which("perf"))
        self.env["PERF"] = str(self.dir / self.source("wrapper", f"#!/bin/sh\n{script}\n"))
        os.chmod(self.env["PERF"], 0o755)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
