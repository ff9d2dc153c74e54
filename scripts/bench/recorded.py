"""The tables whose inputs are recordings of real programs."""

import filecmp
import json
import shutil
import statistics
import subprocess
from collections import Counter
from pathlib import Path

from timing import Bench, measure, print_heading, print_row, run_once

RECORDINGS = ["service-fp", "go-fp", "build-fp", "service-dwarf", "python-dwarf"]
SUFFIXES = ["folded", "json", "speedscope.json", "fxprof", "html", "svg", "txt"]
PAGE_DEEDS = ["draw", "zoom", "search", "span", "function", "invert"]
# A sample of perfconv counts for the innermost of these functions on its stack. A tail call hides some.
STAGES: dict[str, list[str]] = {
    "Reading": ["read_records"],
    "Stacks": ["stacks_find", "find_some", "stack_finder_close"],
    "Totals": ["sampler_add", "profile_add_all"],
    "Symbols": ["warm_up_binary", "binary_prepare", "kernel_prepare", "load_symbols", "inflate_piece"],
    "Naming": ["symbolize", "run_job", "read_units", "demangle_some"],
    "Writing": ["publish_drafts", "measure", "archived_findings_gather", "deflate_block"],
    "Other": [],
}


def compare_with_peers(bench: Bench, names: list[str] = RECORDINGS) -> None:
    print_heading("Recording", "Samples", "Size", "Reading it", "perfconv", "perf script", "samply",
                  "Against perf", "Against samply", "Archive")
    for name in bench.only or names:
        recording = bench.recording(name)
        commands = {"read": ["cat", str(recording)], "perfconv": bench.convert(recording),
                    "perf": ["perf", "script", "-i", str(recording)]}
        if shutil.which("samply"):
            commands["samply"] = ["samply", "import", "-s", "-o", "samply.json.gz", str(recording)]
        results = bench.measure(commands)
        ours, peers = results["perfconv"], [results.get("perf"), results.get("samply")]
        size = recording.stat().st_size
        run_once([*commands["perfconv"], "--summary", "summary.json"], bench.scratch)
        samples = json.loads((bench.scratch / "summary.json").read_text())["events"][0]["samples"]
        print_row(name, f"{samples:,}", f"{size / 1e6:.0f} MB", f"{results['read'].seconds:.3f} s", str(ours),
                  *(str(peer or "-") for peer in peers),
                  *(f"{peer.seconds / ours.seconds:.1f}x" if peer else "-" for peer in peers),
                  f"1/{size // bench.size_of('out.pb.gz')}")


def compare_extremes(bench: Bench) -> None:
    compare_with_peers(bench, ["big-dwarf", "many-threads"])


def share_out_time(bench: Bench) -> None:
    """Profiles perfconv itself. Whatever is not a task of its pool can only run on the first thread."""
    print_heading("Recording", *STAGES, "First thread only")
    stage_of = {function: stage for stage, functions in STAGES.items() for function in functions}
    for name in bench.only or RECORDINGS:
        convert = bench.convert(bench.recording(name))
        run_once(["perf", "record", "-e", "cpu-clock", "-F", "2000", "--call-graph", "dwarf,32768",
                  "-m", "4096", "-o", "own.data", "--", "sh", "-c", '"$@"; "$@"; "$@"', "sh", *convert],
                 bench.scratch)
        run_once(bench.convert(Path("own.data"), "own.folded"), bench.scratch)
        weights: Counter[str] = Counter()
        on_first_thread = 0
        for line in (bench.scratch / "own.folded").read_text().splitlines():
            stack, weight = line.rsplit(" ", 1)
            frames = [frame.removesuffix("_[i]") for frame in reversed(stack.split(";"))]
            weights[next((stage_of[frame] for frame in frames if frame in stage_of), "Other")] += int(weight)
            on_first_thread += 0 if "run_queued" in frames else int(weight)
        print_row(name, *(f"{weight / weights.total():.0%}"
                          for weight in [*(weights[stage] for stage in STAGES), on_first_thread]))


