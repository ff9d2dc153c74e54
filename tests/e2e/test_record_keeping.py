"""A run that has been made is never thrown away, and -o NAME.data keeps its very records."""

import os
import re
import stat

from harness import needs
from live import LiveCase


@needs("gcc")
class Keeping(LiveCase):
    def setUp(self):
        super().setUp()
        self.program = self.shop()

    def assert_rescued(self, result, cause):
        self.assertRegex(result.stderr, cause)
        [path] = re.findall(r"is kept in (\S+);", result.stderr)
        self.assertRegex(str(self.folded(path)), "'main', 'serve', .*'checksum'")
        (self.dir / path).unlink()

    def test_whatever_perf_makes_of_the_events_is_shown(self):
        """Without counters, it records a clock for cycles."""
        for events in ("cycles", "{cpu-clock,task-clock}"):
            with self.subTest(events):
                self.live("-e", events, "--", self.program)
                self.assertGreater(self.share("checksum"), 0)

    def test_a_base_that_is_of_no_use_is_refused_before_the_run(self):
        self.source("noise.data", "\0\1\2 no profile")
        self.source("plain.folded", "main;work 5\n")
        for options in (("--base", "noise.data"), ("--base", "plain.folded", "-e", "wall")):
            stderr = self.live(*options, "--", "touch", "ran", status=1).stderr
            self.assertRegex(stderr, f"^perfconv: {options[1]}: .*\n\\Z")
            self.assertFalse((self.dir / "ran").exists())

    def test_a_selection_of_nothing_leaves_the_whole_profile(self):
        for options, cause in ((("--comm", "nobody"), "--comm"), (("--by", "colour"), "colour"),
                               (("--time", "900,"), "--time")):
            with self.subTest(options):
                self.assert_rescued(self.perfconv("--record", *options, "--", self.program, status=1), cause)

    def test_an_output_that_fails_leaves_the_profile_unfiltered(self):
        (self.dir / "going").mkdir()
        self.assert_rescued(self.live("-o", "going/out.svg", "--hide", "checksum", "--", "sh", "-c",
                                      f"rmdir going; {self.program}", status=1), "cannot write going/out.svg")
        (self.dir / "going").mkdir()
        self.assert_rescued(self.live("-o", "going/out.svg", "--time", ",0.1", "--", "sh", "-c",
                                      "rmdir going; i=0; while [ $((i += 1)) -lt 9000 ]; do :; done; "
                                      f"sleep 0.1; {self.program}", status=1), "going/out.svg|--time")

    def test_so_does_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        result = self.perfconv("--record", "--", self.program, stdout=writer, status=1)
        self.assert_rescued(result, "Broken pipe")

    def test_a_hangup_ends_the_recording_and_the_outputs_are_written(self):
        self.live("--", "sh", "-c", f"{self.program}; kill -HUP $US; exec sleep 600",
                  launcher=("env", "--default-signal=HUP", "sh", "-c", 'US=$$ exec "$@"', "sh"))
        self.assertGreater(self.share("checksum"), 0)
        self.assertIn("interrupted", {found["code"] for found in self.told()["findings"]})

    def test_under_nohup_it_goes_on(self):
        self.live("--", "sh", "-c", f"kill -HUP $US $PPID; sleep 0.1; {self.program}",
                  launcher=("env", "--ignore-signal=HUP", "sh", "-c", 'US=$$ exec "$@"', "sh"))
        self.assertGreater(self.share("checksum"), 0)

    def test_the_recording_itself_is_read_by_perf_and_gives_the_same_profile_again(self):
        self.need_paranoia(1)
        self.live("-e", "wall", "-o", "run.data", "--", self.program)
        told = self.told()
        self.assertEqual(stat.S_IMODE((self.dir / "run.data").stat().st_mode), 0o600)
        self.assertEqual(self.folded("run.data", "-e", "wall"), self.stacks())
        self.assertEqual(self.summary("run.data", "-e", "wall")["findings"], told["findings"])
        lines = self.command("perf", "script", "-i", "run.data", "-G", "-F", "event,ip,sym").stdout
        [clock] = [event for event in told["events"] if event["name"].startswith("cpu-clock")]
        self.assertEqual(lines.count("cpu-clock"), clock["samples"])
        self.assertRegex(lines, "checksum|mix")

    def test_it_may_be_the_only_output_and_is_kept_even_if_the_job_fails(self):
        result = self.perfconv("--record", "-o", "run.data", "--", self.program)
        self.assertEqual(result.stdout, "")
        self.perfconv("--record", "-o", "again.data", "--comm", "nobody", "--", self.program, status=1)
        for name in ("run.data", "again.data"):
            self.assertIn("checksum", str(self.folded(name)))
