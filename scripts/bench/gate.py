#!/usr/bin/env python3
"""How often the recipe of docs/ci.md trips on unchanged code, and how often it names a doubled function."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import print_heading, print_row

SOURCES = Path(__file__).resolve().parent / "gated"
PROGRAMS = {"C": "benchmark.c", "Node.js": "benchmark.js"}
RECIPE = ["--record", "-e", "cpu-clock", "--repeat", "5", "--fail-above", "10"]
GATE_FAILED = 3


def build(source: str, folder: Path, passes: int) -> list[str]:
    """Each side has a folder of its own, as two checkouts have."""
    folder.mkdir()
    text = (SOURCES / source).read_text()
    (folder / source).write_text(text.replace("CHECKSUM_PASSES = 1", f"CHECKSUM_PASSES = {passes}"))
    if source.endswith(".js"):
        return ["node", str(folder / source)]
    subprocess.run(["cc", "-O2", "-g", source, "-o", "benchmark"], cwd=folder, check=True)
    return [str(folder / "benchmark")]


def compare(perfconv: Path, base: list[str], now: list[str], folder: Path) -> tuple[list[str], float]:
    """Why the gate failed, and the share of the base that checksum took."""
    done = subprocess.run([str(perfconv), *RECIPE, "--base-command", " ".join(f"'{word}'" for word in base),
                           "-q", "--summary", "summary.json", "-o", "changes.folded", "--", *now],
                          cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, GATE_FAILED):
        sys.exit(done.stderr)
    lines = [line.rsplit(" ", 2) for line in (folder / "changes.folded").read_text().splitlines()]
    share = sum(int(before) for stack, before, _ in lines if "checksum" in stack) / sum(
        int(before) for _, before, _ in lines)
    return json.loads((folder / "summary.json").read_text())["failed_gates"], share


def measure(title: str, options: argparse.Namespace, folder: Path) -> None:
    base, same, doubled = (build(PROGRAMS[title], folder / name, passes) + [str(options.rounds)]
                           for name, passes in (("base", 1), ("same", 1), ("slow", 2)))
    alarms, named, shares = 0, 0, []
    for now in [same] * options.unchanged + [doubled] * options.doubled:
        failures, share = compare(options.perfconv.resolve(), base, now, folder)
        shares.append(share)
        alarms += now is same and bool(failures)
        named += now is doubled and bool(failures and re.match(r"(JS:)?checksum\b", failures[0]))
        print(title, "unchanged:" if now is same else "doubled:", *failures[:1] or ["passed"],
              file=sys.stderr)
    print_row(title, f"{alarms} of {options.unchanged}", f"{statistics.median(shares):.0%}",
              f"{named} of {options.doubled}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("perfconv", type=Path)
    parser.add_argument("--program", choices=PROGRAMS, action="append", help="default: all")
    parser.add_argument("--unchanged", type=int, default=40, help="comparisons of unchanged code")
    parser.add_argument("--doubled", type=int, default=10, help="comparisons with the doubled function")
    parser.add_argument("--rounds", type=int, default=100, help="the length of a run")
    options = parser.parse_args()
    print_heading("Program", "False alarms", "The function's share", "Named first when doubled")
    for title in options.program or PROGRAMS:
        with tempfile.TemporaryDirectory() as folder:
            measure(title, options, Path(folder))


if __name__ == "__main__":
    main()
