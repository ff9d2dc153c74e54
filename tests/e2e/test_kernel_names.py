"""Kernel, module and BPF names: right when the symbols are the recorded kernel's, and absent when not."""

import re
from pathlib import Path

from harness import Case, needs
from perf_data import KERNEL, MODE_KERNEL, Recording

TEXT, SIZE, MODULE = 0xffffffff81000000, 0x3000, 0xffffffffc0200000
BUILD_ID = bytes(range(1, 21))
UNNAMED = "[kernel.kallsyms]"
SYMBOLS = [(0, "T", "first"), (0, "T", "_text"), (0x1000, "t", "__do_sys_read"), (0x1000, "T", "sys_read"),
           (0x1000, "T", "__sys_read"), (0x2000, "t", "helper"), (0x2800, "W", "weakling"),
           (SIZE, "T", "_etext"), (0x4000, "D", "some_data"), (0x5000, "D", "_edata"),
           (0x6000, "T", "_sinittext"), (0x6000, "T", "start_kernel"), (0x6100, "T", "_einittext")]

VMLINUX = """
static inline __attribute__((always_inline)) void inner(void) { __asm__ volatile("mark: nop"); }
void _text(void) {}
void outer(void) { inner(); }
"""


def kallsyms(slide=0, module=MODULE):
    core = "".join(f"{TEXT + slide + offset:016x} {kind} {name}\n" for offset, kind, name in SYMBOLS)
    return core + f"{module + 0x100:016x} t mod_b\t[snd_hda]\n{module:016x} t mod_a\t[snd_hda]\n"


class KernelCase(Case):
    def recording(self, *addresses, text=TEXT, size=SIZE, reference=None, build_id=BUILD_ID):
        """Sample n is at address n and weighs 2**n, by which `names` finds it again."""
        recording = Recording()
        if build_id:
            recording.build_id(UNNAMED, build_id, MODE_KERNEL)
        recording.kernel_mmap(text, size, offset=reference)
        recording.kernel_mmap(MODULE, 0x2000, "/lib/modules/6.1.0-test/snd-hda.ko.xz", offset=0)
        for weight, address in enumerate(addresses):
            recording.sample([KERNEL, address], period=1 << weight)
        recording.write(self.dir / "perf.data")
        self.sample_count = len(addresses)

    def names(self, *options):
        stacks = self.folded("--group", "none", *options)
        return [";".join(stack) for bit in range(self.sample_count)
                for stack, weight in stacks.items() if weight >> bit & 1]

    def given(self, text):
        (self.dir / "kallsyms").write_text(text)
        return "--kallsyms", "kallsyms"

    def assert_refused(self, options, cause):
        self.assertEqual(set(self.names(*options)), {UNNAMED})
        self.assertRegex(self.perfconv(*options).stderr, cause + ".*pass --")


class Kallsyms(KernelCase):
    def test_functions_are_named_and_aliases_chosen(self):
        self.recording(TEXT, TEXT + 0x1fff, TEXT + 0x2000, TEXT + 0x2fff)
        self.assertEqual(self.names(*self.given(kallsyms())), ["first", "sys_read", "helper", "weakling"])

    def test_boot_code_past_the_map_is_named_and_data_is_not(self):
        self.recording(TEXT + 0x6010, TEXT + SIZE, TEXT + 0x4008, TEXT + 0x6200)
        names = self.names(*self.given(kallsyms()))
        self.assertEqual(names[0], "start_kernel")
        self.assertLessEqual(set(names[1:]), {UNNAMED, "[unknown]"})

    def test_a_cached_list_from_another_boot_is_slid(self):
        self.recording(TEXT + 0x2010)
        entry = self.dir / ".debug" / UNNAMED / BUILD_ID.hex()
        entry.mkdir(parents=True)
        for slide in (0x1a00000, -0x200000):
            (entry / "kallsyms").write_text(kallsyms(slide))
            self.assertEqual(self.names(), ["helper"])

    def test_the_map_may_end_at_edata_or_far_beyond(self):
        for size in (0x5000, 0x3f000000):
            self.recording(TEXT + 0x2010, size=size)
            self.assertEqual(self.names(*self.given(kallsyms())), ["helper"])

    def test_the_running_kernel_does_not_name_another(self):
        for build_id in (BUILD_ID, None):
            self.recording(TEXT + 0x2010, build_id=build_id)
            self.assert_refused((), "not the running one")

    def test_another_kernels_list_gives_no_names(self):
        self.recording(TEXT + 0x2010, size=SIZE + 0x40)
        self.assert_refused(self.given(kallsyms()), "from another kernel")

    def test_a_zeroed_list_gives_no_names(self):
        self.recording(TEXT + 0x2010)
        self.assert_refused(self.given(re.sub(r"(?m)^\w+", "0" * 16, kallsyms())), "kptr_restrict")

    def test_a_list_that_is_cut_or_foreign_gives_no_names(self):
        self.recording(TEXT + 0x2010)
        self.assert_refused(self.given(kallsyms()[:130]), "cut short")
        self.assert_refused(self.given("\x7fELF\0\0"), "does not list _text")

    def test_a_damaged_line_does_not_lend_its_code_to_the_function_before(self):
        self.recording(TEXT + 0x10, TEXT + 0x2010, TEXT + 0x2810)
        for damage in ("garbage", "\0" * 30):
            options = self.given(re.sub(".* helper", damage, kallsyms()))
            self.assertEqual(self.names(*options), ["first", UNNAMED, "weakling"])
            self.assertIn("damaged at line 6", self.perfconv(*options).stderr)

    def test_a_recording_with_hidden_addresses_is_named_only_by_a_given_list(self):
        self.recording(TEXT + 0x2010, text=0, size=0)
        self.assertIn("kptr_restrict", self.perfconv().stderr)
        self.assertEqual(self.names(*self.given(kallsyms())), ["helper"])

    def test_a_fresh_recording_is_named_as_perf_does_it(self):
        if not int(Path("/proc/kallsyms").read_text().split(None, 1)[0], 16):
            self.skipTest("the kernel hides its addresses")
        self.record("-N", "dd", "if=/dev/zero", "of=/dev/null", "bs=4k", "count=200000",
                    events=("-e", "cpu-clock:k"))
        addresses = {}
        for line in Path("/proc/kallsyms").read_text().splitlines():
            addresses.setdefault(line.split()[2], set()).add(line.split()[0])
        theirs = set(self.command("perf", "script", "-F", "ip,sym").stdout.split()[1::2]) - {"[unknown]"}
        ours = {stack[-1] for stack in self.folded("--no-inline", "--names", "raw")}
        self.assertTrue(theirs)
        # By address, because the two may choose different aliases.
        found = {address for name in ours for address in addresses.get(name, ())}
        self.assertEqual([name for name in theirs if not addresses[name] & found], [])


