"""Intel PT traces that were encoded from single steps, against what the steps themselves say."""

import csv
import json
import lzma
import random
import struct
from collections import Counter

import pprof_file
from harness import FIXTURES, Case, needs

TRACES = FIXTURES / "intel-pt"
SYMFS = ("--symfs", TRACES / "symfs")
MAIN_TID = 4242
AUX, AUXTRACE_INFO, AUXTRACE = 11, 70, 71
WHOLE = ["ledger/cyc", "ledger/nocyc", "ledger/percpu", "ledger/dense", "ledger/split", "ledger/kernel",
         "ledger/errata", "relay/perthread", "relay/percpu"]


def table(trace, name):
    path = (TRACES / trace).with_name(name)
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt") as file:
        return [{key: int(value) if value.isdigit() else value for key, value in row.items()}
                for row in csv.DictReader(file, delimiter="\t")]


def true_counts(trace, column):
    return +Counter({(row["thread"], row["function"]): row[column] for row in table(trace, "functions.tsv")})


def true_stacks(trace):
    stacks, stack = set(), []
    for row in table(trace, "calls.tsv.xz"):
        stack[row["depth"]:] = [row["function"]]
        stacks.add(tuple(stack))
    return stacks


def recording(trace):
    return TRACES / f"{trace}.data"


def records(data, kind):
    """The offsets of the records of one kind."""
    at, size = struct.unpack_from("<QQ", data, 40)
    end, found = at + size, []
    while at < end:
        this_kind, size, payload = struct.unpack_from("<I2xHQ", data, at)
        found += [at] * (this_kind == kind)
        at += size + payload * (this_kind == AUXTRACE)
    return found


class TraceCase(Case):
    def setUp(self):
        super().setUp()
        if "without Intel PT" in self.perfconv(recording("ledger/cyc"), *SYMFS, status=None).stderr:
            self.skipTest("built without libipt")

    def stacks(self, path, *options):
        return self.folded(path, *SYMFS, "--no-inline", "--group", "none", *options)

    def self_counts(self, path, metric):
        counts = Counter()
        for stack, weight in self.folded(path, *SYMFS, "--no-inline", "--group", "tid", "-e", metric).items():
            counts[int(stack[0].rpartition("/")[2]) - MAIN_TID, stack[-1]] += weight
        return counts

    def slices(self, path, *options):
        events = json.loads(self.perfconv(path, *SYMFS, "-f", "chrome", *options).stdout)["traceEvents"]
        return [event for event in events if event["ph"] == "X"]

    def assert_no_false_stack(self, stacks):
        whole = true_stacks("ledger/cyc")
        tails = {("[truncated]", *stack[start:]) for stack in whole for start in range(len(stack))}
        self.assertEqual(set(stacks) - whole - tails, set())


