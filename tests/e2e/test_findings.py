"""The summary is of the samples that are shown, whatever way they came."""

import re

import pprof_file
from harness import FIXTURES, ROOT, Case, needs
from perf_data import SOFTWARE, USER, Event, Recording

ARM64 = FIXTURES / "arm64"
UNMAPPED = 0x900000


def two_programs(lost=0):
    """
    clean:  cpu has 10 samples, 1 broken in libshared; page-faults has 4, all broken in clean.
    faulty: cpu has 40 samples, 20 broken in faulty and 10 truncated. Its file has another build id.
    """
    clock, faults = Event(max_stack=4), Event("page-faults", SOFTWARE, 2)
    recording = Recording(clock, faults)
    words = ("perf", "record", "sh", "-c", "./clean & ./faulty")
    recording.features[11] = recording.pack("I", len(words)) + b"".join(map(recording.string, words))
    for pid, name, path in ((100, "clean", "/missing/clean"), (200, "faulty", "/faulty")):
        recording.comm(name, pid=pid)
        recording.mmap(0x1000, 0x1000, path, pid=pid, build_id=bytes([pid]) * 20)
        recording.mmap(0x5000, 0x1000, "/missing/libshared.so", pid=pid)
    for count, pid, event, chain in (
            (9, 100, clock, [0x1010]), (1, 100, clock, [0x1010, 0x5010, UNMAPPED]),
            (4, 100, faults, [0x1010, UNMAPPED]), (10, 200, clock, [0x1010]),
            (20, 200, clock, [0x5010, 0x1010, UNMAPPED]), (10, 200, clock, [0x1010] * 4)):
        for _ in range(count):
            recording.sample([USER, *chain], pid=pid, event=event)
    if lost:
        recording.lost(lost, pid=200)
    return recording


def amounts(summary, *codes):
    return {(finding["code"], finding["subject"]): (finding["count"], finding["whole"])
            for finding in summary["findings"] if finding["code"] in codes}


def stacks(summary):
    return amounts(summary, "broken_chain", "truncated_chain")