class ModulesAndBpf(KernelCase):
    def test_a_module_is_named_where_the_list_has_it(self):
        self.recording(MODULE + 0xff, MODULE + 0x100)
        self.assertEqual(self.names(*self.given(kallsyms(slide=0x200000))), ["mod_a", "mod_b"])

    def test_a_module_that_was_loaded_elsewhere_is_not(self):
        self.recording(MODULE + 0x1110)
        for other_load in (MODULE + 0x1000, MODULE - 0x1000):
            options = self.given(kallsyms(module=other_load))
            self.assertEqual(self.names(*options), ["[snd-hda.ko.xz]"])
            self.assertIn("where it was loaded", self.perfconv(*options).stderr)

    def test_a_bpf_program_is_named_while_it_is_loaded(self):
        recording, address = Recording(), 0xffffffffc0400000
        recording.kernel_mmap(TEXT, SIZE)
        for weight, name in ((1, "bpf_prog_1_old"), (2, "bpf_prog_2_new")):
            recording.ksymbol(address, 0x80, name)
            recording.sample([KERNEL, address + 8], period=weight)
            recording.ksymbol(address, 0x80, name, removed=True)
        recording.sample([KERNEL, address + 8], period=4)
        recording.write(self.dir / "perf.data")
        self.sample_count = 3
        names = self.names(*self.given(kallsyms()))
        self.assertEqual(names[:2], ["bpf_prog_1_old", "bpf_prog_2_new"])
        self.assertIn(names[2], (UNNAMED, "[unknown]"))


@needs("gcc", "nm")
class Vmlinux(KernelCase):
    def setUp(self):
        super().setUp()
        (self.dir / "kernel.c").write_text(VMLINUX)
        self.command("gcc", "-O1", "-g", "-nostdlib", "-static", "-fno-pie", "kernel.c", "-o", "vmlinux",
                     f"-Wl,-e,outer,-u,_etext,-Ttext={TEXT:#x},--build-id=0x{BUILD_ID.hex()}")
        symbols = {name: int(address, 16) for address, _, name in
                   map(str.split, self.command("nm", "vmlinux").stdout.splitlines())}
        slide = 0x1a00000
        self.mark = symbols["mark"] + slide
        self.layout = {"text": symbols["_text"] + slide, "size": symbols["_etext"] - symbols["_text"]}

    def test_it_is_slid_and_gives_inline_frames(self):
        for build_id in (BUILD_ID, None):
            self.recording(self.mark, **self.layout, build_id=build_id)
            self.assertEqual(self.names("--vmlinux", "vmlinux"), ["outer;inner"])

    def test_it_is_found_by_build_id_or_in_its_usual_place(self):
        self.recording(self.mark, **self.layout)
        self.assertEqual(self.names("--binary-dir", "."), ["outer;inner"])
        (self.dir / "boot").mkdir()
        (self.dir / "vmlinux").rename(self.dir / "boot/vmlinux-6.1.0-test")
        self.assertEqual(self.names("--symfs", "."), ["outer;inner"])

    def test_that_of_another_kernel_gives_no_names(self):
        self.recording(self.mark, **self.layout, build_id=bytes([7] * 20))
        self.assert_refused(("--vmlinux", "vmlinux"), "another kernel")
        self.recording(self.mark, text=self.layout["text"], size=0x8000, build_id=None)
        self.assert_refused(("--vmlinux", "vmlinux"), "another kernel")
