"""Outputs get to awkward places, and exit 1 means that no file was replaced."""

import os
import signal
import subprocess
import unittest

from harness import PERFCONV, SANITIZED, needs, needs_namespaces
from test_command_line import WithRecording

FOLDED = "app;[unknown] 5\n"
needs_root = unittest.skipUnless(os.geteuid() == 0, "it needs root")
POWERLESS = ("setpriv", "--bounding-set=-dac_override,-chown,-fowner")


class Destinations(WithRecording):
    def text(self, name):
        return (self.dir / name).read_text()

    def while_it_writes(self, act, *outputs, launcher=()):
        """Acts once those outputs are complete, and before they are committed. Returns the status."""
        os.mkfifo(self.dir / "first.txt")
        os.mkfifo(self.dir / "last.txt")
        arguments = [f"-o{name}" for name in (*outputs, "first.txt", "last.txt")]
        with subprocess.Popen([*launcher, PERFCONV, "-q", *arguments], cwd=self.dir,
                              stderr=subprocess.DEVNULL) as process:
            self.text("first.txt")
            if act(process):
                self.text("last.txt")
        return process.returncode

    def test_when_one_cannot_be_put_in_place_the_others_are_taken_back(self):
        self.source("old.folded", "earlier")
        status = self.while_it_writes(lambda _: not (self.dir / "late.svg/taken").mkdir(parents=True),
                                      "old.folded", "new.folded", "late.svg")
        self.assertEqual((status, self.text("old.folded")), (1, "earlier"))
        self.assertEqual(list(self.dir.glob(".perfconv*")) + list(self.dir.glob("new.*")), [])

    def test_not_even_a_kill_leaves_a_temporary_file(self):
        try:
            os.close(os.open(self.dir, os.O_TMPFILE | os.O_RDWR))
        except OSError:
            self.skipTest("the file system has no O_TMPFILE")
        self.assertEqual(self.while_it_writes(subprocess.Popen.kill, "a.folded"), -signal.SIGKILL)
        self.assertEqual({path.name for path in self.dir.iterdir()},
                         {".perfconfig", "perf.data", "first.txt", "last.txt"})

    @needs_namespaces
    @unittest.skipIf(SANITIZED, "a sanitizer needs /proc, and the rest is the same in every build")
    def test_where_a_draft_needs_a_name_a_signal_removes_it(self):
        drafts = []

        def terminate(process):
            drafts.extend(self.dir.glob(".perfconv*"))
            process.terminate()

        without_proc = ("unshare", "-m", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh")
        self.assertEqual(self.while_it_writes(terminate, "a.folded", launcher=without_proc), -signal.SIGTERM)
        self.assertEqual([draft.exists() for draft in drafts], [False])

    @needs_namespaces
    def test_a_file_that_is_mounted_on_is_written(self):
        self.source("host.folded", "earlier, and longer than what comes")
        self.source("out.folded", "")
        self.command("unshare", "-m", "sh", "-c",
                     f"mount --bind host.folded out.folded && '{PERFCONV}' -o out.folded")
        self.assertEqual(self.text("host.folded"), FOLDED)

    @needs("setpriv")
    def test_a_writable_file_in_a_folder_that_is_not_is_written(self):
        (self.dir / "shut").mkdir()
        self.source("shut/out.folded", "earlier")
        (self.dir / "shut").chmod(0o555)
        self.addCleanup((self.dir / "shut").chmod, 0o755)
        self.command(*POWERLESS * (os.geteuid() == 0), PERFCONV, "-o", "shut/out.folded")
        self.assertEqual(self.text("shut/out.folded"), FOLDED)

    @needs("setpriv")
    @needs_root
    def test_a_replaced_file_keeps_its_owner_and_mode_whoever_writes_it(self):
        for writer in ((), POWERLESS):
            path = self.dir / self.source("out.folded", "earlier")
            os.chown(path, 4711, 4712)
            path.chmod(0o2666)
            self.command(*writer, PERFCONV, "-o", path)
            self.assertEqual((path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o7777,
                              path.read_text()), (4711, 4712, 0o2666, FOLDED))

    def test_two_spellings_of_one_path_and_a_loop_are_refused(self):
        (self.dir / "here").symlink_to(".")
        (self.dir / "link.txt").symlink_to("a.folded")
        (self.dir / "loop.txt").symlink_to("loop.txt")
        for other in ("./a.folded", "here/a.folded", self.dir / "a.folded", "link.txt"):
            self.assert_one_line("two outputs", "-o", "a.folded", "-o", other, status=2)
        self.assert_one_line("two outputs", "-f", "folded", "--summary", "/dev/stdout", status=2)
        self.assert_one_line("symbolic links", "-o", "loop.txt")
        self.assertTrue((self.dir / "loop.txt").is_symlink())
