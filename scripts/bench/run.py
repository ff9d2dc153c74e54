#!/usr/bin/env python3
"""Prints the tables of docs/performance.md in under ten minutes, making any recording that is missing."""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import built
import recorded
from timing import Bench

TABLES: dict[str, Callable[[Bench], None]] = {
    "peers": recorded.compare_with_peers,
    "stages": recorded.share_out_time,
    "long": recorded.compare_lengths,
    "containers": recorded.compare_containers,
    "formats": recorded.compare_formats,
    "extremes": recorded.compare_extremes,
    "symbols": built.compare_with_llvm,
    "sizes": built.compare_sizes,
    "page": recorded.time_page,
}


def absolute(path: str) -> str:
    return os.path.abspath(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=absolute, help="where the recordings are kept: 3 GB")
    parser.add_argument("--perfconv", type=absolute,
                        default=Path(__file__).resolve().parents[2] / "build/perfconv")
    parser.add_argument("--table", action="append", choices=TABLES, help="prints only this one; repeatable")
    parser.add_argument("--only", action="append", metavar="NAME", default=[],
                        help="times NAME.data instead of the usual recordings; repeatable")
    parser.add_argument("--seconds", type=float, default=1.5,
                        help="a command runs again until it has had this long (default: %(default)s)")
    parser.add_argument("--against", type=absolute, metavar="PERFCONV",
                        help="compares with another build instead")
    options = parser.parse_args()

    Path(options.directory).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.directory) as scratch:
        bench = Bench(options.perfconv, Path(options.directory), Path(scratch), options.seconds, options.only)
        if options.against:
            recorded.compare_builds(bench, options.against)
            return
        for name in options.table or TABLES:
            print(f"\n--table {name}")
            TABLES[name](bench)


if __name__ == "__main__":
    main()
