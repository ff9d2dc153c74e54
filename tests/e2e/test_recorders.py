"""Other recorders than the perf of Debian 12: perf 7.2, simpleperf, and what else writes pprof files."""

import json
from collections import Counter

import pprof_file
import simpleperf
from harness import FIXTURES, Case, needs
from perf_data import REGS_USER, STACK_USER, USER, USUAL_FIELDS, Event, Recording
from stack_truth import StackCase

NEW = FIXTURES / "perf-7.2"
FILES = ("--symfs", NEW / "symfs", "--kallsyms", NEW / "kallsyms")


class Perf7(StackCase):
    def depths(self, name):
        """Of the stacks that reach `calls`: the root, and how many frames of `down` they have."""
        return {(stack[0], stack.count("down")) for stack in self.user_stacks(NEW / name, *FILES)
                if "calls" in stack}

    def test_totals_are_perfs_and_nothing_is_called_unknown_or_damaged(self):
        for name, event, samples, period in map(str.split, (NEW / "totals.txt").read_text().splitlines()):
            with self.subTest(name):
                summary = self.summary(NEW / name, *FILES, "--strict")
                self.assertEqual([tuple(found.values()) for found in summary["events"] if found["samples"]],
                                 [(event.rstrip(":"), int(samples), int(period))])
                self.assertNotIn("unknown_records", self.codes(NEW / name, *FILES))

    @needs("perf")
    def test_they_get_no_warning_that_the_installed_perfs_recording_of_the_same_would_not(self):
        self.record("-g", "-c", "100000", NEW / "symfs/opt/demo/deep", "3")
        # These two tell where samples happened to fall, as in exec, whichever perf took them.
        usual = self.codes() | {"broken_chain", "caller_unproven"}
        for name in ("default", "compressed", "pipe", "threads", "defer-200"):
            with self.subTest(name):
                self.assertEqual(self.codes(NEW / f"{name}.data", *FILES) - usual, set())

    def test_what_perf_inject_rewrote_keeps_its_names(self):
        stacks = self.folded(NEW / "injected.data", *FILES, "--weight", "samples", "--annotate")
        self.assertEqual(stacks,
                         self.folded(NEW / "default.data", *FILES, "--weight", "samples", "--annotate"))
        leaves = Counter()
        for stack, count in stacks.items():
            leaves[stack[-1]] += count * stack[-1].endswith("_[k]")
        rows = map(str.split, (NEW / "kernel-leaves.txt").read_text().splitlines())
        self.assertEqual(+leaves, {f"{name}_[k]": int(count) for count, name in rows})

    def test_a_sample_that_comes_after_its_user_part_still_gets_it(self):
        """Only a process that is exiting never returns to user space."""
        summary = self.summary(NEW / "defer-3.data", *FILES)
        self.assertEqual([found["count"] for found in summary["findings"]
                          if found["code"] == "user_stack_missing"], [1])
        self.assertEqual(self.depths("defer-3.data"), {("_start", 3)})

    def test_stacks_are_marked_at_the_limit_that_cut_them_and_raising_it_cures_that(self):
        for name, depths, code in (("defer-200", ("_start", 200), None),
                                   ("raised-900", ("_start", 900), None),
                                   ("defer-900", ("[truncated]", 509), "truncated_deferred"),
                                   ("limited-900", ("[truncated]", 126), "truncated_chain")):
            with self.subTest(name):
                self.assertEqual(max(self.depths(f"{name}.data")), depths)
                self.assertEqual({found for found in self.codes(NEW / f"{name}.data", *FILES)
                                  if "truncated" in found},
                                 {code} - {None})

    def test_switches_have_the_whole_stacks_that_off_cpu_lacks(self):
        stacks = self.user_stacks(NEW / "switches-50.data", *FILES, "-e", "off-cpu")
        self.assertEqual({(stack[0], stack.count("down")) for stack in stacks if "calls" in stack},
                         {("_start", 50)})

    def test_the_elf_machine_stands_in_for_a_name_that_says_too_little(self):
        recording = Recording(Event(fields=USUAL_FIELDS | REGS_USER | STACK_USER, regs_mask=0x1c0,
                                    flags=("sample_id_all", "exclude_callchain_user")), arch="x86")
        recording.mmap(0x1000, 0x1000, "/missing/a")
        recording.mmap(0x2000, 0x1000, "/missing/b")
        recording.sample(ip=0x1010, regs=[0x7000, 0x7000, 0x1010], stack=recording.words([0, 0x2010]))
        recording.features[33] = recording.pack("II", 62, 0)
        self.assertEqual(self.user_stacks(recording.write(self.dir / "perf.data")), {("[b]", "[a]"): 1})


