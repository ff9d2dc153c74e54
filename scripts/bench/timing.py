"""Times commands in turns, and prints Markdown tables. Commands run in the scratch folder."""

import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Measure:
    seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_mb:.0f} MB"


def run_once(command: list[str], scratch: Path) -> Measure:
    # GNU time reports the peak, because a child of this process would inherit the interpreter's.
    peak = scratch / "peak"
    start = time.perf_counter()
    subprocess.run(["time", "-f", "%M", "-o", str(peak), *command], check=True, cwd=scratch,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return Measure(time.perf_counter() - start, int(peak.read_text()) * 1024 / 1e6)


def measure(commands: dict[str, list[str]], runs: int, scratch: Path) -> dict[str, Measure]:
    """Medians. The commands take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [{name: run_once(command, scratch) for name, command in commands.items()} for _ in range(runs)]
    return {name: Measure(statistics.median(results[name].seconds for results in rounds),
                          max(results[name].peak_mb for results in rounds)) for name in commands}


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))
