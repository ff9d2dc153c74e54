"""Every container, layout and kind of sample, on built recordings whose frames are told apart by module."""

import gzip
import itertools
import lzma
import re

import perf_data as pd
from harness import FIXTURES, Case, needs, parse_folded
from perf_data import KERNEL, USER, USER_DEFERRED, Event, Recording

A, B, C = 0x10000, 0x20000, 0x30000
TEXT = 0xffffffff81000000


def application(*events, **options):
    recording = Recording(*events, **options)
    recording.kernel_mmap(TEXT, 0x100000)
    recording.comm("app")
    for start, name in ((A, "a"), (B, "b"), (C, "c")):
        recording.mmap(start, 0x1000, f"/absent/{name}")
    return recording


def busy(*events, **options):
    """Gives BUSY."""
    recording = application(*events, **options)
    for _ in range(40):
        recording.sample([USER, A + 1, B + 1], period=3)
        recording.sample([USER, C + 1], period=5)
        recording.finish_round()
    return recording


BUSY = {"app;[b];[a]": 120, "app;[c]": 200}


class Built(Case):
    def store(self, content):
        (self.dir / "perf.data").write_bytes(content.as_file() if isinstance(content, Recording) else content)
        return "perf.data"

    def stacks(self, content, *options):
        folded = self.folded(self.store(content), *options)
        return {";".join(stack): weight for stack, weight in folded.items()}

    def totals(self, content):
        events = self.summary(self.store(content))["events"]
        return {event["name"]: (event["samples"], event["period"]) for event in events}

    def warnings(self, content, *options, status=0):
        return "\n".join(self.summary(self.store(content), *options, status=status)["warnings"])


class Containers(Built):
    def assert_busy_from_file_and_pipe(self, content):
        self.assertEqual(self.stacks(content, "--strict"), BUSY)
        piped = self.perfconv("-", "-f", "folded", "--strict", input=content, binary=True).stdout
        self.assertEqual(parse_folded(piped.decode()), self.folded("perf.data"))

    def test_both_modes_in_both_byte_orders_with_both_compressed_records(self):
        for big_endian, kind in itertools.product((False, True), (None, 81, 83)):
            with self.subTest(big_endian=big_endian, compression=kind):
                recording = busy(big_endian=big_endian)
                if kind:
                    recording.compress(chunk_size=37, kind=kind)
                self.assert_busy_from_file_and_pipe(recording.as_file())
                self.assert_busy_from_file_and_pipe(recording.as_pipe())

    @needs("zstd")
    def test_a_recording_that_was_compressed_afterwards(self):
        for content in (busy().as_file(), busy().as_pipe()):
            self.assert_busy_from_file_and_pipe(gzip.compress(content))
            self.assert_busy_from_file_and_pipe(self.command("zstd", input=content, binary=True).stdout)

    def test_attrs_of_every_age(self):
        for size in (64, 72, 80, 96, 104, 112, 120, 136, 144, 256):
            with self.subTest(size):
                self.assertEqual(self.stacks(busy(attr_size=size)), BUSY)
                self.assertEqual(self.stacks(busy(attr_size=size).as_pipe()), BUSY)

    def test_the_feature_bitmap_of_a_32_bit_big_endian_machine(self):
        recording = busy(Event("my-event"), big_endian=True)
        content = bytearray(recording.as_file())
        content[72:80] = content[76:80] + content[72:76]
        self.assertEqual(self.totals(content), {"my-event": (80, 320)})

    def test_real_big_endian_recordings_have_the_totals_of_perf(self):
        for name in ("cpu-clock", "dwarf"):
            script = lzma.decompress((FIXTURES / f"s390x/{name}.script.txt.xz").read_bytes()).decode()
            periods = [int(period) for period in re.findall(r"(\d+) cpu-clock:", script)]
            self.assertEqual(self.totals((FIXTURES / f"s390x/{name}.data").read_bytes()),
                             {"cpu-clock": (len(periods), sum(periods))})

    def test_unknown_records_are_skipped_and_counted_and_unknown_features_just_skipped(self):
        recording = busy()
        recording.records[5:5] = [recording.framed(50, bytes(16)), recording.framed(999)]
        recording.features[200] = bytes(8)
        self.assertEqual(self.stacks(recording, "--strict"), BUSY)
        self.assertIn("unknown kinds skipped: 2", self.warnings(recording))

    def test_payloads_outside_a_record_are_passed_over(self):
        recording = busy()
        recording.records[5:5] = [recording.framed(66, recording.pack("I", 600000)) + b"\xff" * 600000]
        self.assert_busy_from_file_and_pipe(recording.as_pipe())

    def directory(self):
        """Two CPUs take turns, and each renames the thread for the other's next thousand samples."""
        recording = application()
        recording.features[24] = recording.words([1])
        (self.dir / "threads").mkdir()
        recording.write(self.dir / "threads/data")
        parts = [[], []]
        for turn in range(12):
            recording.records = parts[turn % 2]
            recording.comm(f"turn{turn}")
            recording.records = parts[1 - turn % 2]
            for _ in range(1000):
                recording.sample([USER, A], period=1)
        for index, recording.records in enumerate([[], *parts]):
            if index == 2:
                recording.compress()
            (self.dir / f"threads/data.{index}").write_bytes(b"".join(recording.records))

    def test_the_files_of_a_directory_are_merged_by_time(self):
        self.directory()
        for path in ("threads", "threads/data"):
            self.assertEqual(self.folded(path, "--strict"),
                             {(f"turn{turn}", "[a]"): 1000 for turn in range(12)})

    def test_files_missing_from_a_directory_are_noticed(self):
        self.directory()
        (self.dir / "threads/data.1").unlink()
        self.assertIn("are missing", self.perfconv("threads", "--strict", status=3).stderr)
        (self.dir / "threads/data").rename(self.dir / "alone.data")
        self.assertIn("name the directory", self.perfconv("alone.data", status=1).stderr)


