"""An archive gives what its recording gave: today, and in every later version."""

import json
import lzma
import re
from collections import Counter

import pprof_file
from harness import FIXTURES, Case, needs
from perf_data import SOFTWARE, TRACEPOINT, USER, Event, Recording

ARM64 = FIXTURES / "arm64"
GROUPED = (ARM64 / "ipc.data", "--symfs", ARM64 / "symfs", "--kallsyms", ARM64 / "kallsyms")
VERSION_1 = FIXTURES / "archive/version-1.pb.gz"
AGGREGATES = ("out.folded", "out.txt", "out.md", "out.svg")
TIMELINES = ("out.json", "out.speedscope.json", "out.html")


def busy_recording():
    """Threads that are renamed, sleep and lose records, with three kinds of event."""
    clock = Event(flags=("sample_id_all", "context_switch"))
    faults, probe = Event("page-faults", SOFTWARE, 2), Event("probe:tick", TRACEPOINT, 9, period=1)
    recording = Recording(clock, faults, probe)
    recording.comm("tab\t\\n\"é")
    recording.mmap(0x1000, 0x1000, "/missing/a\tpp")
    recording.fork(100, 101)
    for step in range(300):
        origin = {"tid": 100 + step % 2, "cpu": step % 3}
        recording.sample([USER, 0x1100 + step % 7, 0x1200, *[0x9000] * (step % 3)], period=900 + step,
                         event=(clock, clock, faults, clock, probe)[step % 5], **origin)
        if step % 11 == 0:
            recording.switch(out=True, **origin)
            recording.switch(out=False, **origin)
        if step == 100:
            recording.comm("renamed", tid=101)
            recording.lost(5)
    recording.sample([], pid=0)
    return recording


