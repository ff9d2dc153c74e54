"""Profiles get published. The program's arguments and the kernel's address are in none."""

import gzip
import re

import pprof_file
from harness import FIXTURES, Case, why_perf_cannot_record
from perf_data import USER, Recording

ARM64 = FIXTURES / "arm64"
OUTPUTS = ("out.pb", "out.txt", "out.md", "out.html", "out.svg", "out.folded", "out.speedscope.json",
           "out.fxprof")


def recording_of(*words):
    recording = Recording()
    recording.features[11] = recording.pack("I", len(words)) + b"".join(map(recording.string, words))
    recording.comm("server")
    recording.mmap(0x1000, 0x1000, "/missing/server")
    recording.sample([USER, 0x1100])
    return recording


class SecretCase(Case):
    def outputs(self, *arguments):
        told = self.perfconv(*(word for name in OUTPUTS for word in ("-o", name)), "--summary", "summary",
                             *arguments, binary=True).stderr
        files = {name: (self.dir / name).read_bytes() for name in (*OUTPUTS, "summary")}
        return {**files, "out.fxprof": gzip.decompress(files["out.fxprof"]), "stderr": told}

    def holders(self, secret, *arguments):
        return {name for name, content in self.outputs(*arguments).items() if re.search(secret, content)}


class Arguments(SecretCase):
    def assert_kept_only_when_asked(self, secret, *arguments):
        self.assertGreaterEqual(self.holders(secret, "--keep-arguments", *arguments), {"out.pb", "out.md"})
        self.assertEqual(self.holders(secret, *arguments), set())

    def test_of_a_recording_and_of_its_archive(self):
        recording_of("/usr/bin/perf", "record", "-g", "env", "KEY=sesame", "./server", "sesame").write(
            self.dir / "perf.data")
        self.perfconv("--keep-arguments", "-o", "a.pb")
        for inputs in (["perf.data"], ["a.pb"], ["a.pb", "a.pb"]):
            self.assert_kept_only_when_asked(b"sesame", *inputs)
            self.assertIn("#command_line\tserver", pprof_file.read(self.dir / "out.pb").comments)
        self.perfconv("perf.data", "--base", "a.pb", "-o", "out.pb", "-o", "out.md", "-o", "out.html")
        for name in ("out.pb", "out.md", "out.html"):
            self.assertNotIn(b"sesame", (self.dir / name).read_bytes())

    def test_of_an_archive_of_an_earlier_release(self):
        self.assert_kept_only_when_asked(rb"\./faulty", FIXTURES / "archive/0.2.0/findings.pb.gz")

    def test_in_the_frames_of_py_spy(self):
        self.source("in.folded", 'process 12:"python app.py --key=a;sesame";main (app.py:3) 5\n')
        self.assert_kept_only_when_asked(b"sesame|--key", "in.folded")
        self.assertEqual(self.folded("in.folded"), {('process 12:"python"', "main (app.py:3)"): 5})

    def test_of_a_program_that_we_record(self):
        if reason := why_perf_cannot_record():
            self.skipTest(reason)
        self.assert_kept_only_when_asked(b"sesame", "--record", "--", "sh", "-c",
                                         "while [ $((i += 1)) -lt 30000 ]; do :; done", "sesame")


class KernelAddress(SecretCase):
    SOURCES = (ARM64 / "fp-nolr.data", FIXTURES / "archive/0.2.0/unnamed.pb.gz")

    def test_no_output_has_it(self):
        self.assertTrue(any(place.address >> 63 for place in pprof_file.read(self.SOURCES[1]).locations))
        for source in self.SOURCES:
            for options in (("--unnamed", "address"), ("--kallsyms", ARM64 / "kallsyms")):
                self.assertEqual(self.holders(b"ffff[0-9a-f]{12}", source, *options), set())
                profile = pprof_file.read(self.dir / "out.pb")
                numbers = [place.address for place in profile.locations]
                numbers += [max(item.start, item.limit, item.file_offset) for item in profile.mappings]
                self.assertLess(max(numbers), 2**57)

    def test_an_archive_without_it_is_still_named_later(self):
        names = ("--kallsyms", ARM64 / "kallsyms")
        expected = self.folded(self.SOURCES[0], *names)
        self.assertIn("el0_svc", {name for stack in expected for name in stack})
        for source in self.SOURCES:
            self.perfconv(source, "-o", "a.pb")
            self.assertEqual(self.folded("a.pb", *names), expected)