class Samples(Built):
    def test_the_chain_is_found_among_all_fields(self):
        for big_endian in (False, True):
            event = Event(fields=2**17 - 1, regs_mask=0b11, read_format=pd.READ_TIME_ENABLED | pd.READ_LOST,
                          branch_type=pd.BRANCH_ANY | pd.BRANCH_HW_INDEX | pd.BRANCH_COUNTERS)
            recording = application(event, big_endian=big_endian)
            for regs, stack in (((), bytes(24)), ((1, 2), b"")):
                recording.sample([USER, A + 1, B + 1], period=2, counters=[(event, 9)], raw=b"abcde",
                                 branches=[(C, C), (C, C)], regs=regs, stack=stack)
            self.assertEqual(self.stacks(recording, "--strict"), {"app;[b];[a]": 4})

    def test_events_with_different_layouts_are_sorted_together(self):
        events = Event(), Event("faults", config=2, fields=pd.IDENTIFIER | pd.TID | pd.TIME, period=7)
        recording = application(*events)
        recording.sample([USER, A], period=1, time=3 * 10**9)
        recording.comm("late", event=events[1], time=2 * 10**9)
        recording.sample(event=events[1])
        self.assertEqual(self.stacks(recording), {"late;[a]": 1})
        self.assertEqual(self.totals(recording), {"cpu-clock": (1, 1), "faults": (1, 7)})

    def test_a_sample_without_a_time_stays_behind_earlier_maps(self):
        events = Event("dummy", config=9), Event(fields=pd.USUAL_FIELDS & ~pd.TIME)
        recording = application(*events)
        recording.sample([USER, A], event=events[1])
        self.assertEqual(self.stacks(recording), {"app;[a]": 1000})

    def test_maps_without_times_apply_in_the_order_of_the_file(self):
        recording = application(Event(flags=()))
        recording.sample([USER, A], period=1)
        recording.mmap(A, 0x1000, "/absent/later")
        recording.sample([USER, A], period=2)
        self.assertEqual(self.stacks(recording), {"app;[a]": 1, "app;[later]": 2})

    def test_a_group_read_gives_each_member_its_advance(self):
        leader = Event(fields=pd.USUAL_FIELDS | pd.READ, read_format=31)
        member = Event("page-faults", config=2, period=0)
        recording = application(leader, member)
        for address, clock, faults in ((A, 100, 0), (B, 250, 7), (C, 300, 7), (A, 420, 9)):
            recording.sample([USER, address], counters=[(leader, clock), (member, faults)])
        self.assertEqual(self.totals(recording), {"cpu-clock": (4, 420), "page-faults": (2, 9)})
        self.assertEqual(self.stacks(recording), {"app;[a]": 220, "app;[b]": 150, "app;[c]": 50})
        self.assertEqual(self.stacks(recording, "-e", "page-faults"), {"app;[b]": 7, "app;[a]": 2})

    def test_inherited_counters_advance_in_each_thread(self):
        event = Event(fields=pd.USUAL_FIELDS | pd.READ, read_format=pd.READ_ID,
                      flags=("sample_id_all", "inherit"))
        recording = application(event)
        for tid, total in ((100, 50), (101, 60), (100, 70), (101, 65)):
            recording.sample([USER, A], tid=tid, counters=[(event, total)])
        self.assertEqual(self.totals(recording), {"cpu-clock": (4, 135)})

    def test_a_hybrid_event_is_one_metric_even_without_its_names(self):
        events = [Event(f"cpu_{kind}/cycles/P", pd.HARDWARE, pmu << 32)
                  for kind, pmu in (("atom", 8), ("core", 4))]
        recording = application(*events)
        recording.sample([USER, A], period=1)
        recording.sample([USER, B], period=2, event=events[1])
        for content in (recording.as_file(), recording.as_file(killed=True)):
            self.assertEqual(self.stacks(content, "-e", "cycles"), {"app;[a]": 1, "app;[b]": 2})

    def test_arms_kinds_of_core_are_one_metric_too(self):
        for pmus in (("armv8_pmuv3_0", "armv8_pmuv3_1"), ("armv7_cortex_a7", "armv7_cortex_a15")):
            events = [Event(f"{pmu}/cycles/", 8 + index, 0x11) for index, pmu in enumerate(pmus)]
            recording = application(*events)
            recording.sample([USER, A], period=1)
            recording.sample([USER, B], period=2, event=events[1])
            self.assertEqual(self.stacks(recording, "-e", "cycles"), {"app;[a]": 1, "app;[b]": 2})

    def test_the_leaf_of_a_branch_stack_is_where_the_sample_fell_and_a_full_one_is_marked(self):
        event = Event(fields=pd.USUAL_FIELDS | pd.BRANCH_STACK, branch_type=pd.BRANCH_CALL_STACK)
        recording = application(event)
        recording.sample([], ip=A, branches=[(C, B)], period=1)  # B has jumped to A
        recording.sample([KERNEL, TEXT, USER, A], branches=[(C, B)], period=2)
        recording.sample([], ip=A, branches=[(C, C)] * 8, period=4)
        deep = "[c];" * 8 + "[a]"
        stacks = {"app;[c];[a]": 1, "app;[c];[a];[kernel.kallsyms]": 2}
        self.assertEqual(self.stacks(recording), {**stacks, f"app;{deep}": 4})
        recording.features[28] = recording.pack("I", 1) + recording.string("branches") + recording.string("8")
        self.assertEqual(self.stacks(recording), {**stacks, f"app;[truncated];{deep}": 4})

    def test_an_off_cpu_stack_of_32_frames_is_marked(self):
        recording = application(Event("offcpu-time", config=10))
        for depth in (31, 32):
            recording.sample([USER, *[A + 1] * depth], period=depth)
        self.assertEqual(self.stacks(recording),
                         {"app" + ";[a]" * 31: 31, "app;[truncated]" + ";[a]" * 32: 32})

    def test_only_a_branch_call_stack_is_a_stack(self):
        for branch_type, stack in ((pd.BRANCH_CALL_STACK, "app;[c];[b];[a]"), (pd.BRANCH_ANY, "app;[a]")):
            recording = application(Event(fields=pd.USUAL_FIELDS | pd.BRANCH_STACK,
                                          branch_type=branch_type | pd.BRANCH_HW_INDEX))
            recording.sample([USER, A + 9], branches=[(B, A), (C, B)])
            self.assertEqual(self.stacks(recording), {stack: 1000})

    def test_off_cpu_samples_come_from_raw_data_or_from_totals(self):
        recording = application(Event("offcpu-time", config=10, fields=pd.USUAL_FIELDS | pd.RAW))
        recording.sample([KERNEL, TEXT], pid=7, period=1,
                         raw=recording.pack("IIQQQQQQ", 100, 100, 5000, 3, USER, A + 1, B + 1, 0))
        self.assertEqual(self.stacks(recording), {"app;[b];[a]": 5000})
        recording = application(Event("offcpu-time", config=10))
        recording.sample([USER, C], period=9, time=0xffffffff00000001)
        self.assertEqual(self.stacks(recording), {"app;[c]": 9})

    def test_deferred_user_stacks_join_the_samples_with_their_thread_and_cookie(self):
        for big_endian in (False, True):
            recording = application(big_endian=big_endian)
            recording.fork(100, 101)
            for tid, cookie, period in ((100, 6, 1), (100, 7, 2), (101, 7, 4), (100, 7, 8), (101, 8, 16)):
                recording.sample([KERNEL, TEXT, USER_DEFERRED, cookie], tid=tid, period=period)
                recording.finish_round()
            recording.deferred_chain(7, [A + 1, B + 1])
            recording.deferred_chain(7, [C + 1], tid=101)
            recording.sample([KERNEL, TEXT, USER_DEFERRED, 9], period=32)
            recording.exit()
            recording.sample([KERNEL, TEXT, USER_DEFERRED, 10], tid=101, period=64)
            kernel = "[kernel.kallsyms]"
            self.assertEqual(self.stacks(recording),
                             {f"app;[b];[a];{kernel}": 10, f"app;[c];{kernel}": 4, f"app;{kernel}": 113})
            self.assertIn("never came: 4", self.warnings(recording))