class RoundTrip(Case):
    def outputs(self, names, *arguments):
        self.perfconv(*arguments, *(word for name in names for word in ("-o", name)))
        return {name: (self.dir / name).read_bytes() for name in names}

    def trace(self, name):
        trace = (FIXTURES / "intel-pt" / name, "--symfs", FIXTURES / "intel-pt/symfs")
        if "libipt" in self.perfconv(*trace, status=None).stderr:
            self.skipTest("built without libipt")
        return trace

    def check_round_trip(self, source, *views):
        self.perfconv(*source, "-o", "plain.pb.gz")
        self.perfconv(*source, "--timestamps", "-o", "timed.pb.gz")
        for view in ((), *views):
            direct = self.outputs(AGGREGATES + TIMELINES, *source, *view)
            for archive, names in (("plain.pb.gz", AGGREGATES), ("timed.pb.gz", AGGREGATES + TIMELINES)):
                for name, content in self.outputs(names, archive, *view).items():
                    self.assertTrue(content == direct[name], f"{name} from {archive} with {view}")

    def test_every_format_has_the_same_bytes_with_inlines_and_the_kernel(self):
        self.check_round_trip(GROUPED, ("-e", "instructions", "--lines", "--annotate"), ("--no-inline",),
                              ("--weight", "samples", "--group", "tid", "--names", "raw"))

    def test_every_format_has_the_same_bytes_with_threads_sleeps_and_losses(self):
        self.check_round_trip([busy_recording().write(self.dir / "perf.data")], ("-e", "page-faults"),
                              ("--tid", "101", "--group", "tid"))

    def test_every_format_has_the_same_bytes_with_the_calls_of_a_branch_trace(self):
        self.check_round_trip(self.trace("relay/percpu.data"))

    def test_time_cuts_the_archive_of_a_branch_trace_as_it_cuts_the_recording(self):
        for name in ("ledger/cyc.data", "relay/percpu.data"):
            trace = self.trace(name)
            self.perfconv(*trace, "--timestamps", "-o", "a.pb.gz")
            archive = pprof_file.read(self.dir / "a.pb.gz")
            origin = int(next(text for text in archive.comments if text.startswith("#times")).split()[1])
            edges = [0, *(archive.duration_nanos * tenths // 10 for tenths in (3, 6, 20))]
            spans = [f"{start / 1e9:.9f},{end / 1e9:.9f}" for start, end in zip(edges, edges[1:])]
            open_at_an_edge = {
                tuple(place.lines[-1].function.name for place in reversed(call.locations))
                for call in archive.samples for edge in edges[1:]
                if call.labels.get("time_ns", 0) <= origin + edge <= call.labels.get("call_end_ns", 0)}
            for metric in ("instructions", "cycles", "calls"):
                with self.subTest(name=name, metric=metric):
                    options = ("-e", metric, "--no-inline", "--group", "none")
                    whole, parts = self.folded("a.pb.gz", *options), Counter()
                    self.assertEqual(self.folded("a.pb.gz", *options, "--time", "0,"), whole)
                    for span in spans:
                        exact, ours = (Counter(self.folded(*source, *options, "--time", span))
                                       for source in (trace, ["a.pb.gz"]))
                        self.assertLessEqual(set((exact - ours) + (ours - exact)), open_at_an_edge)
                        parts += ours
                    self.assertAlmostEqual(parts.total(), sum(whole.values()), delta=10)
            self.perfconv("a.pb.gz", "--time", spans[1], "--timestamps", "-o", "part.pb")
            part = pprof_file.read(self.dir / "part.pb")
            calls = [sample.labels for sample in part.samples if "call_end_ns" in sample.labels]
            length = max(call["call_end_ns"] for call in calls) - min(call["time_ns"] for call in calls)
            self.assertEqual(part.duration_nanos, edges[2] - edges[1])
            self.assertLessEqual(length, part.duration_nanos)
            self.assertIn("matches --time", self.perfconv("a.pb.gz", "--time", "5,", status=1).stderr)

    def test_the_summary_survives(self):
        self.perfconv(busy_recording().write(self.dir / "perf.data"), "-o", "a.pb.gz")
        self.assertEqual(self.summary("a.pb.gz"), self.summary("perf.data"))
        self.perfconv("a.pb.gz", "--strict", status=3)

    def test_time_and_cpu_select_the_same_samples(self):
        self.perfconv(busy_recording().write(self.dir / "perf.data"), "--timestamps", "-o", "a.pb.gz")
        for selection in (("--time", "0.00005,0.0002"), ("--cpu", "0,2")):
            self.assertEqual(self.folded("a.pb.gz", *selection), self.folded("perf.data", *selection))
            self.assertNotEqual(self.folded("a.pb.gz", *selection), self.folded("a.pb.gz"))
        self.assertIn("no sample matches", self.perfconv("a.pb.gz", "--cpu", "9", status=1).stderr)

    def test_the_timelines_of_merged_archives_are_in_order(self):
        self.perfconv(busy_recording().write(self.dir / "perf.data"), "--timestamps", "-o", "a.pb.gz")
        self.perfconv("a.pb.gz", "a.pb.gz", "--timestamps", "-o", "twice.pb", "-o", "twice.json")
        times = [sample.labels["time_ns"] for sample in pprof_file.read(self.dir / "twice.pb").samples
                 if sample.values[0]]
        self.assertEqual((len(times), times), (2 * 181, sorted(times)))

    def test_an_uncompressed_archive_that_is_cut_anywhere_is_refused(self):
        self.perfconv(*GROUPED, "-o", "whole.pb")
        whole = (self.dir / "whole.pb").read_bytes()
        for size in range(len(whole) - 70, len(whole)):
            self.perfconv("-", input=whole[:size], binary=True, status=1)

    @needs("go")
    def test_an_archive_that_pprof_has_rewritten_still_gives_the_same(self):
        direct = self.outputs(["out.folded", "out.txt"], *GROUPED, "--annotate", "-o", "a.pb.gz")
        self.command("go", "tool", "pprof", "-proto", "-output", "b.pb.gz", "a.pb.gz")
        self.assertEqual(self.outputs(["out.folded", "out.txt"], "b.pb.gz", "--annotate"), direct)


class CommittedArchive(Case):
    """Expected values come from perf's account of the recording, and from the independent decoder."""

    def test_it_has_perfs_samples_and_periods(self):
        script = lzma.decompress((ARM64 / "ipc.script.txt.xz").read_bytes()).decode()
        for event in self.summary(VERSION_1)["events"]:
            periods = [int(period) for period in re.findall(rf"(\d+) +{event['name']}: *$", script, re.M)]
            self.assertEqual((event["samples"], event["period"]), (1232, sum(periods)))
            self.assertEqual(sum(self.folded(VERSION_1, "-e", event["name"]).values()), sum(periods))

    def test_it_gives_every_view(self):
        self.assertEqual(self.folded(VERSION_1, "--group", "none"), pprof_file.read(VERSION_1).stacks())
        self.assertIn("el0_svc_[k]", self.perfconv(VERSION_1, "-f", "folded", "--annotate").stdout)
        self.assertIn("IPC: 0.50", self.perfconv(VERSION_1).stdout)
        events = json.loads(self.perfconv(VERSION_1, "-f", "chrome").stdout)["traceEvents"]
        self.assertIn("shared_leaf", {event["name"] for event in events})
