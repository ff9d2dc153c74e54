"""Usage, exit statuses, and outputs that are whole or untouched."""

import gzip
import os
import pty
import resource
import signal
import subprocess

from harness import FIXTURES, PERFCONV, Case, needs
from perf_data import USER, Recording

ALPHA = (FIXTURES / "arm64/fp.data", "--symfs", FIXTURES / "arm64/symfs")


class WithRecording(Case):
    def setUp(self):
        super().setUp()
        self.recording = Recording()
        self.recording.comm("app")
        self.recording.sample([USER, 0x1000], period=5)
        self.recording.write(self.dir / "perf.data")

    def assert_one_line(self, cause, *arguments, status=1, **options):
        lines = self.perfconv(*arguments, status=status, **options).stderr.splitlines()
        self.assertEqual(len(lines), 1, lines)
        self.assertIn(cause, lines[0])


class Failures(WithRecording):
    def setUp(self):
        super().setUp()
        (self.dir / "old.folded").write_text("earlier")

    def tearDown(self):
        self.assertEqual((self.dir / "old.folded").read_text(), "earlier")
        self.assertEqual(list(self.dir.glob(".perfconv*")), [])

    def test_a_bad_input_is_named_with_its_cause(self):
        (self.dir / "empty").touch()
        (self.dir / "notes").write_text("This is not a profile.\n")
        (self.dir / "folder").mkdir()
        (self.dir / "loop").symlink_to("loop")
        for name, cause in (("absent", "absent: No such file"), ("empty", "empty: it is empty"),
                            ("notes", "perf.data"), (PERFCONV, "perf.data"), ("folder", "directory"),
                            ("loop", "symbolic links")):
            with self.subTest(name):
                self.assert_one_line(cause, name, "-o", "old.folded")

    @needs("setpriv")
    def test_an_unreadable_input_says_so(self):
        (self.dir / "perf.data").chmod(0)
        # Root reads anything until it gives up the capabilities to.
        as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
        result = self.command(*as_user, PERFCONV, "-o", "old.folded", status=1)
        self.assertEqual(result.stderr, "perfconv: perf.data: Permission denied\n")

    def test_wrong_usage_is_status_2(self):
        for arguments, cause in (("-o x.bin", "unknown suffix"), ("--nonsense", "unknown option --nonsense"),
                                 ("-Z", "unknown option -Z"), ("--pid", "needs an argument"),
                                 ("-f folded -o other.txt", "-f names the format of one output"),
                                 ("--group cpu", "comm|pid|tid|none"), ("--focus (", "--focus"),
                                 ("--pid 1,x", "--pid"), ("--time 2,1", "--time"), ("-j 0", "--jobs"),
                                 ("--resolution 5", "ms"), ("--min-symbolized 101", "percentage"),
                                 ("--fail-above 5", "needs --base"), ("- -", "only once"),
                                 ("-o old.folded", "two outputs"), ("--summary perf.data", "is an input")):
            with self.subTest(arguments):
                self.assert_one_line(cause, "-o", "old.folded", *arguments.split(), status=2)
        self.assert_one_line("the formats are", "-f", "flame", status=2)

    def test_an_input_is_never_overwritten_under_any_name(self):
        (self.dir / "link.folded").symlink_to("perf.data")
        self.assert_one_line("is an input", "-o", "link.folded", status=2)
        self.assertEqual((self.dir / "perf.data").read_bytes(), self.recording.as_file())

    def test_a_full_disk_leaves_every_output_as_it_was(self):
        (self.dir / "full.pb.gz").symlink_to("/dev/full")
        self.assert_one_line("No space left on device", "-o", "old.folded", "-o", "full.pb.gz")
        self.assert_one_line("File too large", *ALPHA, "-o", "old.folded",
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))

    def test_a_mistyped_folder_is_an_error(self):
        self.assert_one_line("nowhere/x.svg: No such file", "-o", "old.folded", "-o", "nowhere/x.svg")
        self.assert_one_line("--symfs nowhere: No such file", "-o", "old.folded", "--symfs", "nowhere")


class Outputs(WithRecording):
    def test_suffixes_choose_format_and_compression(self):
        names = ("a.folded", "a.folded.gz", "a.pb", "a.pb.gz", "a.pprof")
        self.perfconv(*(word for name in names for word in ("-o", name)))
        content = {name: (self.dir / name).read_bytes() for name in names}
        self.assertEqual(content["a.folded"], b"app;[unknown] 5\n")
        self.assertEqual(gzip.decompress(content["a.folded.gz"]), content["a.folded"])
        self.assertEqual(gzip.decompress(content["a.pb.gz"]), content["a.pb"])
        self.assertEqual(content["a.pprof"], content["a.pb.gz"])

    def test_a_link_is_written_through_and_the_mode_is_kept(self):
        (self.dir / "real").touch(0o640)
        (self.dir / "link.folded").symlink_to("real")
        self.assertEqual(self.perfconv("-q", "-o", "link.folded").stderr, "")
        self.assertEqual((self.dir / "real").read_text(), "app;[unknown] 5\n")
        self.assertEqual((self.dir / "real").stat().st_mode & 0o777, 0o640)

    def test_gates_give_status_3_and_still_write(self):
        self.perfconv("--strict", *ALPHA, "--min-symbolized", "50")
        self.assert_one_line("0.00% of the", "-q", "--min-symbolized", "50", "-o", "a.folded", status=3)
        self.assertTrue((self.dir / "a.folded").exists())

    def test_verbose_times_each_stage(self):
        self.assertRegex(self.perfconv("-v").stderr, "reading took.*\n.*naming took.*\n.*writing took")

    def test_messages_show_control_bytes_as_text(self):
        self.assert_one_line(r"a\x1b[2J\x0ab", "a\x1b[2J\nb")


class Terminals(WithRecording):
    def setUp(self):
        super().setUp()
        self.screen, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, self.terminal)

    def test_binary_output_is_refused(self):
        self.assert_one_line("terminal", "-f", "pprof", status=2, stdout=self.terminal)

    def test_slow_work_shows_progress_and_the_first_ctrl_c_is_left_to_the_recorder(self):
        with subprocess.Popen([PERFCONV, "-", "-o", "a.folded"], cwd=self.dir, stdin=subprocess.PIPE,
                              stderr=self.terminal) as process:
            self.assertIn(b"\rperfconv: reading", os.read(self.screen, 1000))
            process.send_signal(signal.SIGINT)
            process.communicate(self.recording.as_pipe())
        self.assertEqual((self.dir / "a.folded").read_text(), "app;[unknown] 5\n")
