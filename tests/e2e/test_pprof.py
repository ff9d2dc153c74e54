"""Our pprof files as an independent decoder and pprof read them, and other tools' as we do."""

import gzip
import re

import pprof_file
from harness import FIXTURES, Case, needs
from perf_data import SOFTWARE, TRACEPOINT, USER, Event, Recording
from pprof_file import field

WORK = FIXTURES / "archive/work.c"


def source_line(text):
    return next(number for number, line in enumerate(WORK.read_text().split("\n"), 1) if text in line)


class Writing(Case):
    def convert(self, recording, *arguments):
        self.perfconv(recording.write(self.dir / "perf.data"), "-o", "out.pb.gz", *arguments)
        return pprof_file.read(self.dir / "out.pb.gz")

    def two_events(self):
        clock, faults = Event(), Event("page-faults", SOFTWARE, 2)
        recording = Recording(clock, faults)
        recording.comm("app")
        recording.comm("worker", tid=101)
        for event, tid, period in ((clock, 100, 5), (faults, 101, 7), (clock, 101, 11), (clock, 101, 13)):
            recording.sample([USER, 0x1100], event=event, tid=tid, period=period)
        return recording

    def test_each_event_has_two_columns_and_each_thread_its_labels(self):
        profile = self.convert(self.two_events())
        self.assertEqual(profile.sample_types, [("samples", "count"), ("cpu", "nanoseconds"),
                                                ("page_faults_samples", "count"), ("page_faults", "count")])
        self.assertEqual((profile.default_sample_type, profile.period_type), ("cpu", ("cpu", "nanoseconds")))
        self.assertEqual([(sample.values, sample.labels) for sample in profile.samples], [
            ([1, 5, 0, 0], {"pid": 100, "tid": 100, "comm": "app"}),
            ([2, 24, 1, 7], {"pid": 100, "tid": 101, "comm": "worker", "process": "app"})])

    def test_the_chosen_event_leads_and_stays_the_default(self):
        profile = self.convert(self.two_events(), "-e", "page-faults")
        self.assertEqual([name for name, _ in profile.sample_types],
                         ["samples", "page_faults", "cpu_samples", "cpu"])
        self.assertEqual(self.folded("out.pb.gz"), {("worker", "[unknown]"): 7})

    def test_addresses_give_file_offsets_and_the_busiest_program_is_the_first_mapping(self):
        recording = Recording()
        recording.mmap(0x1000, 0x1000, "/missing/sh")
        recording.mmap(0x5000, 0x1000, "/missing/libc.so.6")
        recording.mmap(0x9000, 0x1000, "/missing/app", offset=0x2000, build_id=b"\xab" * 20)
        recording.mmap(0x70000, 0x1000, "/missing/app", offset=0x1000, build_id=b"\xab" * 20, pid=200)
        recording.sample([USER, 0x1010])
        recording.sample([USER, 0x5020, 0x5030, 0x5040, 0x9050])
        recording.sample([USER, 0x70060], pid=200)
        profile = self.convert(recording)
        self.assertEqual((profile.mappings[0].file, profile.mappings[0].build_id),
                         ("/missing/app", "ab" * 20))
        self.assertCountEqual([[place.offset for place in sample.locations] for sample in profile.samples],
                              [[0x10], [0x20, 0x2f, 0x3f, 0x204f], [0x1060]])
        for place in profile.locations:
            self.assertTrue(place.mapping.start <= place.address < place.mapping.limit)
            self.assertTrue(place.mapping.has_functions)

    def test_what_a_filter_drops_leaves_no_trace(self):
        (self.dir / "in.pb").write_bytes(pprof_file.build({"main;secret": 1, "main;public": 1}))
        self.perfconv("in.pb", "--ignore", "secret", "-o", "out.pb")
        self.assertIn(b"public", (self.dir / "out.pb").read_bytes())
        self.assertNotIn(b"secret", (self.dir / "out.pb").read_bytes())

    @needs("go")
    def test_pprof_keeps_the_idle_tasks_id_of_zero(self):
        recording = Recording()
        recording.sample([USER, 0x1100], pid=0)
        self.convert(recording)
        self.assertRegex(self.command("go", "tool", "pprof", "-raw", "out.pb.gz").stdout, r"pid:\[0")

    @needs("go", "gcc", "nm")
    def test_pprof_shows_top_traces_and_source_with_the_binary_gone(self):
        self.command("gcc", "-O1", "-g", "-no-pie", WORK, "-o", "work")
        symbols = {name: int(address, 16) for address, name in
                   re.findall(r"^(\w+) [tT] (\w+)$", self.command("nm", "work").stdout, re.M)}
        recording = Recording()
        recording.mmap(0x400000, 0x10000, str(self.dir / "work"))
        for leaf, count in (("parse", 3), ("render", 1)):
            for _ in range(count):
                recording.sample([USER, symbols[leaf], symbols["main"] + 1], period=10**7)
        self.convert(recording, "--no-leaf-caller")
        (self.dir / "work").unlink()

        def pprof(*arguments):
            result = self.command("go", "tool", "pprof", *arguments, "out.pb.gz")
            self.assertEqual(result.stderr, "")
            return result.stdout

        self.assertEqual(re.findall(r"^ +(\w+) +\S+% +\S+% +(\w+) +\S+% +(\w+)$", pprof("-top"), re.M),
                         [("30ms", "30ms", "parse"), ("10ms", "10ms", "render"), ("0", "40ms", "main")])
        self.assertRegex(pprof("-traces"), r"30ms +parse\n +main\n")
        self.assertRegex(pprof("-list", "parse"), rf"30ms +30ms +{source_line('void parse(') + 1}:\{{")

    @needs("go", "gcc")
    def test_pprof_sees_inlined_frames_and_their_lines_in_a_real_recording(self):
        self.command("gcc", "-O1", "-g", "-fno-omit-frame-pointer", WORK, "-o", "work")
        self.perfconv(self.record("-g", "./work", "40", "0"), "-o", "out.pb.gz")
        (self.dir / "work").unlink()
        self.assertRegex(self.command("go", "tool", "pprof", "-traces", "-lines", "out.pb.gz").stdout,
                         rf"spin \S+:{source_line('sink * ')} \(inline\)\n"
                         rf" +parse \S+:{source_line('spin(steps')}\n")