def compare_lengths(bench: Bench) -> None:
    print_heading("Recording", "Size", "Time", "Memory", "Archive")
    short, long = bench.recording("service-fp"), bench.recording("service-long")
    results = measure({path.stem: bench.convert(path, f"{path.stem}.pb.gz") for path in (short, long)}, 7,
                      bench.scratch)
    before, after = results.values()
    print_row(long.stem, *(f"{ratio:.1f}x" for ratio in (
        long.stat().st_size / short.stat().st_size, after.seconds / before.seconds,
        after.peak_mb / before.peak_mb,
        bench.size_of(f"{long.stem}.pb.gz") / bench.size_of(f"{short.stem}.pb.gz"))))


def compare_containers(bench: Bench) -> None:
    """The same workload as perf writes it into a pipe, and with -z."""
    print_heading("Recording", "Pipe", "-z")
    for name in bench.only or ["service-fp", "python-dwarf"]:
        file, piped, compressed = (bench.recording(name + kind) for kind in ("", ".pipe", ".zstd"))
        plain, *others = bench.measure({
            "file": bench.convert(file),
            "pipe": ["sh", "-c", 'cat "$0" | "$@"', str(piped), *bench.convert(Path("-"))],
            "zstd": bench.convert(compressed),
        }).values()
        print_row(name,
                  *(f"{other.seconds / plain.seconds:.1f}x, {other.peak_mb:.0f} MB" for other in others))


def compare_formats(bench: Bench) -> None:
    print_heading("Recording", *(f".{suffix}" for suffix in SUFFIXES))
    for name in bench.only or RECORDINGS:
        recording = bench.recording(name)
        commands = {suffix: bench.convert(recording, f"out.{suffix}") for suffix in ["pb.gz", *SUFFIXES]}
        results = measure(commands, 3, bench.scratch, bench.seconds)
        print_row(name, *(f"{results[suffix].seconds / results['pb.gz'].seconds:.1f}x, "
                          f"{bench.size_of(f'out.{suffix}') / 1e6:.1f} MB" for suffix in SUFFIXES))


def time_page(bench: Bench) -> None:
    """Needs what scripts/test installs."""
    print_heading("Recording", *map(str.capitalize, PAGE_DEEDS))
    command = ["node", str(Path(__file__).resolve().parents[2] / "tests/viewers/time_page.js"),
               str(bench.scratch / "page.html")]
    for name in bench.only or ["service-fp", "build-fp"]:
        run_once(bench.convert(bench.recording(name), "page.html"), bench.scratch)
        rounds = [json.loads(subprocess.check_output(command, timeout=300)) for _ in range(3)]
        print_row(name,
                  *(f"{statistics.median(costs[deed] for costs in rounds):.0f} ms" for deed in PAGE_DEEDS))


def compare_builds(bench: Bench, other: str) -> None:
    """Gains are the other build's time to gzipped pprof over this one's."""
    print_heading("Recording", "This build", "The other", "Gain in CPU time", "Gain in wall time",
                  "Folded stacks")
    for name in bench.only or [*RECORDINGS, "service-long"]:
        recording = bench.recording(name)
        convert = bench.convert(recording)
        ours, theirs = measure({"ours": convert, "theirs": [other, *convert[1:]]}, 15, bench.scratch).values()
        run_once(bench.convert(recording, "ours.folded"), bench.scratch)
        run_once([other, str(recording), "-o", "theirs.folded"], bench.scratch)
        is_same = filecmp.cmp(bench.scratch / "ours.folded", bench.scratch / "theirs.folded", shallow=False)
        print_row(name, str(ours), str(theirs), f"{theirs.cpu_seconds / ours.cpu_seconds:.2f}x",
                  f"{theirs.seconds / ours.seconds:.2f}x", "identical" if is_same else "different")
