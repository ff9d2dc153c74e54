"""Processes, threads, chains and metrics, on built recordings whose frames are told apart by module."""

import random
from collections import Counter

from harness import Case
from perf_data import (CPU, HARDWARE, ID, IDENTIFIER, KERNEL, MODE_KERNEL, MODE_USER, PERIOD, REGS_USER,
                       STACK_USER, USER, USER_DEFERRED, USUAL_FIELDS, Event, Recording)

A, B, C = 0x10000, 0x20000, 0x30000
TEXT = 0xffffffff81000000


def application(*events):
    recording = Recording(*events)
    recording.kernel_mmap(TEXT, 0x100000)
    recording.comm("app")
    for start, name in ((A, "a"), (B, "b"), (C, "c")):
        recording.mmap(start, 0x1000, f"/absent/{name}")
    return recording


class Built(Case):
    def stacks(self, recording, *options):
        folded = self.folded(recording.write(self.dir / "perf.data"), *options)
        return {";".join(stack): weight for stack, weight in folded.items()}


class Processes(Built):
    def test_a_child_inherits_maps_and_then_has_its_own(self):
        recording = application()
        recording.fork(200)
        recording.sample([USER, A], pid=200, period=1)
        recording.mmap(A, 0x1000, "/absent/child", pid=200)
        recording.sample([USER, A], pid=200, period=2)
        recording.sample([USER, A], period=4)
        self.assertEqual(self.stacks(recording), {"app;[a]": 5, "app;[child]": 2})

    def test_threads_share_maps_and_keep_their_own_names(self):
        recording = application()
        recording.fork(100, 101)
        recording.sample([USER, A], tid=101, period=1)
        recording.comm("a worker", tid=101)
        recording.mmap(A, 0x1000, "/absent/late")
        recording.sample([USER, A], tid=101, period=2)
        recording.sample([USER, A], period=4)
        self.assertEqual(self.stacks(recording), {"app;[a]": 1, "a_worker;[late]": 2, "app;[late]": 4})

    def test_exec_clears_the_maps_once_the_new_program_runs(self):
        recording = application()
        recording.comm("next", is_exec=True)
        recording.mmap(B, 0x1000, "/absent/next")
        recording.sample([KERNEL, TEXT, USER, A], period=1)
        recording.sample([USER, A], period=2)
        recording.sample([USER, B], period=4)
        self.assertEqual(self.stacks(recording),
                         {"next;[a];[kernel.kallsyms]": 1, "next;[unknown]": 2, "next;[next]": 4})

    def test_a_synthesized_fork_overwrites_nothing(self):
        recording = application()
        recording.comm("attached", pid=200)
        recording.mmap(A, 0x1000, "/absent/own", pid=200)
        recording.fork(200, synthesized=True)
        recording.sample([USER, A + 1, B + 1], pid=200, period=1)
        self.assertEqual(self.stacks(recording), {"attached;[unknown];[own]": 1})

    def test_a_reused_pid_starts_afresh_but_an_exited_one_can_still_be_sampled(self):
        recording = application()
        recording.fork(200)
        recording.comm("old", pid=200)
        recording.mmap(A, 0x1000, "/absent/old", pid=200)
        recording.exit(200)
        recording.sample([USER, A], pid=200, period=1)
        recording.fork(200)
        recording.sample([USER, A], pid=200, period=2)
        self.assertEqual(self.stacks(recording), {"old;[old]": 1, "app;[a]": 2})

    def test_data_mapped_over_code_unmaps_it(self):
        recording = application()
        recording.mmap(A, 0x800, "/absent/data", executable=False)
        recording.sample([USER, A], period=1)
        recording.sample([USER, A + 0x800], period=2)
        self.assertEqual(self.stacks(recording), {"app;[unknown]": 1, "app;[a]": 2})

    def test_threads_that_no_record_names_are_called_as_in_perf(self):
        recording = Recording()
        recording.sample([USER, A], pid=0, period=1)
        recording.sample([USER, A], pid=7, period=2)
        self.assertEqual(self.stacks(recording), {"swapper;[unknown]": 1, ":7;[unknown]": 2})