class Simpleperf(Case):
    def stacks(self, recording, *options):
        return self.folded(recording.write(self.dir / "perf.data"), "--group", "none", "--annotate",
                           "--strict", *options)

    def test_each_kind_of_table_names_its_code_in_both_encodings(self):
        for packed in (False, True):
            recording = simpleperf.android(packed=packed)
            recording.sample(simpleperf.CHAIN)
            self.assertEqual(self.stacks(recording), {simpleperf.STACK: 1000})
            self.assertEqual([event["name"] for event in self.summary()["events"]],
                             ["cpu-clock", "sched:sched_switch"])

    def test_split_records_are_joined(self):
        recording = simpleperf.android(files=simpleperf.FILES[1:])
        lines = (f"{simpleperf.TEXT + 16 * index:x} T {'other' if index else 'schedule'}\n"
                 for index in range(5000))
        simpleperf.add_split(recording, simpleperf.kernel_symbols("".join(lines).encode()))
        recording.sample(simpleperf.CHAIN)
        simpleperf.add_split(recording, recording.records.pop(), piece_size=24)
        self.assertEqual(self.stacks(recording), {simpleperf.STACK: 1000})
        recording.add(32772, bytes(16))
        self.assertIn("split record",
                      self.perfconv(recording.write(self.dir / "perf.data"), "--strict", status=3).stderr)

    def test_ids_may_be_announced_later(self):
        recording = simpleperf.android()
        recording.add(32774, recording.words([1, 1, 4711]))
        recording.sample([USER, 0x10000], event=recording.events[1], period=1)
        recording.records[-1] = recording.records[-1].replace(recording.words([1001]),
                                                              recording.words([4711]))
        self.assertEqual(self.stacks(recording, "-e", "sched:sched_switch"), {("first",): 1})

    def test_without_switch_records_a_sleep_lasts_until_the_next_sample(self):
        recording = simpleperf.android(off_cpu=True)
        for when, event, address in ((2, 1, 0x10000), (5, 0, 0x10100), (6, 1, 0x10100), (7, 0, 0x10000)):
            recording.sample([USER, address], event=recording.events[event], time=when * 10**9)
        self.assertEqual(self.stacks(recording, "-e", "off-cpu"),
                         {("first",): 3 * 10**9, ("foo::bar",): 10**9})


class OtherTraces(Case):
    def test_the_message_says_how_to_make_samples_of_them(self):
        for kind, words in ((3, "CoreSight.*perf inject --itrace=i10000ig"),
                            (4, "Arm SPE.*perf inject --itrace=i1i")):
            recording = Recording()
            recording.add(70, recording.pack("II", kind, 0) + bytes(16))
            self.assertRegex(self.perfconv(recording.write(self.dir / "perf.data"), status=1).stderr, words)


class ReusedPids(Case):
    def run_as(self, recording, name):
        recording.fork(200)
        recording.comm(name, pid=200, is_exec=True)
        recording.sample([USER, 0x1000], pid=200)
        recording.exit(200)
        return recording

    def assert_two_tracks(self, *inputs):
        self.perfconv(*inputs, "--timestamps", "-o", "a.pb.gz")
        for sources in (inputs, ["a.pb.gz"]):
            events = json.loads(self.perfconv(*sources, "-f", "chrome").stdout)["traceEvents"]
            names = {event["pid"]: event["args"]["name"] for event in events
                     if event["name"] == "process_name"}
            self.assertEqual(list(names.values()), ["early", "late"])
            self.assertEqual([names[event["pid"]] for event in events if event["ph"] == "X"],
                             ["early", "late"])
            profiles = json.loads(self.perfconv(*sources, "-f", "speedscope").stdout)["profiles"]
            self.assertEqual(sum("pid 200" in profile["name"] for profile in profiles), 2)

    def test_in_one_recording(self):
        self.assert_two_tracks(self.run_as(self.run_as(Recording(), "early"),
                                           "late").write(self.dir / "perf.data"))

    def test_in_two_that_are_merged(self):
        self.assert_two_tracks(*(self.run_as(Recording(), name).write(self.dir / name)
                                 for name in ("early", "late")))


class DeltaProfiles(Case):
    def write(self, stacks):
        (self.dir / "delta.pb").write_bytes(pprof_file.build(stacks))
        return "delta.pb"

    def test_negative_values_without_the_label_are_no_base(self):
        delta = self.write({"main;grew": [3, 30], "main;shrank": [-2, -20]})
        self.assertEqual(self.folded(delta), {("main", "grew"): 30})
        self.assertIn("negative values of cpu were left out, 20 in all", self.perfconv(delta).stderr)
        self.perfconv(delta, "--base", delta)

    def test_one_with_nothing_else_says_so(self):
        self.assertIn("all its values are negative",
                      self.perfconv(self.write({"main": [-2, -20]}), status=1).stderr)
