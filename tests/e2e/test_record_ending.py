"""However a recording ends, nothing is left running."""

import contextlib
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

from harness import PERFCONV, needs
from live import OUTPUTS, LiveCase, is_running

# A child, and an orphan in a session of its own.
FAMILY = "(setsid ./app > /dev/null & echo $! >> pids); ./app & echo $! $$ >> pids; touch begun; wait"


@needs("gcc", "setsid")
class Endings(LiveCase):
    def setUp(self):
        super().setUp()
        self.spinner("work", "app", "-DSERVE")
        self.wrap_perf('[ "$2" = -h ] || echo $$ > perf.pid; exec "$REAL" "$@"')
        self.addCleanup(self.kill_survivors)

    def survivors(self):
        pids = " ".join(path.read_text() for path in self.dir.glob("*pid*")).split()
        return [int(pid) for pid in pids if is_running(pid)]

    def kill_survivors(self):
        for pid in self.survivors():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def begin(self, script, *options, launcher=(), **streams):
        """Returns once the program has had time on a CPU."""
        process = subprocess.Popen([*launcher, PERFCONV, "--record", "-q", *OUTPUTS, *options,
                                    "--", "sh", "-c",
                                    f"{self.shop()}; {script}"],
                                   cwd=self.dir, env=self.env, stdout=subprocess.DEVNULL, **streams)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.wait_until((self.dir / "begun").exists)
        return process

    def assert_converted(self, process):
        self.assertEqual(process.wait(60), 0)
        self.assertEqual(self.survivors(), [])
        self.assertGreater(self.share("checksum"), 0)
        self.assertFalse(self.told()["incomplete"])

    def test_the_duration_ends_the_program_and_all_that_it_started(self):
        self.live("--duration", "0.7", "--", "sh", "-c", FAMILY)
        self.assertEqual(len((self.dir / "pids").read_text().split()), 3)
        self.assertEqual(self.survivors(), [])
        self.assertGreater(self.share("main;work"), 0.5)

    def test_ctrl_c_on_a_terminal_reaches_the_program_once_and_converts(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        process = self.begin("echo $$ > pids; trap 'echo >> interrupts' INT; touch begun;"
                             "until [ -f interrupts ]; do :; done; sleep 0.3; exit 1",
                             launcher=("env", "--default-signal=INT", "setsid", "--ctty"), stdin=terminal)
        os.write(keyboard, b"\x03")
        self.assert_converted(process)
        self.assertEqual((self.dir / "interrupts").read_text(), "\n")

    def test_a_background_job_obeys_sigint_though_its_programs_ignore_it(self):
        process = self.begin(FAMILY, launcher=("env", "--ignore-signal=INT"))
        process.send_signal(signal.SIGINT)
        self.assert_converted(process)

    def test_a_map_that_is_written_on_the_way_out_is_read(self):
        self.source("late.c", r"""
            #include <signal.h>
            #include <stdio.h>
            #include <string.h>
            #include <sys/mman.h>
            #include <unistd.h>
            static volatile sig_atomic_t is_ended;
            static void end(int number) { is_ended = number; }
            static void spin(void) { for (volatile int i = 0; i < 1000000; i++); }
            int main(int count, char **arguments) {
                char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                memcpy(code, spin, 128);
                __builtin___clear_cache(code, code + 128);
                signal(SIGTERM, end);
                for (int i = 0; !is_ended; i++) {
                    ((void (*)(void))code)();
                    if (i == 50)
                        fclose(fopen("begun", "w"));
                }
                usleep(300000);
                fprintf(fopen(arguments[1], "w"), "%lx 80 generated\n", (unsigned long)code);
            }""")
        self.command("gcc", "-O1", "-fno-stack-protector", "late.c", "-o", "late")
        process = self.begin("echo $$ > pids; exec ./late /tmp/perf-$$.map")
        self.addCleanup(Path(f"/tmp/perf-{(self.dir / 'pids').read_text().strip()}.map").unlink,
                        missing_ok=True)
        process.terminate()
        self.assert_converted(process)
        self.assertGreater(self.share("generated", comm="late"), 0.5)

    def test_a_second_signal_gives_up_on_a_stubborn_program(self):
        process = self.begin(f"trap '' TERM; {FAMILY}")
        process.terminate()
        time.sleep(1.2)
        self.assertIsNone(process.poll())
        process.terminate()
        self.assertEqual(process.wait(60), -signal.SIGTERM)
        self.wait_until(lambda: not self.survivors())
        self.assertFalse((self.dir / "out.folded").exists())

    def test_a_program_that_ignores_sigterm_is_killed_in_the_end(self):
        process = self.begin("trap '' TERM; echo $$ > pids; touch begun; exec sleep 600")
        process.terminate()
        self.assert_converted(process)

    def test_killing_perfconv_kills_the_rest(self):
        self.begin(FAMILY).kill()
        self.wait_until(lambda: not self.survivors())

    def test_a_daemon_of_a_program_that_ends_by_itself_is_neither_awaited_nor_killed(self):
        process = self.begin("sleep 600 & echo $! > pids; touch begun")
        self.assertEqual(process.wait(60), 0)
        self.assertEqual(self.survivors(), [int((self.dir / "pids").read_text())])

    def test_if_perf_dies_the_program_runs_on_and_the_profile_is_incomplete(self):
        result = self.live("--strict", "--", "sh", "-c",
                           f"{self.shop()} slower; sleep 0.2; "
                           "kill -KILL $(cat perf.pid); sleep 0.1; echo done",
                           status=3)
        self.assertEqual(result.stdout, "done\n")
        self.assertIn("perf died of signal 9", result.stderr)