class Chains(Built):
    def test_only_return_addresses_are_stepped_back(self):
        recording = application()
        recording.sample([USER, B, A + 0x1000], period=1)
        recording.sample([KERNEL, TEXT, USER, B, C], period=2)
        self.assertEqual(self.stacks(recording), {"app;[a];[b]": 1, "app;[unknown];[b];[kernel.kallsyms]": 2})

    def test_a_chain_at_the_depth_limit_is_marked_and_a_broken_one_is_counted(self):
        recording = application(Event(max_stack=3))
        recording.sample([USER, A, B + 1, C + 1], period=1)
        recording.sample([USER, B, 0x99999], period=2)
        self.assertEqual(self.stacks(recording), {"app;[truncated];[c];[b];[a]": 1, "app;[unknown];[b]": 2})
        summary = self.summary()
        self.assertEqual((summary["truncated_stacks"], summary["broken_stacks"]), (1, 1))
        self.assertRegex("\n".join(summary["warnings"]), r"perf_event_max_stack(.|\n)*broken off in b \(1\)")

    def test_an_unstated_depth_limit_is_judged_by_the_deepest_chain_in_any_order(self):
        for depths, cut in (((200, 307), []), ((307, 200), []), ((128, 200), [200]), ((200, 128), [200])):
            with self.subTest(depths):
                recording = application(Event(max_stack=0))
                for depth in depths:
                    recording.sample([USER] + [A + 1] * depth, period=depth)
                self.assertEqual(self.stacks(recording),
                                 {"app" + ";[truncated]" * (n in cut) + ";[a]" * n: n for n in depths})
                self.assertEqual(self.summary()["truncated_stacks"], len(cut))

    def test_one_chain_is_another_stack_for_another_process_or_mode(self):
        recording = application()
        recording.mmap(A, 0x1000, "/absent/other", pid=200)
        for _ in range(2):
            recording.sample([USER, A], period=1)
            recording.sample([USER, A], pid=200, period=10)
            recording.sample([USER, A], ip=TEXT, mode=MODE_KERNEL, period=100)
            recording.sample([USER, A], ip=TEXT, mode=MODE_USER, period=1000)
        self.assertEqual(self.stacks(recording),
                         {"app;[a]": 2002, ":200;[other]": 20, "app;[a];[kernel.kallsyms]": 200})

    def test_a_sample_takes_nothing_from_those_that_are_read_with_it(self):
        layouts = (USUAL_FIELDS, USUAL_FIELDS & ~CPU, USUAL_FIELDS & ~PERIOD | ID,
                   USUAL_FIELDS | REGS_USER | STACK_USER)
        events = [Event(f"event{n}", HARDWARE, n, fields, period=7) for n, fields in enumerate(layouts)]
        recording, chance = application(*events), random.Random(1)
        expected = {event: Counter() for event in events}
        on_first_cpu = Counter()
        for _ in range(3000):
            event, period, cpu = chance.choice(events), chance.randrange(1, 99), chance.randrange(2)
            names = chance.choices("abc", k=chance.randrange(1, 4))
            chain = [{"a": A, "b": B, "c": C}[name] + chance.randrange(1, 9) for name in names]
            recording.sample([USER, *chain], event=event, period=period, cpu=cpu)
            weight = period if event.fields & PERIOD else 7
            expected[event][";".join(["app", *(f"[{name}]" for name in reversed(names))])] += weight
            on_first_cpu[event] += weight * (cpu == 0)
        for event in events:
            self.assertEqual(self.stacks(recording, "-e", event.name), expected[event])
        for event in events[0], events[2]:
            self.assertEqual(sum(self.stacks(recording, "-e", event.name, "--cpu", "0").values()),
                             on_first_cpu[event])

    def test_a_stray_number_among_user_frames_is_no_marker(self):
        for stray in (2**64 - 1, KERNEL, USER_DEFERRED, 2**64 - 32):
            with self.subTest(hex(stray)):
                recording = application()
                recording.sample([USER, A, stray], period=1, mode=MODE_USER)
                recording.sample([KERNEL, TEXT, USER, A, stray, B + 1], period=2)
                self.assertEqual(self.stacks(recording),
                                 {"app;[unknown];[a]": 1, "app;[b];[unknown];[a];[kernel.kallsyms]": 2})
                self.assertEqual(self.summary()["broken_stacks"], 1)

    def test_a_sample_keeps_its_weight_whatever_it_lacks(self):
        recording = application()
        recording.sample([USER], ip=A, period=1)
        recording.sample([USER, B], ip=TEXT, mode=MODE_KERNEL, period=2)
        recording.sample([], ip=0, period=4)
        self.assertEqual(self.stacks(recording),
                         {"app;[a]": 1, "app;[b];[kernel.kallsyms]": 2, "app;[unknown]": 4})


