#!/usr/bin/env python3
"""Times perfconv on the text of perf script beside grep, and checks what it reads from that text.

It takes every NAME.data in the directory, as record.sh makes them, and keeps their texts there as NAME.txt.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import measure, print_heading, print_row, run_once

HERE = Path(__file__).resolve().parent
Stacks = Counter[tuple[str, ...]]


def text_of(recording: Path) -> Path:
    text = recording.with_suffix(".txt")
    if not text.exists():
        draft = text.with_suffix(".draft")
        with draft.open("w") as output:
            subprocess.run(["perf", "script", "-i", recording], check=True, stdout=output,
                           stderr=subprocess.DEVNULL)
        draft.rename(text)
    return text


def plain_names(stack: str) -> tuple[str, ...]:
    """Without what the two tools spell differently; docs/perf-script.md lists that."""
    names = (name.strip("[] ") for name in re.sub(r"\([^;]*|['\"]", "", stack).replace("->", ";").split(";"))
    thread, *frames = [name for name in names if name not in ("", "truncated")] or [""]
    return re.sub(r"_\d+$", "", thread), *(frames or ["unknown"])


def folded(*command: str | Path) -> Stacks:
    stacks: Stacks = Counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                          errors="replace") as process:
        for line in process.stdout or ():
            stack, weight = line.rsplit(" ", 1)
            stacks[tuple(map(sys.intern, plain_names(stack)))] += int(weight)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return stacks


def totals(perfconv: Path, path: Path) -> Counter[tuple[str, str]]:
    """The samples and the weight of each thread under each of its names."""
    sums: Counter[tuple[str, str]] = Counter()
    for kind in ("samples", "period"):
        stacks = folded(perfconv, path, "-f", "folded", "--group", "tid", "--hide", ".", "--weight", kind)
        for stack, weight in stacks.items():
            sums[kind, re.sub(r"-[^-]*/", "/", stack[0])] += weight
    return sums


def compare(recording: Path, options: argparse.Namespace, scratch: Path) -> None:
    text = text_of(recording)
    # GNU grep stops at the first match if its output is /dev/null.
    commands = {"grep": ["sh", "-c", "grep -c '^$' \"$0\" >count", str(text)],
                "perfconv": [str(options.perfconv), str(text), "-o", "out.pb.gz"]}
    run_once(commands["grep"], scratch)
    results = measure(commands, options.runs, scratch)
    floor = results["grep"].seconds
    is_equal = totals(options.perfconv, text) == totals(options.perfconv, recording)
    cells = [f"{text.stat().st_size / 1e6:.0f} MB", f"{floor:.2f} s", str(results["perfconv"]),
             f"{results['perfconv'].seconds / floor:.1f}x", "equal" if is_equal else "different"]
    if options.stackcollapse:
        command = ["sh", "-c", 'perl "$0" "$1" >theirs.folded', str(options.stackcollapse), str(text)]
        cells.append(f"{run_once(command, scratch).seconds / floor:.0f}x")
        theirs = folded("cat", scratch / "theirs.folded")
        ours = folded(options.perfconv, text, "-f", "folded", "--names", "raw")
        cells.append(f"{(ours & theirs).total() / (ours | theirs).total():.2%}")
    print_row(recording.stem, *cells)


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=absolute)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--perfconv", type=absolute, default=HERE.parents[1] / "build/perfconv")
    parser.add_argument("--stackcollapse", type=absolute, metavar="FILE",
                        help="FlameGraph's stackcollapse-perf.pl, to run once and compare with")
    parser.add_argument("--only", default="*", metavar="NAME", help="just this recording")
    options = parser.parse_args()
    more = ["stackcollapse over grep's time", "Weight in the same stacks"] if options.stackcollapse else []
    print_heading("Recording", "Text", "grep", "perfconv", "Over grep's time", "Totals and perf.data's",
                  *more)
    with tempfile.TemporaryDirectory() as scratch:
        for recording in sorted(options.directory.glob(f"{options.only}.data")):
            if not recording.suffixes[:-1]:
                compare(recording, options, Path(scratch))


if __name__ == "__main__":
    main()