class ReadingBack(Case):
    def record_events(self, count, fired):
        recording = Recording(*(Event(f"sys:ev{index}", TRACEPOINT, index) for index in range(count)))
        for index in fired:
            recording.sample([USER, 0x1100], event=recording.events[index], period=index + 1)
        return recording.write(self.dir / "perf.data")

    def test_events_that_never_fired_have_no_columns_and_are_still_known(self):
        self.perfconv(self.record_events(16384, (3, 16000)), "-o", "a.pb")
        self.assertEqual([name for name, _ in pprof_file.read(self.dir / "a.pb").sample_types],
                         ["samples", "sys_ev3", "sys_ev16000_samples", "sys_ev16000"])
        self.assertEqual(self.summary("a.pb")["events"], self.summary()["events"])
        self.assertEqual(list(self.folded("a.pb", "-e", "sys:ev16000").values()), [16001])
        self.assertIn("has no samples", self.perfconv("a.pb", "-e", "sys:ev4", status=1).stderr)

    def test_archives_in_which_different_events_fired_merge_without_a_warning(self):
        self.perfconv(self.record_events(3, [0]), "-o", "a.pb")
        self.perfconv(self.record_events(3, [2]), "-o", "b.pb")
        self.assertEqual(list(self.folded("a.pb", "b.pb", "-e", "sys:ev2").values()), [3])
        self.assertNotIn("metric_in_some_inputs", self.codes("a.pb", "b.pb"))

    def test_thousands_of_events_that_all_fired(self):
        self.perfconv(self.record_events(4500, range(4500)), "-o", "a.pb.gz")
        self.assertEqual(list(self.folded("a.pb.gz", "-e", "sys:ev4499").values()), [4500])

    def test_a_metric_called_samples_stays_a_metric(self):
        types = [("space", "bytes"), ("samples", "count")]
        (self.dir / "in.pb").write_bytes(pprof_file.build({"f": [4096, 3]}, types=types))
        self.perfconv("in.pb", "-o", "a.pb")
        self.assertEqual(self.folded("a.pb"), {("f",): 3})
        self.assertEqual(self.folded("a.pb", "-e", "space"), {("f",): 4096})

    def test_metrics_keep_their_names_though_sample_types_have_no_hyphen_or_colon(self):
        names = ["off-cpu", "a-b", "a:b", "c-d", "c_d"]
        types = [(name, "count") for name in names]
        (self.dir / "in.pb").write_bytes(pprof_file.build({"f": range(1, 6)}, types))
        self.perfconv("in.pb", "-e", "off-cpu", "-o", "a.pb")
        self.assertEqual([name for name, _ in pprof_file.read(self.dir / "a.pb").sample_types],
                         ["off_cpu", "c_d", "a_b", "a:b", "c-d"])
        for value, name in enumerate(names, 1):
            self.assertEqual(self.folded("a.pb", "in.pb", "-e", name), {("f",): 2 * value})

    def test_a_huge_name_comes_back(self):
        self.source("long.folded", "f" * 2**24 + " 1\n")
        self.perfconv("long.folded", "-o", "a.pb")
        self.perfconv("a.pb", "-o", "b.pb")
        self.assertTrue(pprof_file.read(self.dir / "b.pb").stacks() == {("f" * 2**24,): 1})

    @needs("go")
    def test_pprof_shows_names_with_their_brackets(self):
        names = ["<module> (app.py:30)", "<lambda> (app.py:4)", "py::f(x)", "List<int>.add"]
        self.source("in.folded", "".join(f"{name} 1\n" for name in names))
        self.perfconv("in.folded", "-o", "a.pb")
        top = self.command("go", "tool", "pprof", "-top", "a.pb").stdout
        self.assertCountEqual(re.findall(r"(?m)25.00%  (\S.*)$", top), names)
        self.assertEqual(self.folded("a.pb", "--names", "raw"), {(name,): 1 for name in names})


