"""Time off the CPU, and on the wall: of a real program that times itself, and of built recordings."""

import json
import os
from collections import Counter

from harness import FIXTURES, Case, needs
from perf_data import SOFTWARE, Event
from production import DWARF
from report_text import parse_report
from timelines import MS, START, Script, chrome_slices

SWITCHES = ("-e", "context-switches/period=1/", "--switch-events")
SECOND = 1000 * MS


@needs("gcc")
class RealWaits(Case):
    def run_waits(self, *recorder, program=()):
        """{thread: (life, running, waiting)} as the program measured them"""
        self.command("gcc", "-O1", "-g", "-pthread", FIXTURES / "questions/waits.c", "-o", "waits")
        with open(self.dir / "told", "w") as told:
            if recorder:
                self.record(*recorder, *program, "./waits", stdout=told)
            elif self.command("perf", "sched", "record", "-q", "-m", "2048", "./waits", stdout=told,
                              status=None).returncode:
                self.skipTest("the kernel's tracepoints are out of reach")
        return {name: tuple(map(int, times)) for name,
                *times in map(str.split, (self.dir / "told").read_text().splitlines())}

    def by_thread(self, *options):
        sums = Counter()
        for stack, weight in self.folded(*options).items():
            sums[stack[0]] += weight
        return sums

    def test_each_threads_wall_time_is_its_life_and_the_parts_are_right(self):
        """On one CPU, the threads preempt one another."""
        truth = self.run_waits(*SWITCHES, *DWARF, "-F", "1000", "-m", "2048",
                               program=("taskset", "-c", min(os.sched_getaffinity(0))))
        self.perfconv("-o", "a.pb.gz")
        wall = self.folded("-e", "wall")
        self.assertEqual(self.folded("a.pb.gz", "-e", "wall"), wall)
        for name, (life, running, waiting) in truth.items():
            def part(wanted):
                return sum(weight for stack, weight in wall.items() if stack[0] == name and wanted(stack))

            self.assertAlmostEqual(part(lambda stack: True), life, delta=0.05 * life)
            self.assertAlmostEqual(part(lambda stack: stack[-1] not in ("[blocked]", "[preempted]")),
                                   running, delta=0.05 * life)
            self.assertAlmostEqual(part(lambda stack: {"query_database", "take_lock"} & set(stack)), waiting,
                                   delta=0.05 * life)
        preempted = self.folded("-e", "off-cpu", "--where", "state=preempted")
        self.assertEqual({stack[-1] for stack in preempted}, {"[preempted]"})
        self.assertGreater(sum(weight for stack, weight in preempted.items() if "compute" in stack), 20 * MS)
        self.assertEqual([stack for stack in wall if "compute" in stack and stack[-1] == "[blocked]"
                          and "page_fault" not in str(stack)], [])

        slices = chrome_slices(self.perfconv("-e", "wall", "-f", "chrome").stdout)
        request, = [item for item in slices if item.stack.endswith("handle_request")]
        self.assertAlmostEqual(request.end - request.start, truth["server"][0],
                               delta=0.05 * truth["server"][0])
        report = parse_report(self.perfconv("-e", "off-cpu", "--where", "state=blocked").stdout)
        self.assertCountEqual(list(report)[:3], ["query_database", "main", "take_lock"])

    @needs("perf")
    def test_perf_sched_record_gives_the_metric(self):
        truth = self.run_waits()
        found = self.by_thread("-e", "off-cpu")
        for name, (life, running, _) in truth.items():
            self.assertAlmostEqual(found[name], life - running, delta=0.05 * life)
        self.assertAlmostEqual(self.by_thread("-e", "off-cpu", "--where", "state=blocked")["holder"],
                               400 * MS, delta=0.05 * truth["holder"][0])

    def test_the_flags_that_the_errors_name_record_the_metrics(self):
        for metric in ("off-cpu", "wall"):
            self.record("-F", "20000", "sleep", "0.1")
            flags = self.perfconv("-e", metric,
                                  status=1).stderr.split("perf record ")[1].split(";")[0].split()
            self.record(*flags, "sh", "-c", "sleep 0.1", events=())
            self.assertGreater(self.by_thread("-e", metric)["sleep"], 95 * MS)

    def test_a_hang_is_shown_and_so_is_a_thread_that_was_never_seen(self):
        text = """#include <stdio.h>
            #include <unistd.h>
            __attribute__((noinline)) int hangs(void) { return pause() + 1; }
            int main(void) { puts("ready"); fflush(stdout); while (access("perf.data", F_OK)) usleep(1000);
                             for (int i = 0; i < 30; i++) usleep(20000); return hangs(); }"""
        self.command("gcc", "-O1", "-g", self.source("a.c", text), "-o", "app")
        attach = ("-p", self.start("./app").pid, "sleep")
        self.record(*DWARF, *attach, "2", events=SWITCHES)
        self.assertTrue([stack for stack in self.folded("-e", "off-cpu") if "hangs" in stack])
        self.assertRegex(self.perfconv("-e", "off-cpu").stderr,
                         "1 thread was still asleep.* in hangs <- main")
        self.record(*attach, "0.1", events=SWITCHES)
        self.assertIn("1 thread was asleep from before the recording", self.perfconv(status=1).stderr)


