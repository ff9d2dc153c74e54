#!/usr/bin/env python3
"""Times how long --browse takes to answer each kind of key, on a terminal of 120 by 40.

usage: scripts/bench/browser.py PERFCONV PROFILE [RUNS]
"""

import fcntl
import os
import pty
import select
import statistics
import struct
import sys
import termios
import time
from collections import defaultdict

from timing import print_heading, print_row

# In the order in which they are pressed. Only the last key of each is timed.
KEYS = [("Move", "j"), ("Page", " "), ("Sort", "s"), ("Sort", "s"), ("Callers", "c"), ("Callees", "e"),
        ("Undo", "u"), ("Tree from the roots", "2"), ("Search in the tree", "/alloc\r"), ("Next match", "n"),
        ("Tree from the leaves", "3"), ("Open a branch", "\r"), ("Flame graph", "4"), ("Zoom", "jj\r"),
        ("Functions", "1"), ("Source", "gl"), ("Instructions", "ua"), ("Focus", "uf"), ("Hide", "ux"),
        ("List threads", "p"), ("Pick one", "j\r")]
SILENCE_S = 0.2


def last_output(terminal: int, patience_s: float) -> float:
    """Reads until the screen is still, and returns when it last changed."""
    latest = time.perf_counter()
    while select.select([terminal], [], [], patience_s)[0]:
        os.read(terminal, 1 << 16)
        latest, patience_s = time.perf_counter(), SILENCE_S
    return latest


def press(terminal: int, key: str, patience_s: float) -> float:
    start = time.perf_counter()
    os.write(terminal, key.encode())
    return last_output(terminal, patience_s) - start


def session(perfconv: str, profile: str, times: dict[str, list[float]]) -> None:
    pid, terminal = pty.fork()
    if not pid:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        os.execve(perfconv, [perfconv, "--browse", profile], {**os.environ, "TERM": "xterm-256color"})
    shown = b""
    while b"q quit" not in shown:
        shown += os.read(terminal, 1 << 16)
    last_output(terminal, SILENCE_S)
    for name, keys in KEYS:
        for key in keys[:-1]:
            press(terminal, key, SILENCE_S)
        times[name].append(press(terminal, keys[-1], 10))
    os.write(terminal, b"q")
    os.waitpid(pid, 0)
    os.close(terminal)


def main(perfconv: str, profile: str, runs: str = "3") -> None:
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(int(runs)):
        session(perfconv, profile, times)
    print_heading("Key", "Median", "Slowest")
    for name, seconds in times.items():
        print_row(name, f"{1000 * statistics.median(seconds):.0f} ms", f"{1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