class WholeTraces(TraceCase):
    def test_calls_instructions_and_branches_of_each_function_are_exact(self):
        for trace in WHOLE:
            for metric in ("calls", "instructions", "branches"):
                with self.subTest(trace=trace, metric=metric):
                    self.assertEqual(self.self_counts(recording(trace), metric), true_counts(trace, metric))

    def test_cycles_add_up_in_each_thread(self):
        def by_thread(counts):
            return [sum(n for (thread, name), n in counts.items() if thread == wanted and name != "[kernel]")
                    for wanted in (0, 1)]

        for trace in set(WHOLE) - {"ledger/nocyc", "ledger/dense"}:
            with self.subTest(trace=trace):
                self.assertEqual(by_thread(self.self_counts(recording(trace), "cycles")),
                                 by_thread(true_counts(trace, "cycles")))

    def test_cycles_of_the_costly_functions_are_within_a_few_percent(self):
        found = self.self_counts(recording("ledger/cyc"), "cycles")
        for key, cycles in true_counts("ledger/cyc", "cycles").most_common(6):
            self.assertAlmostEqual(found[key] / cycles, 1, delta=0.03, msg=key)

    def test_there_is_no_cycle_metric_without_cyc_packets(self):
        self.perfconv(recording("ledger/nocyc"), *SYMFS, "-o", "p.pb")
        self.assertEqual([name for name, _ in pprof_file.read(self.dir / "p.pb").sample_types],
                         ["instructions", "branches", "calls"])
        self.assertEqual({key for call in self.slices(recording("ledger/nocyc")) for key in call["args"]},
                         {"instructions"})

    def test_stacks_are_the_true_ones_through_tail_calls_longjmp_and_migration(self):
        for trace in ("ledger/cyc", "ledger/percpu", "ledger/kernel", "ledger/errata"):
            self.assertEqual(set(self.stacks(recording(trace))), true_stacks(trace))

    def test_a_signal_handler_runs_on_what_it_interrupted(self):
        stacks = self.stacks(recording("relay/percpu"))
        self.assertEqual(set(stacks) - true_stacks("relay/percpu"),
                         {("_start", "main", "kernel_call", "restore")})
        self.assertIn(("_start", "main", "kernel_call", "on_signal", "stage@plt", "stage", "halve"), stacks)

    def test_each_call_is_a_slice_with_its_instructions(self):
        for trace in ("ledger/cyc", "ledger/nocyc", "ledger/percpu"):
            calls = self.slices(recording(trace))
            self.assertEqual([(call["name"], call["args"]["instructions"]) for call in calls],
                             [(row["function"], row["instructions"]) for row in table(trace, "calls.tsv.xz")])

    def test_a_slice_has_the_cycles_and_ipc_of_all_that_it_called(self):
        start, truth = self.slices(recording("ledger/percpu"))[0], table("ledger/percpu", "calls.tsv.xz")[0]
        self.assertEqual(start["args"]["cycles"], truth["cycles"])
        self.assertAlmostEqual(start["args"]["ipc"], truth["instructions"] / truth["cycles"], places=2)

    @needs("perf")
    def test_times_are_those_that_perf_works_out(self):
        for trace in ("ledger/cyc", "ledger/nocyc"):
            script = self.command("perf", "script", "-i", recording(trace), *SYMFS, "--itrace=b", "--ns",
                                  "-F", "time")
            times_ns = [int(line.strip(" :").replace(".", "")) for line in script.stdout.splitlines()]
            whole_ns = self.slices(recording(trace))[0]["dur"] * 1000
            self.assertAlmostEqual(whole_ns, times_ns[-1] - times_ns[0], delta=2)

    def test_inlined_code_gets_its_own_instructions(self):
        # checksum runs mix, which is 3 moves, 3 shifts and 3 xors, once for each of 9 times 192 entries.
        stacks = self.folded(recording("ledger/cyc"), *SYMFS, "--group", "none")
        self.assertEqual(stacks["_start", "main", "checksum", "mix"], 9 * 9 * 192)

    def test_time_in_the_kernel_goes_to_the_stack_that_entered_it(self):
        stacks = self.stacks(recording("ledger/kernel"), "-e", "cycles")
        self.assertEqual(stacks["_start", "main", "report", "put", "[kernel]"], 3 * 1450)

    def test_time_and_cpu_filters_divide_the_trace(self):
        path, whole = recording("ledger/percpu"), Counter(self.stacks(recording("ledger/percpu")))
        for halves in ((("--cpu", 0), ("--cpu", 1)), (("--time", "0,0.00007"), ("--time", "0.00007,1"))):
            first, second = (Counter(self.stacks(path, *half)) for half in halves)
            self.assertTrue(first and second)
            self.assertEqual(first + second, whole)
        self.assertLessEqual(max(call["dur"] for call in self.slices(path, "--time", "0,0.00007")), 70.001)

    def test_every_format_works(self):
        outputs = ["p.pb.gz", "p.folded", "p.json", "p.speedscope.json", "p.html", "p.svg", "p.txt", "p.md"]
        self.perfconv(recording("relay/percpu"), *SYMFS, *(word for name in outputs for word in ("-o", name)))
        for name in outputs[1:]:
            self.assertIn("scramble", (self.dir / name).read_text(), name)
        profile = pprof_file.read(self.dir / "p.pb.gz")
        for metric in ("instructions", "cycles", "branches", "calls"):
            self.assertEqual(profile.total(metric), sum(true_counts("relay/percpu", metric).values()))


