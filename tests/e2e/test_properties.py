"""Laws that hold for any profile, tried on random ones whose every weight is known."""

import itertools
import random
from collections import Counter, namedtuple

import pprof_file
from harness import Case
from perf_data import CGROUP, SOFTWARE, USER, USUAL_FIELDS, Event, Recording

SEEDS = range(12)
COMMS = {100: "web", 200: "db", 300: "web"}
CGROUPS = {1: "/", 2: "/shop"}
MODULES = {"liba.so": 0x10000, "libb.so": 0x20000, "libc.so": 0x30000}
SYMBOLS = {"_Z1fi": "f", "_Z1fd": "f", "_Z1gIiEvv": "g<int>", "_Z1gIdEvv": "g<double>", "main": "main"}

# `frames` are what identifies each function, root first; `names` are what filters see.
Key = namedtuple("Key", "metric pid comm cgroup frames names")


def random_recording(generator):
    events = [Event(fields=USUAL_FIELDS | CGROUP), Event("page-faults", SOFTWARE, 2, USUAL_FIELDS | CGROUP)]
    recording, weights = Recording(*events), Counter()
    for number, path in CGROUPS.items():
        recording.cgroup(number, path)
    for pid, comm in COMMS.items():
        recording.comm(comm, pid=pid)
        for name, start in MODULES.items():
            recording.mmap(start, 0x1000, f"/build{generator.randrange(2)}/{name}", pid=pid)
    for number in range(80):
        event, pid, cgroup = events[number % 2], generator.choice([*COMMS]), generator.choice([*CGROUPS])
        modules = generator.choices([*MODULES, "unknown"], k=generator.randint(1, 4))
        period = generator.randrange(1, 10**6)
        recording.sample([USER, *(MODULES.get(name, 0x900000) + generator.randint(2, 4) for name in modules)],
                         event=event, pid=pid, cgroup=cgroup, period=period)
        names = tuple(f"[{name}]" for name, run in itertools.groupby(reversed(modules))
                      for _ in ([name] if name == "unknown" else run))
        metric = ("cpu", "page-faults")[number % 2]
        weights[Key(metric, pid, COMMS[pid], CGROUPS[cgroup], names, names)] += period
    return recording.as_file(), weights


def random_pprof(generator):
    samples, weights = [], Counter()
    for _ in range(60):
        pid, cgroup = generator.choice([*COMMS]), generator.choice([*CGROUPS.values()])
        frames = tuple(generator.choices([*SYMBOLS], k=generator.randint(1, 3)))
        weight = generator.randrange(1, 10**6)
        samples.append((frames, [1, weight], [("pid", pid, ""), ("comm", COMMS[pid]), ("cgroup", cgroup)]))
        weights[Key("cpu", pid, COMMS[pid], cgroup, frames, tuple(map(SYMBOLS.get, frames)))] += weight
    return pprof_file.build(samples, module=f"/build{generator.randrange(2)}/app"), weights


FILTERS = {
    "--comm=web": lambda key: key.comm == "web",
    "--pid=100,200": lambda key: key.pid != 300,
    "--where=cgroup=/shop": lambda key: key.cgroup == "/shop",
    "--focus=^f$|liba": lambda key: bool({"f", "[liba.so]"} & set(key.names)),
    "--ignore=double|libb": lambda key: not {"g<double>", "[libb.so]"} & set(key.names),
}


class Laws(Case):
    def inputs(self, seed):
        """Writes a, b and c, and returns the generator and the sum of their weights."""
        generator, weights = random.Random(seed), Counter()
        for name in "abc":
            content, own = generator.choice((random_recording, random_pprof))(generator)
            (self.dir / name).write_bytes(content)
            weights += own
        return generator, weights

    def archive(self, name, *arguments):
        self.perfconv(*arguments, "-f", "pprof", "-o", name)
        return name

    def weights(self, name):
        profile, weights = pprof_file.read(self.dir / name), Counter()
        for sample in profile.samples:
            functions = [location.lines[0].function for location in reversed(sample.locations)]
            frames = tuple(function.system_name or function.name for function in functions)
            for (metric, _), value in zip(profile.sample_types[1::2], sample.values[1::2]):
                labels = map(sample.labels.get, ("pid", "comm", "cgroup"))
                weights[Key(metric.replace("_", "-"), *labels, frames,
                            tuple(function.name for function in functions))] += value
        return +weights

    def told(self, name):
        """A summary, less the paths for which the first input speaks."""
        summary = self.summary(name, "-e", "cpu")
        return (summary["broken_stacks"], summary["symbolized_percent"],
                [finding for finding in summary["findings"] if finding["code"] == "broken_chain"])

    def test_merging_is_associative_and_keeps_every_weight(self):
        for seed in SEEDS:
            with self.subTest(seed):
                _, expected = self.inputs(seed)
                ways = [self.archive("flat", "a", "b", "c"),
                        self.archive("left", self.archive("ab", "a", "b"), "c"),
                        self.archive("right", "a", self.archive("bc", "b", "c"))]
                for way in ways:
                    self.assertEqual(self.weights(way), expected, way)
                    self.assertEqual(self.told(way), self.told("flat"), way)

    def test_filtering_commutes_with_merging_and_with_a_trip_through_an_archive(self):
        for seed in SEEDS:
            generator, weights = self.inputs(seed)
            chosen = generator.sample([*FILTERS], 1 + seed % 2)
            with self.subTest(seed=seed, filters=chosen):
                expected = {key: weight for key, weight in weights.items()
                            if all(FILTERS[option](key) for option in chosen)}
                ways = [self.archive("together", "a", "b", "c", *chosen),
                        self.archive("before", *(self.archive(name * 2, name, *chosen) for name in "abc")),
                        self.archive("after", self.archive("whole", "a", "b", "c"), *chosen)]
                for way in ways:
                    self.assertEqual(self.weights(way), expected, way)
                    self.assertEqual(self.told(way), self.told("together"), way)
