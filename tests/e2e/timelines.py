"""Recordings whose timelines are known by construction, and strict readers of the two timeline formats."""

import csv
import json
import lzma
from collections import Counter, namedtuple

from harness import FIXTURES
from perf_data import USER, Recording

US, MS = 10**3, 10**6
START = 100 * 86400 * 10**9  # the machine has been up for 100 days

Slice = namedtuple("Slice", "tid stack start end event")


class Script(Recording):
    """Each function is a missing library of its own, so its frame is its name in brackets."""

    def __init__(self, *events):
        super().__init__(*events)
        self.addresses = {}
        self.comm("app", time=0)

    def address(self, name):
        if name not in self.addresses:
            self.addresses[name] = 0x10000 * (len(self.addresses) + 1)
            self.mmap(self.addresses[name], 0x1000, f"/missing/{name}", time=0)
        return self.addresses[name] + 0x100

    def thread(self, tid, name):
        self.fork(100, tid, time=0)
        self.comm(name, tid=tid, time=0)

    def at(self, time_ns, stack, **fields):
        """`stack` is a list, or names with spaces between them, root first."""
        names = stack.split() if isinstance(stack, str) else stack
        self.sample([USER, *map(self.address, reversed(names))], time=START + time_ns, **fields)


def ledger_trace(name):
    """The arguments that read one of the Intel PT fixtures."""
    return FIXTURES / f"intel-pt/ledger/{name}.data", "--symfs", FIXTURES / "intel-pt/symfs"


def ledger_calls():
    """[(depth, function)] in the order in which single-stepping saw them entered"""
    with lzma.open(FIXTURES / "intel-pt/ledger/calls.tsv.xz", "rt") as file:
        return [(int(row["depth"]), row["function"]) for row in csv.DictReader(file, delimiter="\t")]


def plain(frames):
    return " ".join(frame.removeprefix("[").removesuffix("]") for frame in frames)


def chrome_slices(text):
    """Nests the slices as a viewer does, in doubles, and refuses any that sticks out of its parent."""
    slices, open_events = [], {}
    for event in json.loads(text)["traceEvents"]:
        if event["ph"] != "X":
            continue
        stack = open_events.setdefault((event["pid"], event["tid"]), [])
        assert event["dur"] > 0 and (not stack or event["ts"] >= stack[-1]["ts"]), event
        while stack and event["ts"] >= stack[-1]["ts"] + stack[-1]["dur"]:
            stack.pop()
        assert not stack or event["ts"] + event["dur"] <= stack[-1]["ts"] + stack[-1]["dur"], event
        stack.append(event)
        start = round(event["ts"] * 1000)
        slices.append(Slice(event["tid"], plain(frame["name"] for frame in stack), start,
                            start + round(event["dur"] * 1000), event))
    return slices


def self_times(slices):
    """{stack: nanoseconds for which it is the whole stack}"""
    times = Counter()
    for item in slices:
        times[item.stack] += item.end - item.start
        times[item.stack.rpartition(" ")[0]] -= item.end - item.start
    return +times


def speedscope_samples(document, index):
    """[(stack, weight)] of one profile"""
    frames, profile = document["shared"]["frames"], document["profiles"][index]
    assert len(profile["samples"]) == len(profile["weights"])
    assert sum(profile["weights"]) == profile["endValue"]
    return [(plain(frames[frame]["name"] for frame in stack), weight)
            for stack, weight in zip(profile["samples"], profile["weights"])]


def summed(samples):
    weights = Counter()
    for stack, weight in samples:
        weights[stack] += weight
    return weights
