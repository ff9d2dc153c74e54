#!/usr/bin/env python3
"""Times perfconv beside perf script and samply, and prints a Markdown table of ratios and peak memory.

Missing recordings are made first, which takes about a minute and 1 GB for each unit of --scale.
"""

import argparse
import filecmp
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from built import compare_sizes, compare_with_llvm
from timing import measure, print_heading, print_row, run_once

HERE = Path(__file__).resolve().parent
RECORDINGS = ["service-fp", "build-fp", "service-dwarf", "python-dwarf"]
EXTREMES = ["big-dwarf", "many-threads"]
SUFFIXES = ["folded", "json", "speedscope.json", "fxprof", "html", "svg", "txt"]
PAGE_DEEDS = ["draw", "zoom", "search", "span", "function", "invert"]


def compare_with_peers(recording: Path, perfconv: str, runs: int, scratch: Path) -> None:
    commands = {
        "read": ["cat", str(recording)],
        "perfconv": [perfconv, str(recording), "-o", str(scratch / "out.pb.gz")],
        "perf": ["perf", "script", "-i", str(recording)],
    }
    if shutil.which("samply"):
        commands["samply"] = ["samply", "import", "-s", "-o", str(scratch / "samply.json.gz"), str(recording)]
    run_once(commands["read"], scratch)
    results = measure(commands, runs, scratch)
    ours = results["perfconv"]
    peers = [str(results.get(peer, "-")) for peer in ("perf", "samply")]
    ratios = [f"{results[peer].seconds / ours.seconds:.1f}x" if peer in results else "-"
              for peer in ("perf", "samply")]
    size = recording.stat().st_size
    print_row(recording.stem, f"{size / 1e6:.0f} MB", f"{results['read'].seconds:.3f} s",
              str(ours), *peers, *ratios,
              f"1/{size // (scratch / 'out.pb.gz').stat().st_size}")


def compare_formats(recording: Path, perfconv: str, runs: int, scratch: Path) -> None:
    commands = {suffix: [perfconv, str(recording), "-o", str(scratch / f"out.{suffix}")]
                for suffix in ["pb.gz", *SUFFIXES]}
    results = measure(commands, runs, scratch)
    print_row(recording.stem, *(f"{results[suffix].seconds / results['pb.gz'].seconds:.1f}x, "
                                f"{(scratch / f'out.{suffix}').stat().st_size / 1e6:.1f} MB"
                                for suffix in SUFFIXES))


def compare_builds(recording: Path, perfconv: str, other: str, runs: int, scratch: Path) -> None:
    cells = []
    for suffix in ("pb.gz", "folded"):
        results = measure({name: [program, str(recording), "-o", str(scratch / f"{name}.{suffix}")]
                           for name, program in (("ours", perfconv), ("other", other))}, runs, scratch)
        cells += [str(results["ours"]), str(results["other"])] if suffix == "pb.gz" else []
        cells.append(f"{results['other'].seconds / results['ours'].seconds:.2f}x")
    is_same = filecmp.cmp(scratch / "ours.folded", scratch / "other.folded", shallow=False)
    print_row(recording.stem, *cells, "identical" if is_same else "different")


def compare_containers(recording: Path, perfconv: str, runs: int, scratch: Path) -> None:
    """The same workload as perf writes it into a pipe, and with -z."""
    piped, compressed = (recording.with_suffix(f".{kind}.data") for kind in ("pipe", "zstd"))
    output = str(scratch / "out.pb.gz")
    run_once(["cat", str(recording), str(piped), str(compressed)], scratch)
    results = measure({
        "file": [perfconv, str(recording), "-o", output],
        "pipe": ["sh", "-c", 'cat "$1" | "$2" - -o "$3"', "sh", str(piped), perfconv, output],
        "zstd": [perfconv, str(compressed), "-o", output],
    }, runs, scratch)
    print_row(recording.stem, *map(str, results.values()))


