#!/usr/bin/env python3
"""Fails on an include against the layers, on a circle of includes, and on two files of one name.

usage: scripts/check-layers.py [ROOT]
"""

import graphlib
import re
import sys
from pathlib import Path, PurePosixPath

# The rooms that all may use, each of which may use only those before it.
COMMON = ["base", "io", "findings"]

ONE_FOR_EACH_FORMAT = ["reader", "writer"]

# What each room may include besides itself and COMMON. A room is a folder or a file without its suffix;
# a file is in the longest one that fits, and leave to use a folder covers all that is in it.
MAY_USE = {
    "base": "",
    "io": "",
    "findings": "",
    "arch": "",
    "profile": "",
    "views": "profile",
    "views/identity": "profile views/view",
    "views/tree": "profile views/view views/identity",
    "views/costs": "profile views/view views/tree",
    "views/quality": "profile views/view views/tree",
    "views/timeline": "profile views/view views/tree",
    "compare": "profile views",

    "ingest": "",
    "ingest/events": "ingest/info ingest/record ingest/audit ingest/format ingest/limits "
                     "ingest/recorded_symbols",
    "ingest/records": "ingest/record ingest/audit ingest/format ingest/limits ingest/events",
    "ingest/stream": "ingest/audit ingest/format ingest/limits",
    "ingest/order": "ingest/limits ingest/events ingest/records ingest/stream",
    "ingest/container": "ingest/audit ingest/limits ingest/events ingest/order",

    "binary": "",
    "binary/elf": "",
    "binary/demangle": "",
    "binary/jit": "binary/cfi",
    "binary/find": "binary/elf",
    "binary/kernel": "binary/find",
    "binary/dwarf": "binary/elf binary/find",
    "binary/go": "binary/elf",
    "binary/cfi": "binary/elf binary/go binary/dwarf/length",

    "resolve": "profile ingest binary arch",
    "resolve/machine": "profile ingest binary arch",
    "resolve/unwind": "binary arch resolve/machine resolve/leaf/function_code",
    "resolve/leaf": "binary arch resolve/machine",
    "resolve/stacks": "profile ingest resolve/machine resolve/unwind resolve/leaf",
    "resolve/fields": "profile ingest binary resolve/machine resolve/stacks/samples",
    "resolve/symbolize": "profile binary resolve/machine",

    "trace": "profile arch resolve/machine resolve/resolve",
    "trace/intel_pt": "profile ingest arch resolve/machine "
                      "trace/block trace/chronicle trace/decoder trace/replay",

    "converters": "profile views compare",
    "converters/perf_data": "converters/reader trace/trace",
    "converters/perf_script": "converters/reader profile ingest/events/event_name binary resolve/resolve "
                              "resolve/machine",
    "pipeline": "profile views compare binary resolve/later resolve/disassemble "
                "converters/reader converters/writer",
    "terminal": "profile views compare converters/writer converters/report",
    "record": "arch ingest/format",
    "cli": "profile views compare pipeline record terminal converters/writer",
}


def is_within(unit: str, room: str) -> bool:
    return unit == room or unit.startswith(room + "/")


def unit_of(path: str) -> str:
    """A source file and its header count as one."""
    return str(PurePosixPath(path.removeprefix("src/")).with_suffix(""))


def faults(root: Path) -> list[str]:
    found = []
    uses: dict[str, set[str]] = {}
    namesakes: dict[str, str] = {}
    for path in sorted([*root.glob("src/**/*.[ch]"), *root.glob("converters/**/*.[ch]")]):
        name = str(path.relative_to(root))
        unit = unit_of(name)
        if namesakes.setdefault(path.stem, unit) != unit and path.stem not in ONE_FOR_EACH_FORMAT:
            found.append(f"{name}: has the name of {namesakes[path.stem]}")
        room = max((room for room in MAY_USE if is_within(unit, room)), key=len, default=None)
        if room is None:
            found.append(f"{name}: is in no room of {Path(__file__).name}")
            continue
        common = COMMON[:COMMON.index(room)] if room in COMMON else COMMON
        for header in re.findall(r'^\s*#\s*include\s*"(.*/.*)"', path.read_text(), re.M):
            used = unit_of(header)
            uses.setdefault(unit, set()).update({used} - {unit})
            if ".." in header or not any(is_within(used, allowed)
                                         for allowed in (*common, room, *MAY_USE[room].split())):
                found.append(f"{name}: {room} may not include {header}")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        found.append("a circle of includes: " + " -> ".join(reversed(error.args[1])))
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1])) or None)
