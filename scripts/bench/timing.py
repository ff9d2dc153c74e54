"""Times commands in turns, and prints Markdown tables. Commands run in the scratch folder."""

import os
import resource
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Measure:
    seconds: float
    peak_mb: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_mb:.0f} MB"


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: list[str], scratch: Path) -> Measure:
    # GNU time reports the peak, because a child of this process would inherit the interpreter's.
    peak = scratch / "peak"
    start, cpu_start = time.perf_counter(), cpu_seconds_of_children()
    subprocess.run(["time", "-f", "%M", "-o", str(peak), *command], check=True, cwd=scratch,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return Measure(time.perf_counter() - start, int(peak.read_text()) * 1024 / 1e6,
                   cpu_seconds_of_children() - cpu_start)


def measure(commands: dict[str, list[str]], runs: int, scratch: Path,
            most_seconds: float = float("inf")) -> dict[str, Measure]:
    """Medians. The commands take turns, so that a slow spell of the machine falls on all of them."""
    taken: dict[str, list[Measure]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            if sum(run.seconds for run in taken[name]) < most_seconds:
                taken[name].append(run_once(command, scratch))
    return {name: Measure(statistics.median(run.seconds for run in each), max(run.peak_mb for run in each),
                          statistics.median(run.cpu_seconds for run in each)) for name, each in taken.items()}


@dataclass
class Bench:
    """What every table of run.py needs."""
    perfconv: str
    directory: Path
    scratch: Path
    seconds: float
    only: list[str]

    def measure(self, commands: dict[str, list[str]]) -> dict[str, Measure]:
        return measure(commands, 21, self.scratch, self.seconds)

    def recording(self, name: str) -> Path:
        """Made if it is missing, and in the page cache."""
        subprocess.run([Path(__file__).with_name("record.sh"), self.directory, name], check=True)
        path = self.directory / f"{name}.data"
        with path.open("rb") as file:
            os.fsync(file)
        run_once(["cat", str(path)], self.scratch)
        return path

    def convert(self, recording: Path, output: str = "out.pb.gz") -> list[str]:
        return [self.perfconv, str(recording), "-o", output]

    def size_of(self, output: str) -> int:
        return (self.scratch / output).stat().st_size


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))