class BrokenTraces(TraceCase):
    def edited(self, trace, edit):
        data = bytearray(recording(trace).read_bytes())
        edit(data)
        (self.dir / "perf.data").write_bytes(data)
        return self.dir / "perf.data"

    def assert_recovers(self, path, cause):
        self.assertIn(cause, self.perfconv(path, *SYMFS).stderr)
        stacks = self.stacks(path)
        self.assert_no_false_stack(stacks)
        self.assertIn(("[truncated]", "main", "report", "put"), stacks)

    def test_an_overflow_costs_only_what_was_lost_and_leaves_no_stale_frame(self):
        trace = "ledger/overflow"
        self.assert_recovers(recording(trace), "overflowed")
        for metric in ("calls", "instructions"):
            self.assertEqual(self.self_counts(recording(trace), metric),
                             true_counts(trace, metric) - true_counts(trace, f"lost_{metric}"))
        self.assertEqual(sum(self.self_counts(recording(trace), "cycles").values()),
                         sum(true_counts(trace, "cycles").values()))

    def test_errata_are_those_of_the_recorded_processor(self):
        self.assertEqual(self.stacks(recording("ledger/errata-overflow")),
                         self.stacks(recording("ledger/overflow")))
        self.assertEqual({code for code in self.codes(recording("ledger/errata-overflow"), *SYMFS)
                          if "trace" in code},
                         {"trace_overflow"})
        other = recording("ledger/errata").read_bytes().replace(b"Intel,6,94,3", b"Intel,6,99,3")
        (self.dir / "perf.data").write_bytes(other)
        self.assertIn("trace_mismatch", self.codes(*SYMFS))

    def test_stray_packets_after_an_overflow_cost_nothing_more(self):
        for trace in ("ledger/apl11", "ledger/apl12"):
            with self.subTest(trace):
                self.assert_recovers(recording(trace), "overflowed")
                self.assertEqual(self.self_counts(recording(trace), "instructions"),
                                 true_counts(trace, "instructions") - true_counts(trace, "lost_instructions"))
                self.assertNotIn("trace_mismatch", self.codes(recording(trace), *SYMFS))

    def test_without_a_position_after_an_overflow_decoding_resumes_at_the_next_target(self):
        trace = "ledger/skd010"
        self.assert_recovers(recording(trace), "overflowed")
        kept = true_counts(trace, "instructions") - true_counts(trace, "lost_instructions")
        found = self.self_counts(recording(trace), "instructions")
        self.assertEqual(found - kept, {})
        self.assertGreater(found.total(), 0.9 * kept.total())
        self.assertNotIn("trace_mismatch", self.codes(recording(trace), *SYMFS))

    def test_a_target_that_an_abort_falsified_is_not_followed(self):
        trace = "ledger/bdm64"
        self.assertEqual(self.self_counts(recording(trace), "instructions"),
                         true_counts(trace, "instructions"))
        self.assertEqual(set(self.stacks(recording(trace))), true_stacks(trace))
        self.assertNotIn("trace_mismatch", self.codes(recording(trace), *SYMFS))

    def test_a_full_buffer_is_a_gap(self):
        def truncate(data):
            data[records(data, AUX)[5] + 24] = 1

        self.assert_recovers(self.edited("ledger/split", truncate), "did not collect all")

    def test_decoding_goes_on_after_bytes_that_are_no_packet(self):
        def spoil_second_piece(data):
            start = records(data, AUXTRACE)[1] + 48
            data[start + 3000:start + 3002] = b"\x02\x01"

        self.assert_recovers(self.edited("ledger/percpu", spoil_second_piece), "could not be decoded")

    def test_a_buffer_that_is_full_at_the_end_is_reported(self):
        def truncate(data):
            data[records(data, AUX)[-1] + 24] = 1

        path = self.edited("ledger/cyc", truncate)
        self.assertIn("did not collect all", self.perfconv(path, *SYMFS).stderr)

    def test_a_thread_that_ran_unseen_on_another_cpu_keeps_no_stale_frame(self):
        def spoil_second_cpu(data):
            start = records(data, AUXTRACE)[1]
            size = struct.unpack_from("<Q", data, start + 8)[0]
            data[start + 48:start + 48 + size] = b"\xff" * size

        self.assert_recovers(self.edited("ledger/percpu", spoil_second_cpu), "could not be decoded")

    def test_overlapping_snapshots_count_once(self):
        def repeat_first_piece(data):
            first, second = records(data, AUXTRACE)[:2]
            size = struct.unpack_from("<Q", data, first + 8)[0]
            struct.pack_into("<Q", data, records(data, AUXTRACE_INFO)[0] + 16 + 8 * 8, 1)
            struct.pack_into("<Q", data, second + 8, struct.unpack_from("<Q", data, second + 8)[0] + size)
            struct.pack_into("<Q", data, 48, struct.unpack_from("<Q", data, 48)[0] + size)
            data[second + 48:second + 48] = data[first + 48:first + 48 + size]
            data[72:104] = bytes(32)  # the features have moved

        self.assertEqual(self.self_counts(self.edited("ledger/cyc", repeat_first_piece), "instructions"),
                         true_counts("ledger/cyc", "instructions"))

    def test_a_trace_without_times_is_still_counted(self):
        def hide_clock(data):
            struct.pack_into("<Q", data, records(data, AUXTRACE_INFO)[0] + 16 + 4 * 8, 0)

        self.assertEqual(self.self_counts(self.edited("ledger/cyc", hide_clock), "instructions"),
                         true_counts("ledger/cyc", "instructions"))
        per_cpu = self.perfconv(self.edited("ledger/percpu", hide_clock), *SYMFS, status=1)
        self.assertIn("no times", per_cpu.stderr)
        timeline = self.perfconv(self.edited("ledger/cyc", hide_clock), *SYMFS, "-f", "chrome", status=1)
        self.assertRegex(timeline.stderr, "tsc=0$")

    def test_a_missing_library_is_named_and_costs_no_cycles(self):
        (self.dir / "relay").write_bytes((TRACES / "symfs/opt/demo/relay").read_bytes())
        options = (recording("relay/percpu"), "--binary-dir", self.dir)
        self.assertIn("lack of the code of libstage.so", self.perfconv(*options).stderr)
        self.assertEqual(sum(self.folded(*options, "-e", "cycles").values()),
                         sum(true_counts("relay/percpu", "cycles").values()))
        halve = sum(n for stack, n in self.folded(*options).items() if stack[-1] == "halve")
        self.assertEqual(halve, true_counts("relay/percpu", "instructions")[0, "halve"])

    def test_with_no_binary_at_all_the_error_says_which(self):
        self.assertIn("lack of the code of ledger", self.perfconv(recording("ledger/cyc"), status=1).stderr)

    def test_random_damage_never_stops_the_conversion(self):
        choice = random.Random(1)

        def damage(data):
            for start in records(data, AUXTRACE)[1:]:
                size = struct.unpack_from("<Q", data, start + 8)[0]
                for _ in range(20):
                    data[start + 48 + choice.randrange(size)] = choice.randrange(256)

        for trace in WHOLE * 3:
            self.perfconv(self.edited(trace, damage), *SYMFS, "-o", "p.json", "-o", "p.folded")
