"""Many binaries, many copies of one, many processes, and files that change under a pipe."""

import re
import shutil
import subprocess
import unittest

import pprof_file
from harness import PERFCONV, SANITIZED, Case, needs, parse_folded
from perf_data import USER, Recording

PROGRAM = """
static inline __attribute__((always_inline)) void inner(void) { __asm__ volatile("mark: nop"); }
void outer(void) { inner(); }
"""
BASE = 0x400000


@needs("gcc")
class WithProgram(Case):
    def setUp(self):
        super().setUp()
        self.mark = self.build("app")

    def build(self, name, *flags):
        self.command("gcc", "-g", "-nostdlib", "-shared",
                     "-Wl,--build-id=0x" + name.encode().hex().ljust(40, "7"), "-Wl,-z,noseparate-code",
                     *flags, self.source("a.c", PROGRAM), "-o", name)
        return BASE + int(re.search(r"(\w+) \w mark", self.command("nm", name).stdout)[1], 16)


class ManyBinaries(WithProgram):
    def convert(self, contents, *prefix):
        recording = Recording()
        for index, content in enumerate(contents):
            (self.dir / f"bin{index}").write_bytes(content)
            recording.mmap(BASE, 0x1000, f"/bin{index}", pid=index + 2)
            recording.sample([USER, self.mark, self.mark + 1], pid=index + 2)
        recording.write(self.dir / "perf.data")
        self.command(*prefix, PERFCONV, "--symfs", ".", "-o", "out.pb")
        profile = pprof_file.read(self.dir / "out.pb")
        self.assertEqual(profile.stacks("samples"), {("outer", "inner") * 2: len(contents)})
        return profile

    def test_more_than_are_ever_open_at_once_keep_their_own_names_and_ids(self):
        content, build_id = (self.dir / "app").read_bytes(), b"app".ljust(20, b"w")
        ids = [index.to_bytes(20, "big") for index in range(1, 2400)]
        profile = self.convert([content.replace(build_id, other) for other in ids])
        self.assertEqual({sample.locations[0].mapping.file: sample.locations[0].mapping.build_id
                          for sample in profile.samples},
                         {f"/bin{index}": other.hex() for index, other in enumerate(ids)})

    @needs("strace")
    @unittest.skipIf(SANITIZED, "it is the same in every build")
    def test_copies_of_one_are_opened_to_be_told_and_read_only_once(self):
        self.convert([(self.dir / "app").read_bytes()] * 100, "strace", "-fo", "calls", "-e", "trace=openat")
        self.assertLess(len(re.findall(r'/bin\d+"', (self.dir / "calls").read_text())), 120)


class UnderAPipe(WithProgram):
    def test_a_binary_that_changes_after_it_ran_keeps_its_names_and_inline_frames(self):
        self.build("other", "-Dinner=impostor", "-Douter=stranger")
        shutil.copy(self.dir / "app", self.dir / "kept")
        for change in ("touch app", "rm app", "cp other new; mv new app", "cp other app"):
            with self.subTest(change):
                shutil.copy(self.dir / "kept", self.dir / "app")
                recording = Recording()
                recording.mmap(BASE, 0x1000, str(self.dir / "app"), build_id=b"app".ljust(20, b"w"))
                # So much follows that the pipe takes it only once the mapping has been dealt with.
                for _ in range(60):
                    recording.comm("app" * 20000)
                    recording.finish_round()
                with subprocess.Popen([PERFCONV, "-q", "-", "-f", "folded", "--group", "none"], cwd=self.dir,
                                      env=self.env, stdin=subprocess.PIPE,
                                      stdout=subprocess.PIPE) as process:
                    process.stdin.write(recording.as_pipe())
                    process.stdin.flush()
                    self.command("sh", "-c", change)
                    recording.sample([USER, self.mark])
                    text = process.communicate(recording.records[-1])[0].decode()
                self.assertEqual(parse_folded(text), {("outer", "inner"): 1000})


class ManyProcesses(WithProgram):
    def test_one_that_is_sampled_long_after_its_exit_or_whose_thread_lives_on_keeps_its_maps(self):
        recording = Recording()
        for pid in (100, 200):
            recording.mmap(BASE, 0x1000, str(self.dir / "app"), pid=pid)
        recording.fork(200, 201, parent=200)
        recording.exit(100)
        recording.exit(200)
        for pid in range(1000, 9000):
            recording.exit(pid)
            if pid % 1000 == 999:
                recording.sample([USER, self.mark])
        recording.sample([USER, self.mark], pid=200, tid=201)
        self.assertEqual(self.folded(recording.write(self.dir / "perf.data"), "--group", "none"),
                         {("outer", "inner"): 9000})

    @needs("time")
    @unittest.skipIf(SANITIZED, "it is the same in every build")
    def test_those_that_have_exited_give_their_maps_back(self):
        def peak_kb(exits):
            recording = Recording()
            for index in range(40):
                recording.mmap(BASE * (index + 1), 0x1000, "/missing", pid=0x7b7b7b7b, time=1)
            if exits:
                recording.exit(0x7b7b7b7b, time=1)
            recording.finish_round()
            one = b"".join(recording.records)
            recording.records = []
            recording.sample([USER, BASE], time=1)
            recording.records += [one.replace(b"{{{{", recording.pack("i", pid))
                                  for pid in range(1000, 16000)]
            (self.dir / "perf.data").write_bytes(recording.as_pipe())
            self.command("time", "-f", "%M", "-o", "peak", "sh", "-c", f"cat perf.data | '{PERFCONV}' -")
            return int((self.dir / "peak").read_text())

        self.assertLess(peak_kb(exits=True), peak_kb(exits=False) - 20000)

    @needs("time")
    @unittest.skipIf(SANITIZED, "it is the same in every build")
    def test_rare_samples_do_not_hold_on_to_the_input_around_them(self):
        recording = Recording()
        recording.comm("app", time=1)
        recording.records *= 20000
        recording.sample([USER, BASE], time=1)
        recording.finish_round()
        recording.records = [b"".join(recording.records)] * 100
        size_kb = recording.write(self.dir / "perf.data").stat().st_size // 1024
        self.command("time", "-f", "%M", "-o", "peak", PERFCONV, "-o", "out.pb")
        self.assertLess(int((self.dir / "peak").read_text()), size_kb / 2)