class Metrics(Built):
    def setUp(self):
        super().setUp()
        idle, self.cycles, self.faults = (Event("branches", HARDWARE, 4), Event("cycles:u", HARDWARE, 0),
                                          Event("page-faults", config=2))
        self.recording = application(idle, self.cycles, self.faults, Event())
        self.recording.sample([USER, B], event=self.faults, period=7)
        self.recording.sample([USER, A], event=self.cycles, period=100)
        self.recording.sample([USER, A], event=self.cycles, period=200)
        self.recording.sample([USER, C], event=self.recording.events[3], period=50)

    def test_the_default_is_the_first_event_with_samples_and_the_rest_are_named(self):
        self.assertEqual(self.stacks(self.recording), {"app;[a]": 300})
        self.assertIn("not by page-faults, cpu", self.perfconv("-f", "folded").stderr)

    def test_a_metric_is_found_by_its_name_its_event_or_its_base_name(self):
        for name, expected in (("cycles", {"app;[a]": 300}), ("page-faults", {"app;[b]": 7}),
                               ("cpu", {"app;[c]": 50}), ("cpu-clock", {"app;[c]": 50})):
            self.assertEqual(self.stacks(self.recording, "-e", name), expected)
        self.assertEqual(self.stacks(self.recording, "--weight", "samples"), {"app;[a]": 2})

    def test_an_unusable_choice_lists_the_usable_ones(self):
        self.recording.write(self.dir / "perf.data")
        for name, cause in (("page", "matches no metric"), ("branches", "has no samples")):
            self.assertIn(f"{cause}; choose one of: cycles:u, page-faults, cpu",
                          self.perfconv("-f", "folded", "-e", name, status=1).stderr)

    def test_the_summary_counts_every_event_before_any_filter(self):
        self.recording.write(self.dir / "perf.data")
        self.assertEqual([tuple(event.values()) for event in self.summary("--focus", "a")["events"]],
                         [("branches", 0, 0), ("cycles:u", 2, 300), ("page-faults", 1, 7),
                          ("cpu-clock", 1, 50)])


class Filters(Built):
    def setUp(self):
        super().setUp()
        self.recording = application()
        self.recording.fork(100, 101)
        self.recording.comm("a worker", tid=101)
        self.recording.fork(200)
        self.recording.sample([USER, A], period=1, time=10 * 10**9)
        self.recording.sample([USER, B, A + 1], period=2, tid=101, cpu=1, time=11 * 10**9)
        self.recording.sample([USER, C, B + 1], period=4, pid=200, cpu=3, time=12 * 10**9)

    def test_each_filter_keeps_what_it_says(self):
        for options, weight in (("--pid 100", 3), ("--pid 200,100", 7), ("--tid 101", 2), ("--comm app", 5),
                                ("--comm a_worker,none", 2), ("--cpu 1-3", 6), ("--cpu 0,3", 5),
                                ("--time 0.5,1.5", 2), ("--time 1,", 6), ("--time ,1", 1), ("--focus b", 6),
                                ("--ignore b", 1), ("--focus a|c --ignore b", 1), ("--focus a --focus c", 7)):
            with self.subTest(options):
                self.assertEqual(sum(self.stacks(self.recording, *options.split()).values()), weight)

    def test_a_filter_that_matches_nothing_lists_what_is_there(self):
        self.recording.write(self.dir / "perf.data")
        for options, there in (("--pid 5", "200 (app), 100 (app)"), ("--pid 100 --tid 5", "101 (a worker)"),
                               ("--comm x", "app, a worker"), ("--focus x", "[c], [b], [a]"),
                               ("--cpu 2", "CPUs 0, 1, 3"), ("--time 5,6", "between 0 and 2.0")):
            with self.subTest(options):
                self.assertIn(there, self.perfconv("-f", "folded", *options.split(), status=1).stderr)

    def test_cpu_and_time_name_the_flag_that_records_them(self):
        recording = Recording(Event(fields=IDENTIFIER))
        recording.sample()
        recording.write(self.dir / "perf.data")
        self.assertIn("--sample-cpu", self.perfconv("--cpu", "0", status=1).stderr)
        self.assertIn("--timestamps", self.perfconv("--time", "0,1", status=1).stderr)