class Reading(Case):
    def write(self, data):
        (self.dir / "in.pb").write_bytes(data)
        return "in.pb"

    def refusal(self, data, *arguments):
        message = self.perfconv(self.write(data), *arguments, status=1).stderr
        self.assertEqual(message.count("\n"), 1, message)
        return message

    def test_plain_gzipped_and_piped_files_read_alike(self):
        data = pprof_file.build({"main;a>b": 2, "main;c": 3}, period=10)
        expected = {("main", "a", "b"): 20, ("main", "c"): 30}
        self.assertEqual(self.folded(self.write(data)), expected)
        self.assertEqual(self.folded(self.write(gzip.compress(data))), expected)
        self.assertEqual(self.perfconv("-f", "folded", "-", input=gzip.compress(data), binary=True).stdout,
                         b"main;a;b 20\nmain;c 30\n")

    def test_the_last_column_is_the_default_and_the_others_can_be_chosen(self):
        self.write(pprof_file.build({"f": [3, 4096]}, types=[("objects", "count"), ("space", "bytes")]))
        self.assertEqual(self.folded("in.pb"), {("f",): 4096})
        self.assertEqual(self.folded("in.pb", "-e", "objects"), {("f",): 3})

    def test_unknown_fields_and_comments_are_skipped(self):
        data = pprof_file.build({"f": 1}, comments=["#perfconv\t1\tmore", "#future\tx", "hello"], period=1)
        self.assertEqual(self.folded(self.write(data + field(15, 0) + field(99, b"later"))), {("f",): 1})

    def test_the_warnings_of_thousands_of_merged_runs_do_not_shut_an_archive(self):
        comments = ["#perfconv\t1", *(f"#warning\trun {run} lost samples" for run in range(5000))]
        warnings = self.summary(self.write(pprof_file.build({"f": 1}, comments=comments)))["warnings"]
        self.assertEqual(warnings[999], "the archive says: run 999 lost samples")
        self.assertIn("more warnings", warnings[1000])

    def test_damage_is_refused_with_its_cause(self):
        good = pprof_file.build({"f": 1})
        values = field(2, 1) * 2
        for data, cause in (
                (good + field(2, field(1, 12345) + values), "location 12345"),
                (good + field(2, field(2, 1)), "1 values for 2 sample types"),
                (good + field(2, values + field(3, field(1, 999))), "string 999"),
                (good + field(2, b"\x0a\x05"), "Sample message is malformed"),
                (good + field(4, field(1, 99) + field(4, field(1, 55))), "function 55"),
                (good + field(5, field(2, 1)), "function id 0"),
                (good + good, "used twice"),
                (good[:-1], "cut short"),
                (good + b"\x12\xff\xff\xff\xff\x0f", "limit"),
                (good + field(1, b"") * 70000, "limit"),
                (pprof_file.build({"f": 1}, comments=["#perfconv\t1", *(f"#unfired\t{index}" for index in
                                                                        range(32768))]), "limit of 32768"),
                (gzip.compress(good)[:-20], "gzip|compress"),
                (pprof_file.build({}, types=[]), "no sample types"),
                (pprof_file.build({"f": 1}, comments=["#perfconv\t2"]), "later perfconv")):
            with self.subTest(cause):
                self.assertRegex(self.refusal(data), cause)

    def test_other_files_are_neither_perf_data_nor_pprof(self):
        for data in (b"main;f\n", b"\n\nsome text, of no great length\n", b"\x7fELF" + bytes(99),
                     b'{"a": 1}',
                     gzip.compress(bytes(1 << 20))):
            self.assertIn("neither perf.data nor pprof", self.refusal(data))

    def test_filters_that_need_timestamps_say_so(self):
        self.assertIn("--timestamps", self.refusal(pprof_file.build({"f": 1}), "--time", "0,1"))
        self.assertIn("--sample-cpu", self.refusal(pprof_file.build({"f": 1}), "--cpu", "0"))

    @needs("go")
    def test_the_go_runtimes_profiles_have_the_stacks_that_pprof_sees(self):
        for name, column, options in (("go-cpu.pb.gz", "cpu", ()), ("go-heap.pb.gz", "inuse_space", ()),
                                      ("go-heap.pb.gz", "alloc_objects", ("-e", "alloc_objects"))):
            path = FIXTURES / "archive" / name
            self.assertEqual(self.folded(path, *options), pprof_file.read(path).stacks(column))
            self.perfconv(path, "-o", "again.pb.gz")
            top = ("go", "tool", "pprof", "-top", "-lines", "-sample_index", column)
            before, after = (self.command(*top, file).stdout.partition("Showing")[2]
                             for file in (path, "again.pb.gz"))
            self.assertIn("main.", before)
            self.assertEqual(after, before)
