"""--record takes in the right processes and the whole span, and counts bursts exactly."""

import os
import platform
import re
import signal
import unittest
from pathlib import Path

import pprof_file
from harness import FIXTURES, needs
from live import UNPRIVILEGED, LiveCase, is_running

BURSTS = """
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
void chatty(int fd) { for (int i = 0; i < 3000; i++) write(fd, "x", 1); }
void bulk(int fd) { for (int i = 0; i < 20; i++) write(fd, "xxxx", 4); }
void touch(char *pages, long size) { for (int i = 0; i < 500; i++) pages[i * size] = 1; }
int main(void) {
    int fd = open("/dev/null", O_WRONLY);
    long size = getpagesize();
    char *pages = mmap(0, 500 * size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 500 * size, MADV_NOHUGEPAGE);
    touch(pages, size);
    chatty(fd);
    bulk(fd);
}
"""

# Two processes on one CPU hand a byte to and fro, so each of them leaves it once a round at least.
RALLY = """
#define _GNU_SOURCE
#include <sched.h>
#include <unistd.h>
void serve(int in, int out) { for (char byte; read(in, &byte, 1) == 1;) write(out, &byte, 1); }
int main(void) {
    int there[2], back[2];
    char byte = 0;
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pipe(there), pipe(back);
    if (!fork())
        close(there[1]), serve(there[0], back[1]), _exit(0);
    for (int i = 0; i < 1500; i++)
        write(there[1], &byte, 1), read(back[0], &byte, 1);
}
"""

SECRETIVE = """
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(void) {
    if (fork())
        for (;;);
    prctl(PR_SET_PDEATHSIG, SIGKILL), prctl(PR_SET_NAME, "secretive"), prctl(PR_SET_DUMPABLE, 0);
    write(1, "ready\\n", 6);
    pause();
}
"""

# The main thread sleeps for good, and the others wake too often for their stacks to be read.
RESTLESS = """
#include <pthread.h>
#include <unistd.h>
void *doze(void *unused) { for (;;) usleep(500); }
int main(void) {
    for (int i = 0; i < 8; i++)
        pthread_create(&(pthread_t){0}, 0, doze, 0);
    write(1, "ready\\n", 6);
    pause();
}
"""
WRITES = "syscalls:sys_enter_write"


def switches(tasks):
    return [re.findall("ctxt_switches.*", (task / "status").read_text()) for task in tasks]


class CountingCase(LiveCase):
    def built(self, name, text):
        self.command("gcc", "-w", "-g", self.source(f"{name}.c", text), "-o", name)
        return f"./{name}"

    def weight(self, pattern, stacks=None):
        return sum(weight for stack, weight in (stacks or self.stacks()).items()
                   if re.search(pattern, ";".join(stack)))

    def found(self):
        return {finding["code"]: finding for finding in self.told()["findings"]}


