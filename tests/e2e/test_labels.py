"""Labels: from cgroups, from other tools and from the user, through archives, merges and --where."""

from collections import Counter

import pprof_file
from harness import FIXTURES, Case, needs
from perf_data import CGROUP, DATA_SRC, SOFTWARE, USER, USUAL_FIELDS, WEIGHT, Event, Recording

TAGGED = [
    ("f", 1, [("tenant", "blue"), ("bytes", 4096, "bytes")]),
    ("f", 2, [("tenant", "red"), ("tenant", "blue"), ("shard", 0, "shard")]),
    ("f", 4, [("tenant", "red"), ("drift", -5, "")]),
    ("f", 8, [("pid", "init"), ("cpu", 3, ""), ("time_ns", 17, ""), ("lost", "yes"), ("tid", 2**40, "")]),
    ("f", 16, []),
]


class LabelCase(Case):
    def samples(self, *arguments):
        return sum(self.folded(*arguments, "--weight", "samples").values())

    def by_label(self, name, key):
        counts = Counter()
        for sample in pprof_file.read(self.dir / name).samples:
            counts[sample.labels.get(key)] += sample.values[0]
        return counts


class Cgroups(LabelCase):
    def test_a_real_recording_has_the_cgroups_of_perf_report(self):
        rows = map(str.split, (FIXTURES / "recordings/cgroups.report.txt").read_text().splitlines())
        expected = {path: int(count) for _, count, path in rows}
        self.perfconv(FIXTURES / "recordings/cgroups.data", "-o", "a.pb.gz")
        self.assertEqual(self.by_label("a.pb.gz", "cgroup"), expected)
        for path, count in expected.items():
            self.assertEqual(self.samples(FIXTURES / "recordings/cgroups.data", "--where", f"cgroup={path}"),
                             count)
            self.assertEqual(self.samples("a.pb.gz", "a.pb.gz", "--where", f"cgroup={path}"), 2 * count)

    def test_a_thread_that_moves_is_billed_where_it_was_and_stays_one_track(self):
        recording = Recording(Event(fields=USUAL_FIELDS | WEIGHT | DATA_SRC | CGROUP), big_endian=True)
        recording.cgroup(7, "/first")
        recording.cgroup(8, "/second")
        for cgroup in (7, 8, 8, 9):
            recording.sample([USER, 0x1000], cgroup=cgroup)
        self.perfconv(recording.write(self.dir / "perf.data"), "-o", "a.pb", "-o", "a.json")
        self.assertEqual(self.by_label("a.pb", "cgroup"), {"/first": 1, "/second": 2, "[unknown]": 1})
        self.assertEqual((self.dir / "a.json").read_text().count("thread_name"), 1)

    def test_a_sleep_is_in_the_cgroup_of_its_switch(self):
        recording = Recording(Event("context-switches", SOFTWARE, 3, USUAL_FIELDS | CGROUP, period=1,
                                    flags=("sample_id_all", "context_switch")))
        for number, path, length in ((7, "/first", 5000), (8, "/second", 70000)):
            recording.cgroup(number, path)
            recording.sample([USER, 0x1000], cgroup=number)
            recording.switch(out=True)
            recording.switch(out=False, time=recording.time + length)
        recording.write(self.dir / "perf.data")
        self.assertEqual([*self.folded("-e", "off-cpu", "--where", "cgroup=/second").values()], [70000])


class OtherTools(LabelCase):
    def setUp(self):
        super().setUp()
        (self.dir / "in.pb").write_bytes(pprof_file.build(TAGGED))

    def test_every_label_survives_archives_and_merges_with_its_unit(self):
        self.assertEqual(self.summary("in.pb")["warnings"], [])
        self.perfconv("in.pb", "-o", "once.pb.gz")
        self.perfconv("once.pb.gz", "in.pb", "-o", "twice.pb.gz")
        self.assertEqual({frozenset(sample.tags): sample.values[0]
                          for sample in pprof_file.read(self.dir / "twice.pb.gz").samples},
                         {frozenset((*tag, "")[:3] for tag in tags): 2 * count for _, count, tags in TAGGED})

    def test_where_takes_any_value_of_one_key_and_needs_every_key(self):
        for wanted, count in (("tenant=blue", 3), ("tenant=blue tenant=red", 7), ("tenant=red shard=0", 2),
                              ("bytes=4096", 1), ("drift=-5", 4), ("cpu=3", 8), ("pid=init", 8)):
            with self.subTest(wanted):
                options = [f"--where={pair}" for pair in wanted.split()]
                self.assertEqual(self.samples("in.pb", *options), count)

    def test_no_match_lists_what_is_there(self):
        self.assertIn("tenant=red, tenant=blue", self.perfconv("in.pb", "--where=tenant=x", status=1).stderr)
        self.assertIn("shard=...", self.perfconv("in.pb", "--where=team=x", status=1).stderr)

    @needs("go")
    def test_pprof_sees_the_same_tags_in_the_go_runtimes_profile_and_in_our_archive(self):
        original = FIXTURES / "archive/go-heap.pb.gz"
        self.perfconv(original, "-o", "again.pb.gz")
        before, after = (self.command("go", "tool", "pprof", "-tags", name).stdout
                         for name in (original, "again.pb.gz"))
        self.assertIn("bytes", before)
        self.assertEqual(after, before)


class Given(LabelCase):
    def test_labels_tell_merged_runs_apart_and_replace_earlier_ones(self):
        (self.dir / "in.pb").write_bytes(pprof_file.build(TAGGED))
        self.perfconv("in.pb", "--label", "host=a", "--label", "query=x=1", "-o", "a.pb.gz")
        self.perfconv("in.pb", "in.pb", "--label", "host=b", "--label", "tenant=all", "-o", "b.pb.gz")
        self.perfconv("a.pb.gz", "b.pb.gz", "-o", "both.pb.gz")
        self.assertEqual(self.by_label("both.pb.gz", "host"), {"a": 31, "b": 62})
        self.assertEqual(self.samples("both.pb.gz", "--where", "query=x=1"), 31)
        self.assertEqual(self.samples("both.pb.gz", "--where", "tenant=blue"), 3)

    def test_where_knows_the_labels_that_every_archive_has(self):
        recording = Recording()
        recording.comm("app")
        recording.comm("worker", tid=101)
        for tid in (100, 101, 101):
            recording.sample([USER, 0x1000], tid=tid)
        recording.write(self.dir / "perf.data")
        self.assertEqual([self.samples("--where", pair) for pair in ("comm=app", "tid=101", "process=app")],
                         [1, 2, 3])

    def test_what_cannot_be_a_label_is_wrong_usage(self):
        for arguments, cause in (("--label=host", "KEY=VALUE"), ("--where==a", "KEY=VALUE"),
                                 ("--label=host=", "neither empty"), ("--label=pid=1", "meaning of its own"),
                                 ("--label=pprof::base=true", "meaning of its own"),
                                 ("--label=a=1 --label=a=2", "twice")):
            self.assertIn(cause, self.perfconv(*arguments.split(), status=2).stderr)
