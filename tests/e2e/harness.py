"""What every end-to-end test shares: a scratch folder, and ways to run perfconv, perf and compilers."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
PERFCONV = Path(os.environ.get("PERFCONV", ROOT / "build/perfconv"))
SANITIZED = bool(os.environ.get("PERFCONV_SANITIZE"))


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return unittest.skipIf(missing, f"needs {', '.join(missing)}")


@functools.cache
def why_perf_cannot_record():
    """CTest asks once for all tests, since perf takes a fifth of a second to start."""
    if "PERFCONV_PERF_REFUSAL" in os.environ:
        return os.environ["PERFCONV_PERF_REFUSAL"] or None
    if not shutil.which("perf"):
        return "perf is not installed"
    # Some kernels let a user sample, but not with call chains.
    probe = subprocess.run(["perf", "record", "--no-bpf-event", "-g", "-e", "cpu-clock", "-o", "-", "true"],
                           capture_output=True)
    return "the kernel forbids perf record" if probe.returncode else None


@functools.cache
def can_unshare():
    return subprocess.run(["unshare", "-mpf", "--mount-proc", "true"], capture_output=True).returncode == 0


def needs_namespaces(test):
    return unittest.skipUnless(shutil.which("unshare") and can_unshare(), "it needs to make namespaces")(test)


def parse_folded(text):
    """{tuple of frames, root first: weight}"""
    rows = (line.rpartition(" ") for line in text.split("\n") if line)
    return {tuple(stack.split(";")): int(weight) for stack, _, weight in rows}


class WrongStatus(AssertionError):
    """A program ended otherwise than expected, which is never put down to chance."""


class Unlucky(AssertionError):
    """A statistical assertion failed."""


def of_amounts(assertion):
    """Once a test has sampled by the clock, a bound on an amount is a statistical assertion."""
    def checked(self, *arguments, **options):
        with self.statistically() if self.has_sampled_time else contextlib.nullcontext():
            assertion(self, *arguments, **options)
    return checked


class Case(unittest.TestCase):
    """Commands run in self.dir, which is also their home."""

    has_sampled_time = False
    assertAlmostEqual = of_amounts(unittest.TestCase.assertAlmostEqual)
    assertGreater = of_amounts(unittest.TestCase.assertGreater)
    assertGreaterEqual = of_amounts(unittest.TestCase.assertGreaterEqual)
    assertLess = of_amounts(unittest.TestCase.assertLess)
    assertLessEqual = of_amounts(unittest.TestCase.assertLessEqual)

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="perfconv-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.dir)
        # A sanitizer's report must not pass for one of the program's own statuses.
        self.env = {**os.environ, "HOME": str(self.dir), "ASAN_OPTIONS": "exitcode=99",
                    "UBSAN_OPTIONS": "exitcode=99", "TSAN_OPTIONS": "exitcode=99:halt_on_error=1",
                    "PERFCONV_VALIDATE": "1"}
        self.env.pop("DEBUGINFOD_URLS", None)
        # In an empty home, each build would compile Go's runtime afresh.
        self.env.setdefault("GOCACHE", str(PERFCONV.resolve().parent / "go-cache"))
        # perf caches a file by a hard link, which changes its ctime: any test that has just recorded the same
        # system file would be told that its names are doubtful.
        self.source(".perfconfig", "[record]\nbuild-id = no-cache\n")

    @contextlib.contextmanager
    def statistically(self):
        """Around assertions that chance or a busy machine can fail. run.py then tries the test again."""
        try:
            yield
        except WrongStatus:
            raise
        except AssertionError as error:
            raise Unlucky(*error.args) from error

    def assert_verdict(self, result, culprit):
        """Of a gate on sampled time, which blames `culprit`, a pattern, or passes if that is None."""
        self.assertIn(result.returncode, (0, 3), result.stderr)
        with self.statistically():
            self.assertEqual(result.returncode, 3 if culprit else 0, result.stderr)
            if culprit:
                self.assertRegex(result.stderr, culprit)

    def let_perf_cache(self):
        """Only for static programs, which share no file with other tests."""
        (self.dir / ".perfconfig").unlink()

    def command(self, *arguments, status=0, **options):
        """Runs a program and checks its status, unless that is None. Output is text unless binary=True."""
        text = {} if options.pop("binary", False) else {"encoding": "utf-8", "errors": "surrogateescape"}
        options = {"cwd": self.dir, "env": self.env, "timeout": 300, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, **text, **options}
        words = [str(argument) for argument in arguments]
        self.has_sampled_time |= bool({"record", "--record"} & {*words}) and "page-faults" not in str(words)
        result = subprocess.run(words, **options)
        if status not in (None, result.returncode):
            raise WrongStatus(f"status {result.returncode}, not {status}: {arguments}\n{result.stderr}")
        return result

    def perfconv(self, *arguments, **options):
        return self.command(PERFCONV, *arguments, **options)

    def folded(self, *arguments):
        return parse_folded(self.perfconv("-f", "folded", *arguments).stdout)

    def summary(self, *arguments, **options):
        nowhere = () if "-o" in arguments else ("-f", "folded", "-o", os.devnull)
        self.perfconv(*nowhere, "--summary", "summary.json", *arguments, **options)
        return json.loads((self.dir / "summary.json").read_text())

    def codes(self, *arguments):
        """Of the findings, and of the causes of missing names."""
        findings = self.summary(*arguments)["findings"]
        return {found["detail" if found["code"] == "unnamed_code" else "code"] for found in findings}

    def source(self, name, text):
        (self.dir / name).write_text(text)
        return name

    def start(self, *arguments):
        """A program that runs until the test ends. Returns it once it has printed a line."""
        process = subprocess.Popen([str(argument) for argument in arguments], cwd=self.dir, env=self.env,
                                   stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.assertTrue(process.stdout.readline())
        return process

    def record(self, *arguments, output="perf.data", events=("-e", "cpu-clock"), **options):
        """Runs perf record, or skips the test where that is impossible."""
        if reason := why_perf_cannot_record():
            self.skipTest(reason)
        # Watching for BPF programs makes perf linger for a second at its end.
        self.command("perf", "record", "-q", "--no-bpf-event", *events, "-o", output, *arguments, **options)
        return self.dir / output