@needs("gcc")
class Bursts(CountingCase):
    def setUp(self):
        super().setUp()
        self.need_paranoia(-1)

    def test_each_hit_of_a_tracepoint_is_counted_where_it_fell(self):
        self.live("--strict", "-e", WRITES, "--", self.built("bursts", BURSTS))
        self.assertEqual((self.weight(";main;chatty;"), self.weight(";main;bulk;")), (3000, 20))

    def test_faults_are_counted_while_a_clock_beside_them_keeps_its_rate(self):
        program = self.built("bursts", BURSTS)
        for options in (("-e", "page-faults,cpu-clock"), ("--perf-args", "-e faults -e cpu-clock")):
            self.live("--strict", *options, "--", "sh", "-c", f"{program}; {self.shop()}")
            self.assertEqual(self.weight(";main;touch$"), 500)
            [clock] = [event for event in self.told()["events"] if "cpu-clock" in event["name"]]
            self.assertGreater(clock["period"] / clock["samples"], 900000)

    def test_each_switch_is_counted(self):
        self.live("--strict", "-e", "context-switches", "--", self.built("rally", RALLY))
        self.assertGreaterEqual(self.weight(";main;serve;"), 1500)
        [event] = [event for event in self.told()["events"] if event["samples"]]
        self.assertEqual(event["period"], event["samples"])

    def test_the_search_for_the_command_is_not_counted_as_its_work(self):
        self.live("-e", "syscalls:sys_enter_execve", "--", "sh", "-c", "exec /bin/true")
        self.assertEqual([(stack[0], count) for stack, count in self.stacks().items()], [("sh", 1)])

    def test_what_is_lost_is_told(self):
        """perf is stopped during the burst, and its buffer holds a few samples."""
        self.wrap_perf('echo $$ > perf.pid; exec "$REAL" "$@"')
        self.live("-e", WRITES, "--perf-args", "-m 256K", "--", "sh", "-c",
                  f"read perf < perf.pid; kill -STOP $perf; {self.built('bursts', BURSTS)}; kill -CONT $perf")
        self.assertGreaterEqual(self.weight(";main;(chatty|bulk);") + self.found()["lost"]["count"], 3020)

    def test_a_program_that_mostly_switches_is_told_to_be_distorted(self):
        program = self.built("rally", RALLY)
        self.live("-e", "wall", "--", program)
        with self.statistically():
            self.assertIn("distorted", self.found())
        self.live("-e", "cpu", "--", "sh", "-c", f"{program}; {self.shop()}")
        self.assertNotIn("distorted", self.found())


@needs("gcc")
class Families(CountingCase):
    def kill_later(self, pid):
        self.addCleanup(lambda: is_running(pid) and os.kill(pid, signal.SIGKILL))
        return pid

    def test_a_masters_pid_stands_for_the_workers_that_it_has_already(self):
        self.spinner("serve", "worker", "-DSERVE")
        master = self.start("sh", "-c", "sh -c 'echo $$ > pid; exec ./worker' | cat & wait")
        self.kill_later(int((self.dir / "pid").read_text()))
        self.start(self.spinner("idle", "stranger", "-DSERVE"))
        self.live("--pid", master.pid, "--duration", "0.3")
        self.assertEqual({stack[0] for stack in self.stacks()}, {"worker"})

    def test_workers_that_come_and_go_do_not_fail_it(self):
        master = self.start("sh", "-c", "echo ready; while :; do sleep 0.01; done")
        self.live("-e", "page-faults", "--pid", master.pid, "--duration", "0.3")
        self.assertIn("sleep", {stack[0] for stack in self.stacks()})

    @needs("setpriv")
    def test_a_worker_that_is_forbidden_is_named_and_the_rest_are_recorded(self):
        master = self.start(*UNPRIVILEGED, self.built("master", SECRETIVE))
        self.live("--pid", master.pid, "--duration", "0.3", launcher=UNPRIVILEGED)
        self.assertGreater(self.weight("^master;.*;main"), 0)
        self.assertRegex(self.found()["descendants_forbidden"]["subject"], r"^secretive \(pid \d+\)$")

    def test_an_idle_server_is_not_told_to_sample_faster(self):
        master = self.start("sh", "-c", "echo ready; exec sleep 600")
        self.wait_until(lambda: "(sleep) S" in Path(f"/proc/{master.pid}/stat").read_text())
        self.assertIn("were idle", self.live("--pid", master.pid, "--duration", "0.05", status=1).stderr)

    def test_a_daemon_is_named_and_with_a_duration_it_is_followed(self):
        self.spinner("serve", "daemon", "-DSERVE")
        script = "(sleep 0.1; exec ./daemon) > /dev/null 2>&1 & echo $!"
        result = self.live("--", "sh", "-c", f"{self.shop()}; {script}")
        pid = self.kill_later(int(result.stdout))
        self.assertRegex(result.stderr, rf"left .*\(pid {pid}\).* running in the background; add --duration")
        os.kill(pid, signal.SIGKILL)
        result = self.live("--duration", "0.6", "--", "sh", "-c", script, status=None)
        pid = self.kill_later(int(result.stdout))
        with self.statistically():
            self.assertEqual(result.returncode, 0)
            self.assertGreater(self.weight("^daemon;.*;main;serve"), 0)
            self.assertTrue(is_running(pid))
            self.assertEqual(self.found()["left_running"]["subject"], f"daemon (pid {pid})")