class BuiltSleeps(Case):
    def script(self):
        self.switch = Event("context-switches", SOFTWARE, 3, period=1,
                            flags=("sample_id_all", "context_switch"))
        return Script(Event(period=MS), self.switch)

    def sleep(self, script, stack, start, end, **origin):
        script.at(start, stack, event=self.switch, **origin)
        script.switch(out=True, time=START + start, **origin)
        if end:
            script.switch(out=False, time=START + end, **origin)

    def test_a_span_clips_a_sleep_in_a_recording_and_in_an_archive(self):
        script = self.script()
        self.sleep(script, "main wait", 0, 10 * SECOND)
        script.at(12 * SECOND, "main work")
        script.write(self.dir / "perf.data")
        self.perfconv("--timestamps", "-o", "plain.pb.gz")
        self.perfconv("--timestamps", "-e", "wall", "-o", "wall.pb.gz")
        for span, seconds in (("0,1", 1), ("2,12", 8), ("3,4.5", 1.5), (",", 10)):
            for source in ("perf.data", "plain.pb.gz", "wall.pb.gz"):
                for metric in ("off-cpu", "wall"):
                    options = (source, "-e", metric, "--time", span, "--focus", "wait")
                    self.assertEqual(list(self.folded(*options).values()), [seconds * SECOND], options)
                    events = json.loads(self.perfconv(*options, "-f", "chrome").stdout)["traceEvents"]
                    self.assertAlmostEqual(max(event.get("dur", 0) for event in events), seconds * 10**6,
                                           delta=1)

    def test_open_sleeps_are_kept_counted_and_follow_filters_and_archives(self):
        script = self.script()
        script.thread(101, "stuck")
        script.comm("late", pid=300, time=0)
        self.sleep(script, "main lock", 0, None, tid=101)
        script.switch(out=False, time=START + SECOND, pid=300)
        script.at(3 * SECOND, "main work")
        script.write(self.dir / "perf.data")
        self.perfconv("-o", "a.pb.gz")
        for source in ("perf.data", "a.pb.gz"):
            self.assertEqual(self.folded(source, "-e", "off-cpu"),
                             {("stuck", "[main]", "[lock]"): 3 * SECOND})
            self.assertEqual([(found["code"], found["subject"], found["count"])
                              for found in self.summary(source, "-e",
                                                        "wall")["findings"] if "asleep" in found["code"]],
                             [("asleep_at_start", "", 1), ("still_asleep", "[lock] <- [main]", 1)])
            self.assertNotIn("still_asleep", self.codes(source, "-e", "wall", "--tid", "100"))
            self.assertNotIn("asleep", str(self.codes(source)))
        self.assertNotIn("still_asleep", self.codes("-e", "off-cpu", "--time", "0,1"))
