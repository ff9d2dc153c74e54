"""--record with other releases of perf, other rights, and options that mean more than they seem to."""

import errno
import os
import re
import shutil
import struct
import unittest

from harness import PERFCONV, needs, needs_namespaces
from live import UNPRIVILEGED, LiveCase, paranoia
from test_record_refusals import FILTER, RefusalCase

SPIN = ("sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done")
LONG_WARNING = r"""printf 'WARNING: Kernel address maps (/proc/{kallsyms,modules}) are restricted,
b\n\nc\nd\n\ne\n\nf\neven with a suitable vmlinux or kallsyms file.\n\n' >&2"""
HELP = 'case "$*" in "record -h" | stat*) exec "$REAL" "$@" ;; esac'


class Messages(RefusalCase):
    def test_a_refused_buffer_is_found_after_a_long_warning(self):
        self.wrap_perf(f'{HELP}; {LONG_WARNING}; [ -e refused ] && exec "$REAL" "$@"\n'
                       'touch refused; echo "Permission error mapping pages." >&2; exit 255')
        self.assertEqual(self.live("-v", "--", *SPIN).stderr.count("perfconv: running"), 2)

    def test_so_is_any_other_cause(self):
        self.wrap_perf(f'{HELP}; {LONG_WARNING}; echo "WARNING: Ignored open failure for pid 7" >&2\n'
                       'echo "failed to set filter" >&2; exit 255')
        self.assert_refused("perf cannot record: failed to set filter")

    def test_a_running_process_gets_another_try_if_perf_gives_no_reason(self):
        server = self.start("sh", "-c", "echo ready; while :; do :; done")
        self.wrap_perf(f'{HELP}; [ -e refused ] && exec "$REAL" "$@"; touch refused; exit 255')
        self.live("--pid", server.pid, "--duration", "0.2")
        self.source("wrapper", f"#!/bin/sh\n{HELP}; exit 255\n")
        (self.dir / "out.folded").unlink()
        self.assert_refused("exited with status 255", "--pid", server.pid)

    def test_an_event_that_perf_drops_is_a_refusal(self):
        self.wrap_perf(f"""{HELP}; printf "Error:\\nFailure to open event 'x' on PMU 'cpu' which will be """
                       """removed.\\nThe x event is not supported.\\n" >&2; exec "$REAL" "$@" """)
        self.assert_refused("perf cannot record: .*The x event is not supported")


class Words(RefusalCase):
    def chosen(self, *arguments):
        stderr = self.live("-v", *arguments, "--", *SPIN, status=None).stderr
        return re.search(r"^perfconv: running \S+ record(.*)", stderr, re.M)[1]

    def test_options_that_would_record_something_else(self):
        for words, cause in (("-ga", "-a is for perfconv"), ("-t 1", "--pid and --tid"),
                             ("-gvo x", "-o is for"), ("--all-c", "--all-cpus is for"),
                             ("--outp=x", "--output=x is for"), ("-u root", "-u is for"),
                             ("-C0", "-C needs --all-cpus"), ("-D -1", "milliseconds"),
                             ("-g dwarf", "'dwarf' for the command"), ("--", "'--' for the command")):
            with self.subTest(words):
                self.assert_refused(cause, f"--perf-args={words}", status=2)

    def test_bundled_and_abbreviated_options_replace_ours(self):
        line = self.chosen("--perf-args", "-gF499 --ev task-clock")
        self.assertNotRegex(line, "dwarf|-F |cpu-clock|cycles")
        self.assertRegex(self.told()["events"][0]["name"], "^task-clock")

    def test_no_clock_is_forced_on_a_trace_or_against_the_users_word(self):
        self.assertIn(" -k mono", self.chosen())
        for options in (("-e", "intel_pt//u"), ("--perf-args=-ecs_etm//u",), ("--perf-args=--no-clockid",)):
            self.assertNotIn(" -k ", self.chosen(*options))

    def test_a_delay_skips_the_beginning(self):
        for name in ("first", "second"):
            shutil.copy("/bin/sh", self.dir / name)
        self.live("--perf-args", "-D 400", "--", "sh", "-c",
                  'timeout 0.1 ./first -c "while :; do :; done"; sleep 0.4; ./second -c "$0"', SPIN[2])
        self.assertGreater(self.share("^second;"), 0)
        with self.statistically():
            self.assertEqual(self.share("^first;"), 0)


class Rights(RefusalCase):
    @needs("gcc")
    @needs_namespaces
    def test_the_levels_of_debian_and_ubuntu_want_more_than_perfmon(self):
        self.command("gcc", self.source("filter.c", FILTER), "-o", "filter")
        for level, cause, advice in ((2, errno.EPERM, "PERFMON.*before Docker 23.*SYS_ADMIN"),
                                     (3, errno.EPERM, "container with `--cap-add SYS_ADMIN`"),
                                     (4, errno.EACCES, "is 4.* without CAP_SYS_ADMIN; run `sudo sysctl")):
            self.source("level", f"{level}\n")
            pretend = 'mount --bind level /proc/sys/kernel/perf_event_paranoid; exec ./filter "$@"'
            self.assert_refused(advice, launcher=("unshare", "-m", "sh", "-c", pretend, "sh", cause))

    @needs("setpriv")
    @unittest.skipIf(os.geteuid() or paranoia() != 2, "it needs perf_event_paranoid at 2, and root")
    def test_a_user_is_told_before_the_run_what_the_kernels_events_need(self):
        for event in ("context-switches", "cpu-clock,migrations", "cpu-clock:k"):
            self.assert_refused("is 2.* events of the kernel.*paranoid=1", "-e", event, launcher=UNPRIVILEGED)
        self.need_tracepoints()
        self.dir.chmod(0o777)
        shutil.copy(PERFCONV, self.dir)
        stderr = self.command("setpriv", "--reuid=65534", "./perfconv", "--record",
                              "-e", "sched:sched_switch", "--", "true", status=1).stderr
        self.assertRegex(stderr, r"^perfconv: tracepoints .* run perfconv as root\n\Z")


@needs("setpriv")
@unittest.skipIf(os.geteuid() or paranoia() != 2, "it needs perf_event_paranoid at 2, and root")
class CapablePerf(LiveCase):
    def test_its_rights_count_and_not_ours(self):
        revision_2_effective, cap_perfmon = 0x02000001, 38
        self.env["PERF"] = shutil.copy(shutil.which("perf"), self.dir)
        os.setxattr(self.env["PERF"], "security.capability",
                    struct.pack("<5I", revision_2_effective, 0, 0, 1 << cap_perfmon - 32, 0))
        powerless = ("setpriv", "--securebits=+noroot", "--inh-caps=-all")
        stderr = self.live("-v", "-e", "wall", "--", "sleep", "0.05", launcher=powerless).stderr
        self.assertNotIn("--user-callchains", stderr)
        self.assertGreater(self.share("nanosleep;.*kernel"), 0.5)
        stderr = self.live("--all-cpus", "-e", "nonsense", "--", "true", launcher=powerless, status=1).stderr
        self.assertRegex(stderr, "perf cannot record: .*nonsense")
