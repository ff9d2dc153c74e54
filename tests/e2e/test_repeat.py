"""--repeat and --base-command."""

import re
import signal
import subprocess
from collections import Counter

import pprof_file
from harness import FIXTURES, PERFCONV, Case, needs
from live import LiveCase

# Small samples, since none of this is about stacks.
QUICK = ("--record", "-e", "cpu-clock", "--perf-args=-g")
SPIN = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"


class Usage(Case):
    def test_what_cannot_work_is_refused(self):
        for arguments, cause in (
                ("--repeat 3", "--repeat needs --record"),
                ("--base-command true", "--base-command needs --record"),
                ("--record --repeat 0 -- true", "--repeat 0"),
                ("--record --repeat 1001 -- true", "--repeat 1001"),
                ("--record --repeat 2 --all-cpus", "needs a command after --, or --duration"),
                ("--record --base-command= -- true", "expected a command"),
                ("--record --base-command=a --base-command=b -- true", "given twice"),
                ("--record --base-command=a --base=b -- true", "either --base or --base-command"),
                ("--record --repeat 2 -o run.data -- true", "run.data can hold one run only")):
            self.assertIn(cause, self.perfconv(*arguments.split(), status=2).stderr)


class Repeating(LiveCase):
    def script(self, name, body=""):
        (self.dir / self.source(name, f"#!/bin/sh\n{SPIN}\necho {name} \"$@\" >>log\n{body}\n")).chmod(0o755)
        return f"./{name}"

    def log(self):
        return (self.dir / "log").read_text().splitlines()

    def test_the_archive_keeps_the_runs_apart_through_labels_and_filters(self):
        self.perfconv(*QUICK, "--repeat", 3, "-o", "runs.pb.gz", "--", self.script("app"))
        self.assertEqual(self.log(), ["app"] * 3)
        samples = Counter()
        for sample in pprof_file.read(self.dir / "runs.pb.gz").samples:
            samples[sample.labels["run"]] += sample.values[0]
        self.assertCountEqual(samples, [1, 2, 3])
        self.assertIn(f"in {samples.total()} samples, the sum of 3 runs", self.perfconv("runs.pb.gz").stdout)
        self.perfconv("runs.pb.gz", "--label", "run=nightly", "-o", "named.pb.gz")
        self.perfconv("named.pb.gz", "--where", "run=2", "-o", "second.pb.gz")
        text = self.perfconv("named.pb.gz", "--base", "second.pb.gz", "--base", "runs.pb.gz").stdout
        in_base = samples.total() + samples[2]
        self.assertRegex(text, f"(?s)mean of 3 runs.*Base: .*mean of 4 runs in {in_base} ")

    def test_the_sides_take_turns_and_each_run_starts_as_the_first_did(self):
        body = "cat >>inputs; grep -h -e SigIgn -e SigBlk /proc/self/status | xargs >>signals"
        base = f"{self.script('old', body)} 'a  $b'"
        with open(self.dir / self.source("input", "line\n")) as text:
            report = self.perfconv(*QUICK, "--repeat", 2, "--base-command", base,
                                   "--", self.script("new", body), stdin=text).stdout
        self.assertEqual(self.log(), ["old a  $b", "new"] * 2)
        self.assertEqual((self.dir / "inputs").read_text(), "line\n" * 4)
        self.assertEqual(len(set((self.dir / "signals").read_text().splitlines())), 1)
        self.assertEqual(report.count("the mean of 2 runs"), 2)

    def test_runs_without_samples_count(self):
        self.script("app")
        once = ("--record", "-e", "cpu-clock", "--perf-args=-g -c 20000000", "--repeat=3", "-o", "runs.pb.gz")
        self.perfconv(*once, "--", "sh", "-c", "[ -e log ] || { ./app; ./app; ./app; ./app; }")
        self.assertIn("the sum of 3 runs", self.perfconv("runs.pb.gz").stdout)

    def test_a_count_may_be_zero_on_one_side_but_not_on_both(self):
        self.need_tracepoints()
        counting = ("--record", "-e", "syscalls:sys_enter_write", "--fail-above=10", "-oout.md", "-oout.html")
        writing = "dd if=/dev/zero of=/dev/null count=100 status=none"
        self.perfconv(*counting, "--base-command", writing, "--", "true")
        self.assertIn("Change: -100.00%", (self.dir / "out.md").read_text())
        told = self.perfconv(*counting, "--base-command", "true", "--", *writing.split(), status=3).stderr
        self.assertIn("from 0 to 100", told)
        told = self.perfconv(*counting, "--base-command", "true", "--", "true", status=1).stderr
        self.assertIn("the event did not occur", told)

    def test_a_failure_ends_the_turns_and_is_no_pass(self):
        good, bad = self.script("good"), self.script("bad", "exit 7")
        for base, command in ((good, bad), (bad, good)):
            self.source("log", "")
            told = self.perfconv(*QUICK, "--repeat", 3, "--base-command", base, "--fail-above=900", "-qo",
                                 "out.md", "--", command, status=4).stderr
            self.assertEqual(len(self.log()), 2)
            self.assertIn("./bad exited with status 7", told)
            self.assertIn("The gate failed", (self.dir / "out.md").read_text())
        self.assertRegex(self.perfconv(*QUICK, "--base-command", "./none", "--", good, status=1).stderr,
                         "--base-command: .*./none")

    def test_earlier_runs_are_kept_if_a_later_one_cannot_start(self):
        told = self.perfconv(*QUICK, "--repeat", 3, "--", self.script("app", "rm app"), status=1).stderr
        [kept] = self.dir.glob("perfconv-*.pb.gz")
        self.assertIn(kept.name, told)
        self.assertTrue(self.folded(kept))

    def test_an_interruption_keeps_the_whole_runs_and_fails_the_gate(self):
        app = self.script("app", "[ $(wc -l <log) -lt 3 ] || { touch waiting; exec sleep 60; }")
        with subprocess.Popen([PERFCONV, *QUICK, "--repeat", "9", "-q", "-o", "runs.pb.gz", "--", app],
                              cwd=self.dir, env=self.env) as process:
            self.wait_until((self.dir / "waiting").exists)
            process.send_signal(signal.SIGINT)
        self.assertEqual((process.returncode, len(self.log())), (0, 3))
        done = self.perfconv("runs.pb.gz", "--base", "runs.pb.gz", "--fail-above", 10, status=3)
        self.assertIn("the mean of 2 runs", done.stdout)
        self.assertIn("the profile was interrupted", done.stderr)

    @needs("gcc")
    def test_programs_of_two_names_are_compared_function_by_function(self):
        for name in ("old", "new"):
            self.command("gcc", "-O1", "-fno-omit-frame-pointer", FIXTURES / "archive/work.c", "-o", name)
        self.perfconv(*QUICK, "--base-command", "./old 20 20", "-o", "out.svg", "--", "./new", 20, 20)
        tooltips = re.findall(r"<title>(?:new|parse|layout)\n(.*)", (self.dir / "out.svg").read_text())
        self.assertEqual([" from " in tooltip for tooltip in tooltips], [True] * 7)