class Shown(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "faulty").write_bytes((ARM64 / "symfs/opt/demo/alpha").read_bytes())
        two_programs().write(self.dir / "perf.data")
        self.perfconv("--symfs", ".", "--timestamps", "--keep-arguments", "-o", "a.pb.gz")

    def summaries(self, *arguments, copies=1):
        for source in ("perf.data", "a.pb.gz"):
            yield self.summary(*[source] * copies, "--symfs", ".", *arguments)

    def test_counts_and_shares_are_of_the_comm_that_is_kept(self):
        for summary in self.summaries("--comm", "clean"):
            self.assertEqual(stacks(summary), {("broken_chain", "libshared.so"): (1, 10)})
            self.assertEqual((summary["broken_stacks"], summary["truncated_stacks"]), (1, 0))
            self.assertIn("1 stack (10.0%) broken off in libshared.so (1);", summary["warnings"][0])
            self.assertNotIn("faulty", str(summary))
        for summary in self.summaries("--comm", "faulty"):
            self.assertEqual(stacks(summary), {("broken_chain", "faulty"): (20, 40),
                                               ("truncated_chain", ""): (10, 40)})
            self.assertEqual([*amounts(summary, "file_refused")], [("file_refused", "./faulty")])
            self.assertEqual(amounts(summary, "unnamed_code")["unnamed_code", "faulty"], (20000, 40000))

    def test_they_follow_focus_and_time_too(self):
        for summary in self.summaries("--ignore", "shared"):
            self.assertEqual(stacks(summary), {("truncated_chain", ""): (10, 29)})
        for summary in self.summaries("--time", ",0.00001"):
            self.assertEqual(stacks(summary), {("broken_chain", "libshared.so"): (1, 10)})
            self.assertEqual(amounts(summary, "file_refused"), {})

    def test_they_are_of_the_metric_shown(self):
        for summary in self.summaries("-e", "page-faults"):
            self.assertEqual(stacks(summary), {("broken_chain", "clean"): (4, 4)})
            self.assertEqual((summary["broken_stacks"], summary["truncated_stacks"]), (4, 0))
            self.assertEqual(amounts(summary, "file_refused"), {})

    def test_after_a_merge_they_are_of_the_whole_and_said_once(self):
        for summary in self.summaries(copies=3):
            self.assertEqual(stacks(summary), {("broken_chain", "faulty"): (60, 150),
                                               ("broken_chain", "libshared.so"): (3, 150),
                                               ("truncated_chain", ""): (30, 150)})
            self.assertEqual([text.partition(";")[0] for text in summary["warnings"] if "broken" in text],
                             ["63 stacks (42.0%) broken off in faulty (60), libshared.so (3)"])
        two_programs(lost=5).write(self.dir / "five")
        two_programs(lost=7).write(self.dir / "seven")
        summary = self.summary("five", "seven", "--comm", "clean")
        self.assertEqual((summary["lost"], amounts(summary, "lost")), (12, {("lost", ""): (12, 0)}))
        self.assertEqual(sum("lost while recording: 12;" in text for text in summary["warnings"]), 1)

    def test_the_page_has_the_warnings_of_what_it_shows(self):
        page = self.perfconv("a.pb.gz", "--comm", "clean", "-f", "html").stdout
        self.assertIn("1 stack (10.0%) broken off", page)
        self.assertNotIn("faulty", page)

    def test_an_archive_filtered_by_pid_holds_no_name_of_another_process(self):
        two_programs(lost=5).write(self.dir / "perf.data")
        for source in ("perf.data", "a.pb.gz"):
            self.perfconv(source, "--symfs", ".", "--keep-arguments", "-o", "whole.pb")
            self.perfconv(source, "--symfs", ".", "--timestamps", "--keep-arguments", "--pid", "100", "-o",
                          "kept.pb")
            self.assertIn(b"./clean & ./faulty", (self.dir / "whole.pb").read_bytes())
            self.assertIn(b"clean", (self.dir / "kept.pb").read_bytes())
            self.assertNotIn(b"faulty", (self.dir / "kept.pb").read_bytes())

    def test_injected_callers_are_counted_by_metric_and_through_an_archive(self):
        source = (ARM64 / "ipc.data", "--symfs", ARM64 / "symfs")
        self.perfconv(*source, "-o", "with.pb.gz")
        self.perfconv(*source, "--no-leaf-caller", "-o", "without.pb.gz")
        frames = [sum(len(sample.locations) * sample.values[0]
                      for sample in pprof_file.read(self.dir / name).samples)
                  for name in ("with.pb.gz", "without.pb.gz")]
        self.assertGreater(frames[0], frames[1])
        for inputs in (source, ["with.pb.gz"]):
            self.assertEqual(self.summary(*inputs)["leaf_callers_injected"], frames[0] - frames[1])

    @needs("go")
    def test_counts_outlive_a_rewrite_by_pprof_but_not_a_filter_after_it(self):
        self.command("go", "tool", "pprof", "-proto", "-output", "b.pb.gz", "a.pb.gz")
        summary = self.summary("b.pb.gz")
        self.assertEqual(summary["broken_stacks"], 25)
        self.assertIn("25 stacks (46.3% over all events) broken", str(summary["warnings"]))
        summary = self.summary("b.pb.gz", "--comm", "clean")
        self.assertEqual((stacks(summary), [*amounts(summary, "unplaced_left_out")]),
                         ({}, [("unplaced_left_out", "")]))

    def test_a_code_of_a_later_version_is_told_in_its_own_words(self):
        comment = "\t".join(["#finding", "solar_flare", *[""] * 9, "the sun was too bright"])
        (self.dir / "later").write_bytes(pprof_file.build({"f": 1}, comments=["#perfconv\t1", comment]))
        self.assertEqual(self.summary("later")["warnings"], ["the archive says: the sun was too bright"])


class Codes(Case):
    def test_the_manual_lists_exactly_the_codes_that_there_are(self):
        codes = re.findall(r'\] =\s*\{\s*"(\w+)",', (ROOT / "src/findings/wording_table.c").read_text())
        manual = (ROOT / "docs/findings.md").read_text().partition("## Codes")[2]
        listed = re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", manual, re.M)))
        self.assertGreater(len(codes), 70)
        self.assertCountEqual(listed, codes)


class Duration(Case):
    def test_time_sets_the_start_and_the_duration(self):
        recording = Recording()
        recording.features[29] = recording.pack("IIQQ", 1, 1, 1000 * 10**9, 10**9)
        for second in range(11):
            recording.sample([USER, 0x1000], time=(1 + second) * 10**9, pid=200 if second < 2 else 100)
        self.perfconv(recording.write(self.dir / "perf.data"), "--timestamps", "-o", "whole.pb.gz")
        self.perfconv("--pid", "100", "--timestamps", "-o", "late.pb.gz")
        for source in ("perf.data", "whole.pb.gz", "late.pb.gz"):
            for span, start, seconds, samples in (("2,5", 2, 3, 3), ("7.5,", 7.5, 2.5, 3), ("9,99", 9, 1, 2)):
                with self.subTest(source=source, span=span):
                    self.perfconv(source, "--time", span, "-o", "out.pb", "-o", "out.txt")
                    profile = pprof_file.read(self.dir / "out.pb")
                    self.assertEqual((profile.time_nanos, profile.duration_nanos, profile.total("samples")),
                                     ((1000 + start) * 10**9, seconds * 10**9, samples))
                    self.assertIn(f"Recorded for {seconds:.2f} s", (self.dir / "out.txt").read_text())
