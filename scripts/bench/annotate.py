#!/usr/bin/env python3
"""Times --disassemble beside perf annotate --stdio, and prints a Markdown table.

Each row is the module with most samples of a recording: its hottest function, and then all that were sampled.
Without recordings, it records clang compiling, whose code lies in libraries of some 100 MB.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from timing import measure, print_heading, print_row

HERE = Path(__file__).resolve().parent


def record_clang(scratch: Path) -> Path:
    """At a low rate, since perf runs objdump once for each function that was sampled."""
    recording = scratch / "clang.data"
    subprocess.run(["perf", "record", "-q", "-e", "cpu-clock:u", "-F", "99", "-o", recording, "clang++",
                    "-std=c++20", "-O2", "-c", HERE / "service.cpp", "-o", scratch / "service.o"], check=True)
    return recording


def hottest(recording: Path, *options: str) -> str:
    """The key of the first row of perf's own report that is neither the kernel nor unnamed."""
    flat = ["--stdio", "-q", "--no-children", "-g", "none", "--no-inline", "-t", "\t"]
    report = subprocess.run(["perf", "report", "-i", recording, *flat, *options], check=True,
                            capture_output=True, text=True)
    keys = (line.split("\t")[1].strip() for line in report.stdout.splitlines() if "\t" in line)
    return next(key for key in keys if not re.search(r"\[kernel|\[.\] 0x", key))


def compare(recording: Path, perfconv: str, runs: int, scratch: Path) -> None:
    module = hottest(recording, "--sort", "dso")
    function = hottest(recording, "--dsos", module, "--sort", "symbol").removeprefix("[.] ")
    theirs = ["perf", "annotate", "--stdio", "-i", str(recording), "--dsos", module]
    ours = [perfconv, str(recording), "--disassemble"]
    pattern = re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", function)
    one = measure({"perfconv": [*ours, f"^{pattern}$"], "perf": [*theirs, "-s", function]}, runs, scratch)
    # perfconv lists every module here, and perf only the one.
    every = measure({"perfconv": [*ours, "."], "perf": theirs}, 1, scratch)
    for title, results in ("the hottest", one), ("all", every):
        print_row(f"{recording.stem}, {module}", title, *map(str, results.values()),
                  f"{results['perf'].seconds / results['perfconv'].seconds:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="*")
    parser.add_argument("--runs", type=int, default=5, help="for the hottest function; all are timed once")
    parser.add_argument("--perfconv", type=Path, default=HERE.parents[1] / "build/perfconv")
    options = parser.parse_args()
    print_heading("Recording", "Functions", "perfconv", "perf annotate", "Against it")
    with tempfile.TemporaryDirectory() as name:
        for recording in options.recordings or [record_clang(Path(name))]:
            compare(recording.resolve(), str(options.perfconv.resolve()), options.runs, Path(name))


if __name__ == "__main__":
    main()