class Losses(Built):
    def test_the_totals_at_exit_overlap_what_the_kernel_told(self):
        recording = busy()
        recording.lost(10)
        recording.lost(5)
        recording.lost_samples(17, time=0)
        recording.lost_samples(1000, misc=1 << 15, time=0)
        recording.lost_samples(2)
        self.assertEqual(self.summary(self.store(recording))["lost"], 19)
        self.assertRegex(self.warnings(recording, "--strict", status=3), r"lost.*19.*-m")

    def test_a_recording_without_samples_says_so(self):
        self.assertIn("no samples", self.perfconv(self.store(application()), status=1).stderr)


class Limits(Built):
    def test_too_many_events(self):
        recording = Recording(*(Event() for _ in range(16385)))
        self.assertIn("limit of 16384 events", self.perfconv(self.store(recording), status=1).stderr)

    @needs("zstd")
    def test_records_that_unpack_beyond_all_reason(self):
        recording = busy()
        filler = recording.framed(82, bytes(65520))
        (self.dir / "filler").write_bytes(filler * 16)
        frames = self.command("zstd", "-19", "-c", "filler", binary=True).stdout * 300
        recording.add(81, frames)
        self.assertIn("limit of 4096 times", self.perfconv(self.store(recording), status=1).stderr)

    @needs("zstd")
    def test_a_file_that_unpacks_beyond_all_reason(self):
        start, zeros = (self.command("zstd", input=content, binary=True).stdout
                        for content in (busy().as_file(), bytes(1 << 24)))
        self.assertIn("limit of 4096 times", self.perfconv(self.store(start + zeros * 20), status=1).stderr)

    @needs("zstd")
    def test_a_pipe_that_unpacks_beyond_all_reason(self):
        recording = busy()
        start, more = (self.command("zstd", input=content, binary=True).stdout
                       for content in (recording.as_pipe(), recording.framed(82, bytes(65520)) * 256))
        self.perfconv("-", input=start + more, binary=True)
        self.assertIn(b"limit of 4096 times",
                      self.perfconv("-", input=start + more * 40, status=1, binary=True).stderr)
