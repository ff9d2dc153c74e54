"""Chrome traces and speedscope files say when each stack ran, and for how long."""

import json
import random
import unittest

import pprof_file
from harness import SANITIZED, Case
from perf_data import HARDWARE, KERNEL, TIME, TRACEPOINT, USER, USUAL_FIELDS, Event
from timelines import (MS, START, US, Script, chrome_slices, ledger_calls, ledger_trace, self_times,
                       speedscope_samples, summed)

CLOCK = Event(period=MS)


class Timelines(Case):
    def convert(self, script, form, *options, **keywords):
        script.write(self.dir / "perf.data")
        return self.perfconv("-f", form, *options, **keywords)

    def slices(self, script, *options):
        return [item[1:4] for item in chrome_slices(self.convert(script, "chrome", *options).stdout)]

    def events(self, script, phase, *options):
        events = json.loads(self.convert(script, "chrome", *options).stdout)["traceEvents"]
        return [event for event in events if event["ph"] == phase]

    def speedscope(self, script, *options):
        return json.loads(self.convert(script, "speedscope", *options).stdout)


class Slicing(Timelines):
    def test_equal_neighbours_merge_and_times_start_at_zero(self):
        script = Script(CLOCK)
        for index, stack in enumerate(["main a", "main a b", "main a", "main c", "main c", "exit"]):
            script.at(index * MS, stack)
        self.assertEqual(self.slices(script),
                         [("main", 0, 5 * MS), ("main a", 0, 3 * MS), ("main a b", MS, 2 * MS),
                          ("main c", 3 * MS, 5 * MS), ("exit", 5 * MS, 6 * MS)])

    def test_sleep_is_not_billed_to_the_last_stack(self):
        script = Script(CLOCK)
        for time in (0, 1400 * US, 1000 * MS):
            script.at(time, "spin")
        self.assertEqual(self.slices(script), [("spin", 0, 2400 * US), ("spin", 1000 * MS, 1001 * MS)])

    def test_a_slice_ends_at_the_switch_out(self):
        script = Script(CLOCK)
        script.at(0, "spin")
        script.switch(out=True, time=START + 300 * US)
        script.switch(out=False, time=START + 400 * US)
        script.at(1100 * US, "spin")
        self.assertEqual(self.slices(script), [("spin", 0, 300 * US), ("spin", 1100 * US, 2100 * US)])

    def test_an_event_that_is_no_clock_lasts_for_the_usual_gap(self):
        script = Script(Event("cycles", HARDWARE, period=999_999_999))
        for time in (0, 10, 20, 30, 5000):
            script.at(time * US, "spin")
        self.assertEqual(self.slices(script), [("spin", 0, 40 * US), ("spin", 5000 * US, 5010 * US)])

    def test_neighbours_a_nanosecond_apart_keep_their_slices(self):
        script = Script(Event(period=1))
        times = [0, *range(3600 * 10**9, 3600 * 10**9 + 2000)]
        for index, time in enumerate(times):
            script.at(time, ["main", "ab"[index % 2]])
        leaves = [(start, end) for stack, start, end in self.slices(script) if stack != "main"]
        self.assertEqual(leaves, [(time, time + 1) for time in times])

    def test_samples_with_one_time_are_all_shown(self):
        script = Script(CLOCK)
        script.at(0, "b")
        script.at(0, "a")
        self.assertEqual(self.slices(script), [("a", 0, 1), ("b", 1, MS)])

    def test_reverse_puts_leaves_first(self):
        script = Script(CLOCK)
        script.at(0, "main a")
        self.assertEqual(self.slices(script, "--reverse"), [("a", 0, MS), ("a main", 0, MS)])


