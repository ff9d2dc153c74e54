"""Walks through a program's x86-64 code as a processor might, and so knows what ran and how often."""

import itertools
import random
import re
from dataclasses import dataclass

from perf_data import BRANCH_ANY, BRANCH_STACK, USER, USUAL_FIELDS, Event, Recording

BASE = 0x400000
RECORDS_IN_A_SAMPLE = 32


@dataclass
class Step:
    address: int
    text: str
    chain: list  # of return addresses, as frame pointers would give them
    target: int = 0  # of a branch that was taken


class Walk:
    """`listing` is objdump's. A branch forward is taken one time in four, and one back three times."""

    def __init__(self, listing, indirect_targets, steps):
        rows = [(int(address, 16), text) for address, text in re.findall(r"(?m)^ +(\w+):\t(.*)", listing)]
        ends = [address for address, _ in rows[1:]] + [None]
        self.code = {address: (text, end) for (address, text), end in zip(rows, ends)}
        symbols = {name: int(address, 16) for address, name in re.findall(r"(?m)^(\w+) <(.*)>:", listing)}
        self.indirect_targets = [symbols[name] for name in indirect_targets]
        self.chance = random.Random(1)
        self.steps = list(itertools.islice(self.run(symbols["_start"]), steps))

    def run(self, address):
        returns, is_linked = [], False
        while True:
            text, after = self.code[address]
            step = Step(address, text, returns[:] if is_linked else returns[1:])
            direct = re.search(r"^\w+ +(\w+) <", text)
            if text.startswith("call"):
                step.target = int(direct[1], 16) if direct else self.chance.choice(self.indirect_targets)
                returns, is_linked = [after, *returns], False
            elif text.startswith("ret"):
                step.target, is_linked = returns.pop(0), True
            elif text.startswith("j"):
                target = int(direct[1], 16)
                if text.startswith("jmp") or self.chance.random() < (0.25 if target > address else 0.75):
                    step.target = target
            elif re.match(r"mov +%rsp,%rbp|pop +%rbp", text):
                is_linked = text.startswith("mov")
            yield step
            address = step.target or after

    def branch_records(self):
        """Lists of (from, to), newest first."""
        taken = [(step.address, step.target) for step in self.steps if step.target]
        return [taken[at:at + RECORDS_IN_A_SAMPLE][::-1] for at in range(0, len(taken), RECORDS_IN_A_SAMPLE)]

    def with_branches(self, path, **identity):
        event = Event(fields=USUAL_FIELDS | BRANCH_STACK, branch_type=BRANCH_ANY)
        recording = mapping(Recording(event), path, **identity)
        for branches in self.branch_records():
            recording.sample([USER, branches[0][1]], branches=branches)
        return recording

    def by_clock(self, path, time_of=lambda text: 1, every=4, **identity):
        """A sample falls on the instruction after the one that took the time."""
        recording = mapping(Recording(), path, **identity)
        count = len(self.steps) // every
        times = [time_of(step.text) for step in self.steps[:-1]]
        for step in random.Random(2).choices(self.steps[1:], times, k=count):
            recording.sample([USER, step.address, *step.chain])
        return recording


def mapping(recording, path, **identity):
    recording.comm("shapes")
    recording.mmap(BASE, 0x10000, str(path), **identity)
    return recording
