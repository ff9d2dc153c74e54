#!/usr/bin/env python3
"""What --record -e wall costs a Redis that sleeps between requests, beside an unrecorded one.

usage: scripts/bench/waiting.py [--runs N] [--requests N] PERFCONV...     needs redis-server and redis-tools
"""

import argparse
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from timing import print_heading, print_row

# On two CPUs, waking an idle one takes longer than a request, and a busy recorder makes that faster.
ON_ONE_CPU = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]

# Stands in for perf, to read how much it had written when it ended. tee would add a cost of its own.
METER = """
import os, signal, subprocess, sys
perf = subprocess.Popen(["perf", *sys.argv[1:]], close_fds=False)
signal.signal(signal.SIGINT, signal.SIG_IGN)
os.waitid(os.P_PID, perf.pid, os.WEXITED | os.WNOWAIT)
with open(f"/proc/{perf.pid}/io") as counts, open("written", "w") as written:
    written.write(dict(line.split() for line in counts)["wchar:"])
"""


@dataclass
class Run:
    requests_per_second: float
    server_seconds: float
    others_seconds: float
    stream_bytes: int


def cpu_seconds(server: int) -> tuple[float, float]:
    """Of the server, and of the client with its recorder."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    server_ns = int(Path(f"/proc/{server}/schedstat").read_text().split()[0])
    return server_ns / 1e9, children.ru_utime + children.ru_stime


def run_once(recorder: list[str], requests: int, server: int, scratch: Path) -> Run:
    load = ["redis-benchmark", "-s", "socket", "-t", "get", "-c", "1", "-n", str(requests), "--csv"]
    before = cpu_seconds(server)
    (scratch / "written").write_text("0")
    table = subprocess.check_output([*recorder, *ON_ONE_CPU, *load], cwd=scratch, text=True,
                                    env={**os.environ, "PERF": str(scratch / "meter")})
    after = cpu_seconds(server)
    return Run(float(table.splitlines()[-1].split(",")[1].strip('"')), after[0] - before[0],
               after[1] - before[1], int((scratch / "written").read_text()))


def compare(programs: list[str], runs: int, requests: int, server: int, scratch: Path) -> None:
    recorders: dict[str, list[str]] = {"unrecorded": []}
    for program in programs:
        path, *options = shlex.split(program)
        recorders[program] = [os.path.abspath(shutil.which(path) or path), "--record", "-q", "-e", "wall",
                              "--pid", str(server), "-o", "out.pb.gz", *options, "--"]
    rounds = [{name: run_once(words, requests, server, scratch) for name, words in recorders.items()}
              for _ in range(runs)]
    rates = {name: statistics.median(results[name].requests_per_second for results in rounds)
             for name in recorders}
    print_heading("Recorder", "Requests a second", "For each request: time added", "Redis's CPU", "Other CPU",
                  "Stream")
    for name in recorders:
        each = [results[name] for results in rounds]
        print_row(name, f"{rates[name]:,.0f}", f"{1e6 / rates[name] - 1e6 / rates['unrecorded']:.1f} µs",
                  f"{statistics.median(run.server_seconds for run in each) / requests * 1e6:.1f} µs",
                  f"{statistics.median(run.others_seconds for run in each) / requests * 1e6:.1f} µs",
                  f"{statistics.median(run.stream_bytes for run in each) / requests:,.0f} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--requests", type=int, default=100000)
    parser.add_argument("programs", nargs="+", help="a perfconv, with further options if it is quoted")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "meter").write_text(f"#!{sys.executable} -IS\n{METER}")
        (scratch / "meter").chmod(0o755)
        with subprocess.Popen([*ON_ONE_CPU, "redis-server", "--port", "0", "--unixsocket", "socket",
                               "--save", ""],
                              cwd=scratch, stdout=subprocess.DEVNULL) as server:
            try:
                while not (scratch / "socket").exists() and server.poll() is None:
                    time.sleep(0.01)
                compare(options.programs, options.runs, options.requests, server.pid, scratch)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