@needs("gcc")
class Hangs(CountingCase):
    def setUp(self):
        super().setUp()
        self.need_paranoia(1)

    def length_ns(self):
        return pprof_file.read(self.dir / "out.pb.gz").duration_nanos

    def test_a_recording_lasts_until_it_is_ended_and_so_does_a_hang(self):
        briefly = ("-o", "out.pb.gz", "--duration", "0.7", "--")
        self.live(*briefly, "sh", "-c", f"{self.shop()}; exec sleep 600")
        self.assertGreaterEqual(self.length_ns(), 0.699e9)
        self.live("-e", "wall", *briefly, "sleep", "600")
        self.assertAlmostEqual(self.weight("") / self.length_ns(), 1, delta=0.3)
        with self.statistically():
            self.assertGreater(self.weight("nanosleep"), 0.5e9)
        self.assertNotIn("distorted", self.found())

    def test_the_clock_is_slow_for_a_server_but_not_for_a_command_that_runs_to_its_end(self):
        for options, rate_hz in (((), 999), (("--duration", "60"), 99)):
            self.live("-e", "wall", *options, "--", self.shop())
            [clock] = [event for event in self.told()["events"] if "cpu-clock" in event["name"]]
            self.assertEqual(clock["period"], clock["samples"] * (10**9 // rate_hz))
            self.assertGreater(self.weight(";main;serve;"), 0)

    def deadlock(self, *flags):
        """Records it once it is stuck, and sees that no thread has run for that."""
        if os.geteuid():
            self.skipTest("it needs root")
        self.command("gcc", "-g", "-pthread", *flags, FIXTURES / "questions/deadlock.c", "-o", "deadlock")
        program = self.start("./deadlock")
        tasks = list(Path(f"/proc/{program.pid}/task").iterdir())
        self.wait_until(lambda: all(") S " in (task / "stat").read_text() for task in tasks))
        before = switches(tasks)
        self.live("-e", "wall", "--pid", program.pid, "--duration=0.1", "-o", "out.pb.gz", "-o", "out.data")
        self.assertEqual(switches(tasks), before)

    @unittest.skipUnless(platform.machine() == "x86_64", "it needs x86-64")
    def test_a_deadlock_can_be_read_off_without_waking_it(self):
        for flags in (("-O2",), ("-O0",), ("-O2", "-fno-omit-frame-pointer")):
            with self.subTest(flags):
                self.deadlock(*flags)
                self.assertGreaterEqual(self.length_ns(), 0.099e9)
                for stack in ("start_thread;transfer;take;.*mutex_lock",
                              "start_thread;audit;take;.*mutex_lock", "_start;.*;main;"):
                    self.assertEqual(self.weight(stack), self.length_ns(), stack)
                self.assertEqual(self.weight(""), 3 * self.length_ns())
                self.assertFalse({"never_switched", "broken_unwinding"} & set(self.found()))
        self.assertEqual(self.folded("out.data", "-e", "wall"), self.stacks())
        events = self.command("perf", "script", "-i", "out.data", "-G", "-F", "event").stdout
        self.assertEqual(events.count("asleep-at-start"), 3)

    def test_threads_that_wake_at_once_give_no_warning(self):
        if os.geteuid():
            self.skipTest("it needs root")
        program = self.start(self.built("restless", RESTLESS))
        self.live("-e", "wall", "--pid", program.pid, "--duration=0.1")
        with self.statistically():
            self.assertGreater(self.weight(";doze;"), 0)
            self.assertNotIn("asleep_at_start", self.found())

    @unittest.skipUnless(platform.machine() == "x86_64", "it needs x86-64")
    def test_the_caller_of_a_frame_of_varying_size_is_not_guessed(self):
        self.deadlock("-O0", "-DVARYING")
        callers = {stack[stack.index("take") - 1] for stack in self.stacks() if "take" in stack}
        self.assertLessEqual(callers, {"deadlock", "transfer", "audit"})
        self.assertEqual(self.weight(";take;"), 2 * self.length_ns())
