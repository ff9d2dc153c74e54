"""The tables whose inputs are built rather than recorded."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Bench, measure, print_heading, print_row

BUILDER = Path(__file__).resolve().parents[2] / "tests/e2e/large_inputs.py"
SIZES = {
    "archives": ("Merging archives, each with 200 functions of its own", 100),
    "timed_archives": ("Merging `--timestamps` archives that overlap, of 20,000 samples", 20),
    "sources": ("Source files and modules, with `--source-dir`", 2_000),
    "copies": ("Paths to one binary", 40),
    "binaries": ("Different binaries", 2_000),
    "processes": ("Processes that map 40 libraries and exit", 10_000),
    "threads": ("Threads of two deep samples, to a Chrome trace", 10_000),
    "events": ("Events, of which ten fire", 500),
}


def build(perfconv: str, folder: Path, *arguments: str) -> list[str]:
    printed = subprocess.check_output([sys.executable, "-B", BUILDER, *arguments], cwd=folder, text=True,
                                      env={**os.environ, "PERFCONV": perfconv})
    return [perfconv, *printed.splitlines()]


def compare_sizes(bench: Bench) -> None:
    print_heading("What grows", "N", "At N", "At 10 N", "Output at 10 N")
    for kind, (title, count) in SIZES.items():
        cells = []
        for size in (count, 10 * count):
            with tempfile.TemporaryDirectory(dir=bench.scratch) as name:
                folder = Path(name)
                binary = [bench.perfconv] if kind == "copies" else []
                command = build(bench.perfconv, folder, kind, str(size), *binary)
                cells.append(str(measure({kind: command}, 1, folder)[kind]))
                written = (folder / command[-1]).stat().st_size
        print_row(title, f"{count:,}", *cells, f"{written / 1e6:.2f} MB")


def fetch_ceph(directory: Path) -> Path:
    """Unpacks Debian's packages without installing them."""
    root = directory / "ceph"
    if not root.exists():
        with tempfile.TemporaryDirectory(dir=directory) as scratch:
            subprocess.run(["apt-get", "download", "-qq", "librados2", "librados2-dbg"], cwd=scratch,
                           check=True)
            for package in Path(scratch).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, Path(scratch, "root")], check=True)
            Path(scratch, "root").rename(root)
    return root


def compare_with_llvm(bench: Bench) -> None:
    root = fetch_ceph(bench.directory)
    library = next(root.rglob("libceph-common.so.*"))
    debug = root / "usr/lib/debug"
    ours = build(bench.perfconv, bench.scratch, "addresses", "5000", str(library))
    results = measure({
        "perfconv": [*ours, "--binary-dir", str(library.parent), "--binary-dir", str(debug)],
        "llvm": ["llvm-symbolizer", f"--obj={library}", f"--debug-file-directory={debug}",
                 *(bench.scratch / "addresses").read_text().split()],
    }, 3, bench.scratch)
    print_heading("Binary", "perfconv", "llvm-symbolizer", "Against it")
    print_row(library.name, *map(str, results.values()),
              f"{results['llvm'].seconds / results['perfconv'].seconds:.1f}x")