class Tracks(Timelines):
    def test_a_renamed_thread_is_one_track_under_its_busiest_name(self):
        script = Script(CLOCK)
        script.thread(101, "starting")
        script.at(0, "a", tid=101)
        script.comm("worker", tid=101, time=START + 1)
        script.at(MS, "a", tid=101)
        script.at(2 * MS, "a", tid=101)
        names = [(event["name"], event["pid"], event["tid"], event["args"]["name"])
                 for event in self.events(script, "M") if event["name"].endswith("_name")]
        self.assertEqual(names, [("process_name", 100, 101, "app"), ("thread_name", 100, 101, "worker")])
        self.assertEqual(self.slices(script), [("a", 0, 3 * MS)])

    def test_each_cpu_has_an_idle_track_of_its_own(self):
        script = Script(CLOCK)
        script.ksymbol(0xffffffffc0000000, 0x100, "idle", time=0)
        for cpu in (0, 1):
            script.sample([KERNEL, 0xffffffffc0000010], pid=0, cpu=cpu, time=START)
        slices = chrome_slices(self.convert(script, "chrome").stdout)
        self.assertEqual([(*item[1:4], item.event["cat"]) for item in slices],
                         [("idle", 0, MS, "kernel")] * 2)
        self.assertNotEqual(slices[0].tid, slices[1].tid)

    def test_tracepoints_and_losses_are_instants(self):
        tracepoint = Event("syscalls:sys_enter_write", TRACEPOINT, 7, period=1)
        script = Script(CLOCK, tracepoint)
        script.at(0, "main")
        script.at(5 * US, "main write", event=tracepoint)
        script.lost(12, time=START + 7 * US)
        instants = [(event["name"], round(event["ts"]), event["args"]) for event in self.events(script, "I")]
        self.assertEqual(instants, [("syscalls:sys_enter_write", 5, {"function": "[write]", "weight": 1}),
                                    ("lost records", 7, {"count": 12})])
        self.assertEqual(self.slices(script), [("main", 0, MS)])

    def test_speedscope_has_all_threads_and_then_the_busiest(self):
        script = Script(CLOCK)
        script.thread(101, "worker")
        script.at(0, "main")
        for index, stack in enumerate(["run z", "run z", "run a"]):
            script.at(index * MS, stack, tid=101)
        document = self.speedscope(script)
        self.assertEqual([(profile["name"], profile["unit"]) for profile in document["profiles"]],
                         [(name, "nanoseconds")
                          for name in ("All threads", "worker (pid 100, tid 101)", "app (pid 100, tid 100)")])
        self.assertEqual(speedscope_samples(document, 0), [("main", MS), ("run a", MS), ("run z", 2 * MS)])
        self.assertEqual(speedscope_samples(document, 1), [("run z", 2 * MS), ("run a", MS)])
        counted = self.speedscope(script, "--weight", "samples")["profiles"][1]
        self.assertEqual((counted["unit"], counted["weights"]), ("none", [2, 1]))

    def test_frames_have_their_kind_file_and_line(self):
        (self.dir / "app.c").write_text("volatile int n;\n"
                                        "static inline __attribute__((always_inline)) void step() {n++;}\n"
                                        "int main(void) { step(); }\n")
        self.command("cc", "-g", "-O1", "-fcf-protection=none", "-fPIE", "-pie", "app.c", "-o", "app")
        [main] = [line for line in self.command("nm", "app").stdout.splitlines() if line.endswith(" main")]
        script = Script(CLOCK)
        script.mmap(0x400000, 0x10000, str(self.dir / "app"))
        script.sample([USER, 0x400000 + int(main.split()[0], 16)])
        self.assertEqual([(event["name"], event["cat"]) for event in self.events(script, "X")],
                         [("main", "user"), ("step", "inlined")])
        self.assertEqual(self.speedscope(script)["shared"]["frames"],
                         [{"name": name, "file": str(self.dir / "app.c"), "line": line}
                          for name, line in (("main", 3), ("step", 2))])

    def test_names_stay_text(self):
        name = "a\"b\\c;d\ne<]]>\x1b\u2028"
        script = Script(CLOCK)
        script.comm(b'"</script>\n\xe2\x82', time=0)
        script.at(0, [name])
        self.assertEqual([event["name"] for event in self.events(script, "X")], [f"[{name}]"])
        self.assertRegex(self.events(script, "M")[-1]["args"]["name"], '^"</script>\n\ufffd+$')
        document = self.speedscope(script)
        self.assertEqual(speedscope_samples(document, 1), [(name, MS)])
        self.assertRegex(document["profiles"][1]["name"], '^"</script>\n\ufffd+ ')

    def test_without_times_speedscope_works_and_chrome_says_what_to_do(self):
        script = Script(Event(period=MS, fields=USUAL_FIELDS & ~TIME))
        for stack in ("b", "a", "b"):
            script.at(0, stack)
        self.assertEqual(speedscope_samples(self.speedscope(script), 1), [("a", MS), ("b", 2 * MS)])
        self.assertRegex(self.convert(script, "chrome", "-o", "out.json", status=1).stderr,
                         "perf record -T.*--timestamps")
        self.assertFalse((self.dir / "out.json").exists())

    def test_an_archive_with_timestamps_gives_the_same_bytes(self):
        tracepoint = Event("sched:sched_switch", TRACEPOINT, 7, period=1)
        script, chance = Script(CLOCK, tracepoint), random.Random(1)
        for tid in (103, 101, 102):
            script.thread(tid, f"worker{tid % 2}")
        for index in range(300):
            time, tid = index * 400 * US, chance.choice((100, 101, 102, 103))
            script.at(time, chance.choices("zyx", k=3), tid=tid)
            if index % 7 == 0:
                script.at(time + 10, "z sleep", tid=tid, event=tracepoint)
                script.switch(out=True, tid=tid, time=START + time + 20)
                script.switch(out=False, tid=tid, time=START + time + 99 * US)
                script.lost(index + 1, tid=tid)
        self.convert(script, "pprof", "--timestamps", "-o", "archive.pb.gz")
        for form in ("chrome", "speedscope"):
            for options in ([], ["--resolution", "5ms"], ["-e", "off-cpu"]):
                with self.subTest(form=form, options=options):
                    self.assertEqual(self.perfconv("-f", form, *options, "archive.pb.gz").stdout.split("\n"),
                                     self.perfconv("-f", form, *options).stdout.split("\n"))