def share_one_thread(recording: Path, perfconv: str, runs: int, scratch: Path) -> None:
    """Profiles perfconv itself. Whatever is not a task of its pool can only run on the first thread."""
    weights: Counter[str] = Counter()
    for _ in range(runs):
        run_once(["perf", "record", "-e", "cpu-clock", "-F", "3000", "--call-graph", "dwarf,32768",
                  "-m", "4096", "-o", "own.data", "--", perfconv, str(recording), "-o", "out.pb.gz"], scratch)
        run_once([perfconv, "own.data", "-o", "own.folded"], scratch)
        for line in (scratch / "own.folded").read_text().splitlines():
            stack, weight = line.rsplit(" ", 1)
            part = "ledger" if ";ledger_enter" in stack else "any" if ";run_queued" in stack else "first"
            weights[part] += int(weight)
    print_row(recording.stem,
              *(f"{weights[part] / weights.total():.0%}" for part in ("first", "ledger", "any")))


def time_page(recording: Path, perfconv: str, runs: int, scratch: Path) -> None:
    """Needs what scripts/test installs."""
    run_once([perfconv, str(recording), "-o", "page.html"], scratch)
    command = ["node", str(HERE.parents[1] / "tests/viewers/time_page.js"), str(scratch / "page.html")]
    rounds = [json.loads(subprocess.check_output(command, timeout=300)) for _ in range(runs)]
    print_row(recording.stem,
              *(f"{statistics.median(costs[deed] for costs in rounds):.0f} ms" for deed in PAGE_DEEDS))


def absolute(path: str) -> str:
    return os.path.abspath(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=absolute, help="where the recordings are kept")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the length of new recordings")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--perfconv", type=absolute, default=str(HERE.parents[1] / "build/perfconv"))
    parser.add_argument("--table", default="peers",
                        choices=["peers", "extremes", "formats", "containers", "threads", "page", "sizes",
                                 "symbols"])
    parser.add_argument("--against", type=absolute, metavar="PERFCONV",
                        help="times another build instead of the peers")
    parser.add_argument("--only", choices=RECORDINGS + EXTREMES, help="times just this recording")
    options = parser.parse_args()
    directory = Path(options.directory)

    if options.table in ("sizes", "symbols"):
        directory.mkdir(parents=True, exist_ok=True)
        table = compare_sizes if options.table == "sizes" else compare_with_llvm
        table(directory, options.perfconv, options.runs)
        return

    def record(script: str, *arguments: str) -> None:
        subprocess.run([HERE / script, directory, *arguments], check=True)

    if options.table == "extremes":
        record("extremes.sh")
    else:
        for container in ["file", "pipe", "zstd"] if options.table == "containers" else ["file"]:
            record("record.sh", str(options.scale), container)
    os.sync()

    if options.against:
        print_heading("Recording", "This build", "The other", "Speed to pprof", "Speed to folded stacks",
                      "Folded stacks")
    elif options.table == "formats":
        print_heading("Recording", *(f".{suffix}" for suffix in SUFFIXES))
    elif options.table == "containers":
        print_heading("Recording", "File", "Pipe", "-z")
    elif options.table == "page":
        print_heading("Recording", *map(str.capitalize, PAGE_DEEDS))
    elif options.table == "threads":
        print_heading("Recording", "The first thread", "The ledger", "Any thread")
    else:
        print_heading("Recording", "Size", "Reading it", "perfconv", "perf script", "samply", "Against perf",
                      "Against samply", "Archive")
    tables = {"formats": compare_formats, "containers": compare_containers, "threads": share_one_thread,
              "page": time_page}
    compare = tables.get(options.table, compare_with_peers)
    names = EXTREMES if options.table == "extremes" else RECORDINGS
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else names:
            recording = directory / f"{name}.data"
            if options.against:
                compare_builds(recording, options.perfconv, options.against, options.runs, Path(scratch))
            else:
                compare(recording, options.perfconv, options.runs, Path(scratch))


if __name__ == "__main__":
    main()
