#!/usr/bin/env python3
"""Measures what each default of --record costs a program, beside an unrecorded run, as a Markdown table.

"Program" is its own time from start to end. "CPU" is that of the whole command, with perf and perfconv.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import print_heading, print_row

ROOT = Path(__file__).resolve().parents[2]
DOTNET = ROOT / "build-dotnet/lib/dotnet/dotnet"
TIMER = ["env", "LC_ALL=C", "bash", "-c", 'TIMEFORMAT=%3R; { time "$@" 2>&1; } 2>elapsed', "bash"]
JAVASCRIPT = """const {inspect} = require('util');
for (let i = 0; i < %d; i++) inspect({id: i, tags: ['a', 'b'], inner: {when: new Date(i)}});"""
PYTHON = """import argparse, ast, inspect
tree = ast.parse(inspect.getsource(argparse))
for _ in range(%d): ast.unparse(tree)"""
JAVA = """public class Work { public static void main(String[] arguments) {
    var counts = new java.util.TreeMap<String, Integer>();
    for (int i = 0; i < %d; i++) counts.merge(String.format("%%x", i %% 5000), 1, Integer::sum);
} }"""


@dataclass
class Workload:
    title: str
    command: list[str]
    options: tuple[str, ...] = ()
    has_runtime: bool = False


@dataclass
class Cost:
    program_seconds: float
    cpu_seconds: float


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(launcher: list[str], command: list[str], scratch: Path) -> Cost:
    before = children_cpu_seconds()
    subprocess.run([*launcher, *TIMER, *command], check=True, cwd=scratch,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return Cost(float((scratch / "elapsed").read_text()), children_cpu_seconds() - before)


def compare(workload: Workload, perfconv: str, runs: int, scratch: Path) -> None:
    record = [perfconv, "--record", "-o", "out.pb.gz", *workload.options]
    launchers: dict[str, list[str]] = {"alone": [], "recorded": [*record, "--"]}
    if workload.has_runtime:
        launchers["unflagged"] = [*record, "--no-runtime-flags", "--"]
    rounds = [{name: run_once(launcher, workload.command, scratch) for name, launcher in launchers.items()}
              for _ in range(runs)]

    def median(name: str, field: str) -> float:
        return float(statistics.median(getattr(costs[name], field) for costs in rounds))

    def ratio(name: str, field: str) -> str:
        return f"{median(name, field) / median('alone', field):.2f}x" if name in launchers else "-"

    print_row(workload.title, f"{median('alone', 'program_seconds'):.2f} s",
              ratio("recorded", "program_seconds"), ratio("unflagged", "program_seconds"),
              ratio("recorded", "cpu_seconds"))


def workloads(arguments: argparse.Namespace, scratch: Path) -> list[Workload]:
    def scaled(count: int) -> int:
        return max(1, int(count * arguments.scale))

    (scratch / "numbers").write_text("".join(f"{i * i}\n" for i in range(scaled(800_000))))
    (scratch / "Work.java").write_text(JAVA % scaled(3_000_000))
    subprocess.run(["javac", "Work.java"], check=True, cwd=scratch)
    computes, wall = ["gzip", "-c", "numbers"], ("-e", "wall")
    # On two CPUs, most of the time would go to waking an idle one.
    switches = ["taskset", "--cpu-list", "0", "perf", "bench", "sched", "pipe", "-l", str(scaled(100_000))]
    dotnet = ["env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", str(DOTNET), "exec",
              str(ROOT / "fixtures/runtimes/Shares.dll"), "library"]
    return [
        Workload("gzip", computes),
        Workload("gzip, `-e wall`", computes, wall),
        Workload("Two processes on one CPU that only switch", switches),
        Workload("The same, `-e wall`", switches, wall),
        Workload("Node.js, `util.inspect`", ["node", "-e", JAVASCRIPT % scaled(200_000)], has_runtime=True),
        Workload("Node.js, starting `npm`", ["npm", "--no-update-notifier", "root"], has_runtime=True),
        Workload("Java, `String.format`", ["java", "Work"], has_runtime=True),
        Workload("Java, starting `javac`", ["javac", "Work.java"], has_runtime=True),
        Workload("CPython, `ast.unparse`", [arguments.python, "-c", PYTHON % scaled(50)], has_runtime=True),
        Workload(".NET, `Double.ToString`", dotnet, has_runtime=True),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perfconv", type=Path, default=ROOT / "build/perfconv")
    parser.add_argument("--python", default=shutil.which("python3"), help="3.12 or later")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the work")
    arguments = parser.parse_args()
    if subprocess.call([arguments.python, "-c", "import sys; sys.exit(sys.version_info < (3, 12))"]):
        parser.error("--python must be 3.12 or later")
    subprocess.run([ROOT / "scripts/install-dotnet"], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as scratch:
        print_heading("Workload", "Unrecorded", "Program", "With `--no-runtime-flags`", "CPU")
        for workload in workloads(arguments, Path(scratch)):
            compare(workload, str(arguments.perfconv.resolve()), arguments.runs, Path(scratch))


if __name__ == "__main__":
    main()