class Calls(Case):
    def test_speedscope_has_the_calls_in_order_and_all_threads_in_the_metric(self):
        for trace in ("cyc", "nocyc"):
            document = json.loads(self.perfconv("-f", "speedscope", *ledger_trace(trace)).stdout)
            frames, events = document["shared"]["frames"], document["profiles"][1]["events"]
            stack, calls = [], []
            for event in events:
                if event["type"] == "O":
                    calls.append((len(stack), frames[event["frame"]]["name"]))
                    stack.append(event)
                else:
                    self.assertEqual(stack[-1]["frame"], event["frame"])
                    self.assertLess(stack.pop()["at"], event["at"])
            self.assertEqual((calls, stack), (ledger_calls(), []))
            self.assertEqual([event["at"] for event in events], sorted(event["at"] for event in events))
            self.assertEqual(summed(speedscope_samples(document, 0)).total(), 84_397)  # steps taken

    def test_short_calls_are_left_to_their_callers(self):
        whole, coarse = (chrome_slices(self.perfconv("-f", "chrome", *ledger_trace("cyc"), *options).stdout)
                         for options in ([], ["--resolution", "1us"]))
        self.assertTrue(2 < len(coarse) < len(whole))
        self.assertEqual(coarse, [item for item in whole if item.end - item.start >= US])


class Coarsening(Timelines):
    def test_total_time_and_a_brief_function_s_share_survive(self):
        script = Script(CLOCK)
        for index in range(10_000):
            script.at(index * MS, "main brief" if index % 10 == 3 else "main usual")
        slices = chrome_slices(self.convert(script, "chrome", "--resolution", "10ms").stdout)
        self.assertGreaterEqual(min(item.end - item.start for item in slices), 10 * MS)
        document = self.speedscope(script, "--resolution", "10ms")
        for weights in (self_times(slices), summed(speedscope_samples(document, 1))):
            self.assertEqual(weights.total(), 10_000 * MS)
            self.assertAlmostEqual(weights["main brief"], 1000 * MS, delta=50 * MS)
        self.assertEqual(speedscope_samples(document, 0),
                         [("main brief", 1000 * MS), ("main usual", 9000 * MS)])

    def test_sleep_stays_empty(self):
        script = Script(CLOCK)
        for time in (0, 4, 8, 500):
            script.at(time * MS, "spin")
        self.assertEqual(self.slices(script, "--resolution", "10ms"),
                         [("spin", 0, 3 * MS), ("spin", 500 * MS, 501 * MS)])

    def test_a_trace_too_large_for_viewers_is_coarsened_and_says_so(self):
        script = Script(CLOCK)
        for index in range(1500):
            script.at(index * MS, ["abcdefg"[index % 7] * 2000] * 100)  # 300 MB of names
        result = self.convert(script, "chrome", "-o", "trace.json")
        self.assertRegex(result.stderr, r"coarsened to 2\.00 ms.*--resolution 0")
        self.assertTrue(140e6 < (self.dir / "trace.json").stat().st_size <= 200e6)
        whole = self.perfconv("-f", "chrome", "-o", "/dev/null", "--resolution", "0")
        self.assertNotIn("coarsened", whole.stderr)

    @unittest.skipIf(SANITIZED, "the files are the same in every build")
    def test_a_timeline_that_no_resolution_can_fit_says_so_and_what_to_filter(self):
        # However coarse it is, a track repeats its thread's name, and in a Chrome trace its frames' too.
        long = "n" * 10**6
        for form, frame, comm in (("chrome", long, "app"), ("firefox", "f", long)):
            with self.subTest(form):
                tags = (("time_ns", 1, "ns"), ("pid", 1, "pid"), ("comm", comm), ("process", "app"))
                stacks = [(frame, 1, [*tags, ("tid", tid, "tid")]) for tid in range(1, 202)]
                self.dir.joinpath("in.pb").write_bytes(
                    pprof_file.build(stacks, comments=["#perfconv\t1", "#times\t1"]))
                options = ("in.pb", "-f", form, "-o", "/dev/null")
                messages = self.perfconv(*options).stderr
                self.assertRegex(messages, "cannot be kept under 200 MB.* 201 tracks.*--tid")
                self.assertNotIn("coarsened", messages)
                self.assertNotIn("200 MB", self.perfconv(*options, "--tid", "1,2").stderr)
