"""Each test provokes a finding, does what its sentence advises, and sees it go.

Cures that come with a feature are tested beside it, as in test_identity, test_false_frames and test_runtimes.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pprof_file
from graph import GraphCase
from harness import FIXTURES, needs
from perf_data import (CALLCHAIN, IP, KERNEL, MODE_KERNEL, PERIOD, REGS_USER, TID, USER, USUAL_FIELDS, Event,
                       Recording)
from production import DWARF, FP, SOURCES, ProductionCase
from stack_truth import recording_of
from test_kernel_names import MODULE, SIZE, TEXT, VMLINUX, kallsyms

ARM64 = FIXTURES / "arm64"
SLEEPER = ("sh", "-c", "for i in 1 2 3 4 5 6 7 8; do sleep 0.01; done")


class CureCase(GraphCase, ProductionCase):
    def assert_ill(self, code, *options, advice=""):
        findings = self.summary(*options)["findings"]
        messages = [found["message"] for found in findings if code in (found["code"], found["detail"])]
        self.assertTrue(messages, findings)
        self.assertIn(advice, messages[0])

    def assert_cured(self, code, *options, subject=""):
        self.assertEqual([found for found in self.summary(*options)["findings"]
                          if code in (found["code"], found["detail"]) and subject in found["subject"]
                          and (not found["whole"] or found["percent"] > 10)], [])

    def check_option(self, code, cure, *options, subject=""):
        self.assert_ill(code, *options, advice=str(cure[0]))
        self.assert_cured(code, *options, *cure, subject=subject)


@needs("gcc", "objcopy")
class Files(CureCase):
    def setUp(self):
        super().setUp()
        (self.dir / "kept").mkdir()
        shutil.copy(self.build(), self.dir / "kept")

    def check_binary_dir(self, code):
        self.check_option(code, ("--binary-dir", "kept"), subject="app")
        self.assert_true_stacks("--binary-dir", "kept")

    def test_a_file_that_is_rebuilt_cut_short_or_gone(self):
        self.record_graph()
        self.build("-O1")
        self.check_binary_dir("file_refused")
        (self.dir / "app").write_bytes((self.dir / "kept/app").read_bytes()[:9000])
        self.check_binary_dir("file_cut_short")
        (self.dir / "app").unlink()
        self.check_binary_dir("file_absent")

    def test_unwinding_without_the_file(self):
        self.command("gcc", "-O1", "-DWORK=work", SOURCES / "spin.c", "-o", "bare")
        self.record(*DWARF, "-N", "./bare")
        shutil.move(self.dir / "bare", self.dir / "kept")
        self.check_option("broken_unwinding", ("--binary-dir", "kept"))
        self.perfconv("-o", "old.pb.gz")
        self.assert_ill("not_unwound_again", "old.pb.gz", "--binary-dir", "kept", advice="with the recording")

    def test_a_stripped_file_and_a_debug_file_that_is_wrong_or_alone(self):
        self.split_off_debug_file(debug_file="debug/app.debug")
        self.record_graph()
        self.check_binary_dir("stripped")
        self.build("-O1", output="app.debug")
        self.command("objcopy", "--add-gnu-debuglink=app.debug", "app")
        self.record_graph()
        self.check_binary_dir("debug_file_refused")
        (self.dir / "app").unlink()
        self.check_option("only_debug_file", ("--binary-dir", "kept"), "--binary-dir", "debug")

    def test_a_symbol_table_with_holes(self):
        self.command("objcopy", "--strip-debug", "-w", "-N", "leaf*", "app")
        self.record_graph()
        self.assert_ill("no_symbol", advice="debug file")
        self.assert_true_stacks("--binary-dir", "kept")

    def test_damaged_dwarf(self):
        self.source("junk", "\x7f" * 400)
        self.command("objcopy", "--update-section", ".debug_abbrev=junk", "app")
        self.record_graph()
        self.check_binary_dir("dwarf_damaged")

    @needs("dwz")
    def test_a_missing_dwz_file(self):
        shutil.copy(self.dir / "app", self.dir / "twin")
        self.command("dwz", "-m", "shared.debug", "app", "twin")
        (self.dir / "kept/app").unlink()
        shutil.move(self.dir / "shared.debug", self.dir / "kept")
        self.record_graph()
        self.check_binary_dir("dwz_file_absent")

    def test_a_recording_of_another_host(self):
        recording = Recording()
        recording.mmap(0x10000, 0x10000, str(self.dir / "app"))
        recording.sample([USER, 0x11100])
        recording.write(self.dir / "perf.data")
        self.check_option("file_from_other_host", ("--symfs", "/"))

    def test_a_kernel_that_is_not_this_one(self):
        self.check_option("kallsyms_refused", ("--kallsyms", ARM64 / "kallsyms"), ARM64 / "fp.data")

    def test_a_vmlinux_of_another_kernel_and_a_module_that_was_loaded_elsewhere(self):
        recording = Recording()
        recording.kernel_mmap(TEXT, SIZE)
        recording.kernel_mmap(MODULE, 0x2000, "/lib/modules/6.1.0-test/snd-hda.ko", offset=0)
        recording.sample([KERNEL, MODULE + 0x110])
        recording.write(self.dir / "perf.data")
        self.assert_ill("kernel_module_unlisted", "--kallsyms",
                        self.source("later", kallsyms(module=MODULE + 0x8000)), advice="--kallsyms")
        self.assert_cured("kernel_module_unlisted", "--kallsyms", self.source("then", kallsyms()))

        self.command("gcc", "-nostdlib", "-static", f"-Wl,--build-id,-Ttext={TEXT:#x},-e,_text",
                     self.source("kernel.c", VMLINUX), "-o", "vmlinux")
        recording.build_id("[kernel.kallsyms]", bytes.fromhex(self.build_id("vmlinux")), MODE_KERNEL)
        recording.sample([KERNEL, TEXT + 1])
        recording.write(self.dir / "perf.data")
        self.assert_ill("vmlinux_refused", "--vmlinux", "app", advice="--vmlinux")
        self.assert_cured("vmlinux_refused", "--vmlinux", "vmlinux")

    @needs("bzip2")
    def test_the_vdso_of_another_kernel(self):
        """With build ids in the mappings, which is the default from perf 7, the vdso has none."""
        def as_of_another_kernel():
            release, data = os.uname().release.encode(), self.dir / "perf.data"
            data.write_bytes(data.read_bytes().replace(release, b"2" * len(release)))

        def names_the_vdso(*options):
            return any(re.fullmatch(r"__(vdso|kernel)_\w*time\w*", stack[-1])
                       for stack in self.folded(*options))

        text = "#include <time.h>\nint main(void) { for (int i = 0; i < 30000000; i++) time(0); }"
        self.build("-static", sources=[self.source("clock.c", text)])
        self.let_perf_cache()
        self.record("--buildid-mmap", "./app", events=("-e", "cpu-clock:u"))
        self.assertTrue(names_the_vdso())
        self.perfconv("-o", "here.pb.gz")
        as_of_another_kernel()
        self.assert_ill("vdso_absent", advice="--no-buildid-mmap")
        self.assertFalse(names_the_vdso())
        self.assertTrue(names_the_vdso("here.pb.gz"))

        self.record("--no-buildid-mmap", "./app", events=("-e", "cpu-clock:u"))
        self.command("perf", "archive", "perf.data")
        shutil.rmtree(self.dir / ".debug")
        as_of_another_kernel()
        self.assertTrue(names_the_vdso("--binary-dir", "perf.data.tar.bz2"))

    @needs("go")
    def test_a_pprof_file_of_bare_addresses(self):
        self.build("-no-pie", "-Wl,-z,noseparate-code")
        leaf = int(re.search(r"(\w+) \w leaf\n", self.command("nm", "app").stdout)[1], 16)
        (self.dir / "bare.pb").write_bytes(pprof_file.of_addresses(str(self.dir / "app"), 0x400000, [leaf]))
        self.assert_ill("never_symbolized", "bare.pb", advice="pprof -proto")
        self.command("go", "tool", "pprof", "-proto", "-output", "named.pb.gz", "bare.pb")
        self.assert_cured("never_symbolized", "named.pb.gz")
        self.assertEqual([stack[0] for stack in self.folded("named.pb.gz")], ["leaf"])


@needs("gcc")
class Recordings(CureCase):
    def check_recording(self, code, advice, ill, cured, *options, **record):
        self.record(*ill, **record)
        self.assert_ill(code, *options, advice=advice)
        self.record(*cured, **record)
        self.assert_cured(code, *options)

    def test_a_perf_that_was_killed(self):
        data = self.record("true")
        server = self.start(self.spinner("work", "app", "-DSERVE"))
        for stop in (signal.SIGKILL, signal.SIGINT):
            data.unlink()
            with subprocess.Popen(["perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock", "-m", "1",
                                   "-o",
                                   "perf.data", "-p", str(server.pid)], cwd=self.dir, env=self.env) as perf:
                while perf.poll() is None and not (data.exists() and data.stat().st_size > 50000):
                    time.sleep(0.05)
                perf.send_signal(stop)
            self.assertEqual("unfinished" in self.codes(), stop == signal.SIGKILL)

    def test_a_copy_that_is_not_whole(self):
        self.spinner("work", "app")
        whole = self.record("./app").read_bytes()
        for content in (whole[:len(whole) // 3], whole[:-200]):
            (self.dir / "perf.data").write_bytes(content)
            self.assertTrue(self.codes() & {"cut_short", "description_damaged"})
        (self.dir / "perf.data").write_bytes(whole)
        self.assertFalse(self.summary()["incomplete"])

    def test_lost_samples(self):
        work = "for i in 1 2 3 4 5 6 7 8 9; do env true; done"
        held_up = ("sh", "-c", f"kill -STOP $PPID; {work}; kill -CONT $PPID; sleep 0.1; {work}")
        self.check_recording("lost", "-m", ("-m", "1", *held_up), ("-m", "128", *held_up),
                             events=("-e", "page-faults", "-c", "1"))

    def test_a_mapping_whose_record_was_lost(self):
        self.spinner("work", "next", "-DSERVE")
        fills_the_buffer = "for i in $(seq 40); do env true; done"
        script = f"kill -STOP $PPID; {fills_the_buffer}; (sleep 0.2; kill -CONT $PPID; sleep 0.3; kill $$) &"
        one_cpu = ("taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c", f"{script} exec ./next")
        self.check_recording("unmapped", "-m", ("-m", "1", *one_cpu), ("-m", "128", *one_cpu),
                             events=("-e", "cpu-clock:u"), status=None)

    def test_deferred_user_stacks_that_never_came(self):
        new = FIXTURES / "perf-7.2"
        self.assert_ill("user_stack_missing", new / "defer-3.data", advice="--call-graph fp")
        self.assert_cured("user_stack_missing", new / "default.data")

    def test_code_without_frame_pointers(self):
        text = """int main(void) {
            static long record[] = {0, 4096};
            __asm__ volatile("mov %0, %%rbp" :: "r"(record) : "rbp");
            for (volatile long i = 0; i < 50000000; i++);
        }"""
        self.command("gcc", "-O1", self.source("a.c", text), "-o", "app")
        self.check_recording("broken_chain", "--call-graph dwarf", (*FP, "./app"), (*DWARF, "./app"))

    def test_a_leaf_whose_caller_cannot_be_proved(self):
        self.command("gcc", "-O1", "-DWORK=work", SOURCES / "spin.c", "-o", "app")
        self.check_recording("caller_unproven", "--call-graph dwarf", (*FP, "./app"), (*DWARF, "./app"))
        self.spinner("work", "app", "-mno-omit-leaf-frame-pointer")
        self.record(*FP, "./app")
        self.assert_cured("broken_chain")

    def test_a_link_register_that_was_not_sampled(self):
        """The caller is in no file, so no call can be read to prove it."""
        program = FIXTURES / "emulated/arm64-clang"
        leaf = int(re.search(r"(\w+) \w leaf", self.command("nm", program).stdout)[1], 16)
        for fields, is_ill in ((USUAL_FIELDS, True), (USUAL_FIELDS | REGS_USER, False)):
            recording = recording_of(program, "aarch64", fields=fields, regs_mask=1 << 30)
            recording.mmap(0x70000000, 0x1000, "/missing/library.so")
            recording.sample([USER, leaf, 0x70000100], regs=[0x70000200])
            recording.write(self.dir / "perf.data")
            self.assertEqual("caller_unsampled" in self.codes(), is_ill)

    def test_switches_that_were_not_all_sampled(self):
        self.check_recording("sleep_without_stack", "-c 1", ("-c", "3", *SLEEPER), ("-c", "1", *SLEEPER),
                             "-e", "off-cpu", events=("-g", "--switch-events", "-e", "context-switches"))

    @needs("node")
    def test_a_jitdump_on_another_clock_or_elsewhere_and_a_missing_map(self):
        script = ("-e", "for (let i = 0; i < 1e8; i++); console.log(process.pid)")
        self.record_runtime("node", *script)
        self.assert_ill("perf_map_absent", advice="--perf-basic-prof")
        self.record_runtime("node", "--perf-basic-prof", *script)
        self.assert_cured("perf_map_absent")
        pid, = self.record_runtime("-k", "mono", "node", "--perf-prof", *script)
        self.assert_cured("jitdump_clock")
        (self.dir / "kept").mkdir()
        shutil.move(self.dir / f"jit-{pid}.dump", self.dir / "kept")
        self.check_option("jitdump_absent", ("--binary-dir", "kept"))

    def test_maps_that_perf_gave_up_listing(self):
        script = "import mmap, time; kept = [mmap.mmap(-1, 1, prot=5) for _ in range(30000)]; " \
                 "print(flush=True); exec('while True: pass')"
        attach = ("-p", self.start(sys.executable, "-c", script).pid, "sleep", "0.1")
        self.check_recording("maps_unfinished", "--proc-map-timeout", ("--proc-map-timeout", "1", *attach),
                             ("--proc-map-timeout", "60000", *attach))


class Outputs(CureCase):
    def codes_of(self, *arguments):
        self.perfconv("--summary", "summary.json", *arguments)
        return (self.dir / "summary.json").read_text()

    def write(self, name, *events):
        recording = Recording(*events)
        for event in recording.events:
            recording.sample([USER, 0x1010], event=event)
        return recording.write(self.dir / name)

    def test_several_metrics_in_a_format_that_shows_one(self):
        self.write("perf.data", Event(), Event("page-faults", config=2))
        self.check_option("metrics_left_out", ("-e", "page-faults"))

    def test_inputs_without_times_or_cpus(self):
        self.write("perf.data", Event())
        self.write("bare.data", Event(fields=IP | TID | PERIOD | CALLCHAIN))
        for options, is_ill in (((), True), (("--timestamps",), False)):
            self.perfconv("-o", "a.pb.gz", *options)
            told = self.codes_of("perf.data", "a.pb.gz", "-o", "out.json")
            self.assertEqual(("times_in_some_inputs" in told, "untimed_left_out" in told), (is_ill, is_ill))
        self.perfconv("--cpu", "0", "perf.data", "-o", os.devnull, "-f", "folded")
        self.assertIn("--sample-cpu", self.perfconv("--cpu", "0", "bare.data", status=None).stderr)

    def test_stacks_too_many_for_speedscope(self):
        recording = Recording(Event(max_stack=9000))
        for index in range(1100):
            recording.mmap(0x1000 * (index + 1), 0x1000, f"/missing/{index}")
        trunk = [0x1000 * 1100 + 16] * 7000
        for index in range(6000):
            recording.sample([USER, 0x1010 + 0x1000 * (index % 1000), 0x1010 + 0x1000 * (index // 1000),
                              *trunk])
        recording.write(self.dir / "perf.data")
        for options, is_ill in (((), True), (("--resolution", "0"), False)):
            told = self.codes_of("-f", "speedscope", "-o", os.devnull, *options)
            self.assertEqual(("speedscope_thinned" in told, "speedscope_coarsened" in told), (is_ill, is_ill))

    def test_a_graph_too_deep_for_svg(self):
        recording = Recording(Event(max_stack=4000))
        recording.mmap(0x1000, 0x1000, "/missing/app")
        recording.sample([USER, *[0x1010] * 3000])
        recording.write(self.dir / "perf.data")
        self.assertEqual(["svg_too_deep" in self.codes_of("-o", name) for name in ("a.svg", "a.html")],
                         [True, False])


class Traces(CureCase):
    """No processor here can trace, so the cured recordings are those that imitate the advised flags."""

    def test_the_kernel_an_overflow_missing_code_and_an_archive(self):
        ledger, symfs = FIXTURES / "intel-pt/ledger", ("--symfs", FIXTURES / "intel-pt/symfs")
        if "without Intel PT" in self.perfconv(ledger / "cyc.data", *symfs, status=None).stderr:
            self.skipTest("built without libipt")
        for code, advice, ill, cured in (("trace_in_kernel", "//u", "kernel", "percpu"),
                                         ("trace_overflow", "trace less", "overflow", "cyc")):
            self.assert_ill(code, ledger / f"{ill}.data", *symfs, advice=advice)
            self.assert_cured(code, ledger / f"{cured}.data", *symfs)
        shutil.copy(symfs[1] / "opt/demo/relay", self.dir)
        self.check_option("trace_code_missing", symfs, FIXTURES / "intel-pt/relay/percpu.data",
                          "--binary-dir", ".")
        self.perfconv(ledger / "cyc.data", *symfs, "--timestamps", "-o", "a.pb.gz")
        self.assert_ill("trace_clipped", "a.pb.gz", "--time", "0,0.00001", advice="with the recording")
        self.assert_cured("trace_clipped", ledger / "cyc.data", *symfs, "--time", "0,0.00001")
