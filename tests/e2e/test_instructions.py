"""--disassemble: the instructions are objdump's, and their costs perf annotate's or known by construction."""

import lzma
import random
import re
import shutil
import time

from harness import FIXTURES, Case, needs
from listings import gist, instructions, parse_annotate, parse_listings, parse_objdump
from perf_data import KERNEL, MODE_KERNEL, USER, Event, Recording
from test_jit_names import CODE, PID, SECOND, Dump

ARM64 = FIXTURES / "arm64"
TEXT = 0xffffffff81000000
SKID = "A sample usually lands just after the slow instruction."

# Labels that begin with "at_" are taken out of the symbol table, once the test has their addresses.
MARKED = r"""#define AT(name, code) __asm__ volatile("at_" #name ": " code)
static inline __attribute__((always_inline)) void mix(void)
{
    AT(mix, "imul %ecx, %edx");
}
void _text(void) {}
void leaf(void) { AT(leaf, "inc %eax"); }
void other(void) { AT(other, "dec %eax"); }
void work(void)
{
    AT(loop, "div %ecx");
    AT(call, "call leaf");
    AT(pointer, "call *%rax");
    AT(again, "call work");
    AT(leave, "jz at_far");
    AT(back, "jnz at_loop");
    AT(cold, ".rept 40; cld; .endr");
    AT(far, "std; .rept 40; cld; .endr");
    mix();
}
"""

SPINNER = """static inline unsigned mix(unsigned x) { return x * 31 + (x >> 3); }
unsigned table[4096];
__attribute__((noinline)) unsigned work(unsigned d)
{
    unsigned s = 0;
    for (unsigned i = 0; i < 40000000; i++)
        s += table[mix(i) % 4096] + s / d;
    return s;
}
int main(int count, char **) { return work(count + 6) == 12345; }
"""


class InstructionCase(Case):
    def listings(self, pattern, *options):
        return parse_listings(self.perfconv("--disassemble", pattern, *options).stdout)

    def refusal(self, pattern, *options):
        return self.perfconv("--disassemble", pattern, *options, status=1).stderr

    def assert_is_carried(self, pattern, *options):
        """An archive with the code lists it where there is no file."""
        self.perfconv("--embed-code", "-o", "code.pb.gz", *options)
        self.perfconv("code.pb.gz", "-o", "bare.pb.gz")
        elsewhere = "--symfs", FIXTURES / "s390x"
        self.assertIn("is needed", self.refusal(pattern, "bare.pb.gz", *elsewhere))
        self.assertEqual(self.listings(pattern, "code.pb.gz", *elsewhere), self.listings(pattern, *options))

    def build(self, *options, source=MARKED):
        """Sets self.at, the address of each label."""
        self.source("app.c", source)
        self.command("gcc", "-O1", "-g", "-fno-inline", "-fcf-protection=none", "-nostdlib", "-static",
                     "-no-pie", "-Wl,-e,work,--build-id", "app.c", "-o", "app", *options)
        self.at = {name.removeprefix("at_"): int(address, 16) for address, _, name in
                   map(str.split, self.command("nm", "app").stdout.splitlines())}
        self.command("strip", "-w", "-K", "!at_*", "-K", "*", "--keep-section=.debug*", "app")
        found = re.search(r"Build ID: (\w+)", self.command("readelf", "-n", "app").stdout)
        self.build_id = bytes.fromhex(found[1]) if found else b""

    def recording(self, heavy=650):
        """Of the marked program. A caller's frame is its return address, which is the next label."""
        recording = Recording(Event("cycles", 0, 0))
        recording.comm("app")
        recording.mmap(0x400000, 0x2000, str(self.dir / "app"), build_id=self.build_id)
        for stack, weight in [("loop", 100), ("leaf pointer", 200), ("leaf again", 40), ("other again", 10),
                              ("mix leave leave", heavy)]:
            recording.sample([USER, *map(self.at.get, stack.split())], period=weight,
                             tid=101 if "mix" in stack else 100)
        return recording.write(self.dir / "perf.data")

    def costs(self, rows):
        """{label: (total, self)}"""
        labels = {address: name for name, address in self.at.items() if name != "work"}
        return {labels[row.address]: (row.total, row.self) for row in instructions(rows) if row.total}


COSTS = {"loop": (100, 100), "call": (200, 0), "pointer": (50, 0), "again": (650, 0), "mix": (650, 650)}


@needs("gcc", "nm", "strip", "readelf")
class Constructed(InstructionCase):
    def setUp(self):
        super().setUp()
        self.build()
        self.recording()

    def test_a_call_has_the_cost_below_it_once_and_names_its_target(self):
        rows = self.listings("^work$")["work in app"]
        self.assertEqual(self.costs(rows), COSTS)
        by_address = {row.address: row for row in instructions(rows)}
        remarks = {"call": "leaf", "pointer": "ran leaf 4.00%, other 1.00%", "again": "work",
                   "leave": "on to line 18", "back": "back to line 11", "loop": ""}
        self.assertEqual({name: by_address[self.at[name]].remark for name in remarks}, remarks)
        self.assertEqual([row.address for row in instructions(rows) if row.is_target],
                         [self.at["loop"], self.at["far"]])
        self.assertEqual(rows[-1], SKID)

    def test_source_and_inlined_calls_come_between_and_cold_code_is_folded(self):
        rows = self.listings("^work$")["work in app"]
        at_mix = next(index for index, row in enumerate(rows) if row[2] == self.at["mix"])
        self.assertEqual(rows[at_mix - 2:at_mix],
                         ["app.c:19  mix();", 'inlined mix app.c:4  AT(mix, "imul %ecx, %edx");'])
        # Six are kept around what has a cost, and the one that a jump among those leads to.
        self.assertEqual([row for row in rows if row[:3] == "..."],
                         ["... 36 instructions", "... 34 instructions"])

    def test_an_inlined_function_is_listed_within_its_host(self):
        text = self.perfconv("--disassemble", "^mix$").stdout
        start = self.at["work"]
        self.assertIn(f"mix, inlined into work in app at {start:x}: 65.00% total, 65.00% self", text)
        self.assertRegex(text, r"10.00% +100 +\.\.\. 81 instructions")

    def test_filters_and_top_apply(self):
        self.assertEqual(self.costs(self.listings("^work$", "--tid", "101")["work in app"]),
                         {"again": (650, 0), "mix": (650, 650)})
        without_leaf = self.costs(self.listings("^work$", "--hide", "^leaf$")["work in app"])
        self.assertEqual(without_leaf["call"], (200, 200))
        self.assertEqual(list(self.listings(".")), ["work in app", "leaf in app", "other in app"])
        self.assertEqual(self.listings(".", "--top", "1")["work in app"][-1], "2 more; --top 3 shows all.")

    def test_stripped_code_is_delimited_by_its_unwind_tables(self):
        self.command("strip", "app")
        text = self.perfconv("--disassemble", "app", "--top", "1").stdout
        self.assertIn(f"[app] in app at {self.at['work']:x}: 100.00% total", text)
        self.assertEqual(self.costs(parse_listings(text)["[app] in app"]), COSTS)
        self.command("strip", "-R", ".eh_frame", "-R", ".eh_frame_hdr", "app")
        self.assertIn("no symbol or unwind table", self.refusal("app"))

    def test_an_archive_needs_the_build_that_ran(self):
        for options in (), ("-Wl,--build-id=none",):
            self.build(*options)
            self.recording()
            self.perfconv("-o", "a.pb.gz")
            expected = self.listings(".")
            (self.dir / "kept").mkdir(exist_ok=True)
            shutil.move(self.dir / "app", self.dir / "kept/app")
            self.assertRegex(self.refusal("work", "a.pb.gz"), "app is needed.* --binary-dir")
            self.assertEqual(self.listings(".", "a.pb.gz", "--binary-dir", "kept"), expected)
            self.build(*options, source=MARKED.replace("div %ecx", "div %ecx; .skip 9, 0x90"))
            (self.dir / "other").mkdir(exist_ok=True)
            shutil.copy(self.dir / "app", self.dir / "other")
            self.assertIn("the build that ran", self.refusal("work", "a.pb.gz", "--binary-dir", "other"))

    def test_what_cannot_be_listed_is_said(self):
        self.assertIn("--disassemble nothing: it matches no function", self.refusal("nothing"))
        self.assertIn("no addresses", self.refusal("work", self.source("in.folded", "main;work 1\n")))
        text = f"app 1 1.0: 1 cycles:\n\t{self.at['loop']:x} work+0x0 ({self.dir}/app)\n\n"
        self.assertIn("no addresses", self.refusal("work", self.source("in.txt", text), "--binary-dir", "."))
        for more in ("--base", "perf.data"), ("--source", "work"), ("--callers",):
            self.perfconv("--disassemble", "work", *more, status=2)


class Traces(InstructionCase):
    def test_each_instruction_has_its_count_but_a_count_of_calls_is_at_none(self):
        trace, symfs = FIXTURES / "intel-pt/ledger/cyc.data", ("--symfs", FIXTURES / "intel-pt/symfs")
        self.perfconv(trace, *symfs, "-o", "a.pb.gz")
        for given in trace, "a.pb.gz":
            rows = instructions(self.listings("^main$", given, *symfs)["main in ledger"])
            # As the loops in ledger.c have it.
            self.assertEqual({row.remark: row.self for row in rows if row.text.startswith("call")},
                             {"fill": 3, "checksum": 9, "sort": 3, "settle": 9, "audit": 3, "report": 3})
            self.assertIn("but not the instruction", self.refusal("^checksum$", given, *symfs, "-e", "calls"))


@needs("gcc", "nm", "strip", "readelf")
class Kernel(InstructionCase):
    def test_it_is_listed_from_its_image_at_the_addresses_there(self):
        self.build(f"-Wl,-Ttext={TEXT:#x}", "-fno-pie")
        slide, recording = 0x1a00000, Recording(Event("cycles", 0, 0))
        recording.build_id("[kernel.kallsyms]", self.build_id, MODE_KERNEL)
        recording.kernel_mmap(self.at["_text"] + slide, 0x1000)
        recording.sample([KERNEL, self.at["leaf"] + slide, self.at["pointer"] + slide], period=7)
        recording.write(self.dir / "perf.data")
        self.perfconv("--vmlinux", "app", "-o", "a.pb.gz")
        for given in "perf.data", "a.pb.gz":
            rows = self.listings("work", given, "--vmlinux", "app")["work in [kernel.kallsyms]"]
            costly = [(row.address, row.remark, row.total) for row in instructions(rows) if row.total]
            self.assertEqual(costly, [(self.at["call"], "leaf", 7)])
        self.assertIn("pass its image with --vmlinux", self.refusal("work", "a.pb.gz"))
        self.assert_is_carried("work", "--vmlinux", "app")
        self.build(f"-Wl,-Ttext={TEXT:#x}", "-fno-pie", "-O2")
        self.assertIn("app is not the kernel that ran", self.refusal("work", "a.pb.gz", "--vmlinux", "app"))


class Generated(InstructionCase):
    def test_a_jitdump_gives_the_code_of_the_moment(self):
        dump = Dump()
        # inc %eax; call helper; jnz to the start; an AVX-512 instruction that Capstone 4 lacks; ret
        later = bytes.fromhex("ffc0 e8f9000000 75f7 62f27d4850c1 c3")
        loads = [(1, CODE + 0x100, b"helper", b"\xc3"), (2, CODE, b"earlier", b"\xfc" * 16),
                 (SECOND, CODE, b"later", later)]
        for when, address, name, code in loads:
            dump.lines(address, (0, 7, b"work.js"))
            fields = dump.pack("II4Q", PID, PID, address, address, len(code), when)
            dump.record(0, when, fields + name + b"\0" + code)
        (self.dir / f"jit-{PID}.dump").write_bytes(dump.data)
        recording = Recording(Event("cycles", 0, 0, flags=("sample_id_all", "use_clockid"),
                                    clock_id=time.CLOCK_MONOTONIC))
        recording.mmap(CODE, 0x1000, "//anon", pid=PID, time=0)
        recording.mmap(0x1000, 0x1000, str(self.dir / f"jit-{PID}.dump"), pid=PID, time=0)
        recording.sample([USER, CODE + 0x100, CODE + 7], pid=PID, period=5, time=2 * SECOND)
        recording.write(self.dir / "perf.data")
        rows = self.listings("later")["later in [jit]"]
        self.assertEqual(rows[0], "work.js:7")
        self.assertEqual([(row.address - CODE, row.total, gist(row.text)[0], row.remark)
                          for row in instructions(rows) if row.address != CODE + 9],
                         [(0, 0, "inc", ""), (2, 5, "ca", "helper"), (7, 0, "jne", "back to line 7"),
                          (15, 0, "ret", "")])
        self.assertRegex(instructions(rows)[3].text, r"^\.byte 0x62, 0xf2, 0x7d, 0x48, 0x50, 0xc1$|^vpdpbusd")
        self.assert_is_carried("later")

    def test_a_perf_map_has_no_code(self):
        self.source(f"perf-{PID}.map", f"{CODE:x} 100 hot\n")
        recording = Recording()
        recording.mmap(CODE, 0x1000, "//anon", pid=PID)
        recording.sample([USER, CODE], pid=PID)
        recording.write(self.dir / "perf.data")
        self.assertIn("have the runtime write a jitdump", self.refusal("hot", "--binary-dir", "."))


@needs("perf")
class Peers(InstructionCase):
    def assert_like_peers(self, recording, program, objdump, *options):
        """perf annotate reads perf.data."""
        listings = self.listings(".", recording, "--weight", "samples", *options)
        ours = [row for title, rows in listings.items() if title.endswith(f" in {program.name}")
                for row in instructions(rows)]
        theirs = parse_objdump(self.command(objdump, "-d", "--no-show-raw-insn", program).stdout)
        self.assertGreater(len(ours), 15)
        self.assertEqual({row.address: gist(row.text) for row in ours},
                         {row.address: gist(theirs[row.address]) for row in ours})
        annotated = parse_annotate(self.command("perf", "annotate", "--stdio", "-n", "--dsos", program.name,
                                                f"--objdump={objdump}", *options).stdout)
        self.assertTrue(annotated)
        self.assertEqual({row.address: row.self for row in ours if row.self}, annotated)

    @needs("g++", "objdump")
    def test_a_fresh_recording(self):
        self.source("spin.cpp", SPINNER)
        self.command("g++", "-O2", "-g", "-fno-omit-frame-pointer", "spin.cpp", "-o", "spin")
        self.assert_like_peers(self.record("-g", "./spin"), self.dir / "spin", "objdump")

    @needs("aarch64-linux-gnu-objdump")
    def test_recordings_of_arm64(self):
        for name, program in ("fp", "alpha"), ("pac-fp", "alpha-pac"):
            # Debian 12's perf cannot read them, so it gets the samples as the perf that recorded them told.
            again = Recording(Event("cycles", 0, 0), arch="aarch64")
            again.comm(program)
            again.mmap(0x400000, 0x1000, f"/opt/demo/{program}")
            script = lzma.decompress((ARM64 / f"{name}.script.txt.xz").read_bytes()).decode()
            for offset in re.findall(r"cycles.*\n\s+([0-9a-f]+) .*\(/opt/demo/", script):
                again.sample([USER, 0x400000 | int(offset, 16)])
            again.write(self.dir / "perf.data")
            self.assert_like_peers(ARM64 / f"{name}.data", ARM64 / "symfs/opt/demo" / program,
                                   "aarch64-linux-gnu-objdump", "--symfs", ARM64 / "symfs")


@needs("as", "ld")
class Spelling(InstructionCase):
    """Of the instructions that Capstone 4 lacks or gets wrong."""

    def assert_spelled_as_given(self, tools, arch, given):
        lines = "\n".join(given)
        self.source("f.s", f".globl f\n.type f, %function\nf:\n{lines}\n.size f, . - f\n")
        self.command(f"{tools}as", *["-march=armv8.5-a"] * bool(tools), "f.s", "-o", "f.o")
        self.command(f"{tools}ld", "-e", "f", "-Ttext=0x401000", "-z", "max-page-size=4096", "f.o", "-o", "f")
        recording = Recording(Event("cycles", 0, 0), arch=arch)
        recording.mmap(0x400000, 0x2000, str(self.dir / "f"))
        recording.sample([USER, 0x401000])
        rows = self.listings("f", recording.write(self.dir / "perf.data"))["f in f"]
        self.assertEqual([row.text for row in instructions(rows)], given)

    def test_x86(self):
        self.assert_spelled_as_given("", "x86_64", [
            "vpxorq -0x40(%rdi, %rdx), %ymm17, %ymm17", "vpgatherdd %xmm3, (%rdi, %xmm2, 4), %xmm1",
            "movq %rsi, %xmm0", "movd %esi, %xmm0"])

    def test_x86_masks(self):
        self.assert_spelled_as_given("", "x86_64", [
            "kmovd %k1, %eax", "kmovq %r9, %k2", "kmovw %k7, %r10d", "kmovb %k3, 8(%rsp)",
            "kmovq 0x100(%rip), %k1", "kortestd %k0, %k1", "kunpckdq %k1, %k2, %k3",
            "vpcmpeqd (%rsi, %r9, 4), %ymm17, %k1", "vpcmpltub -0x80(%r13), %zmm1, %k1 {%k2}",
            "vpcmpnleq 0x21(, %r12, 8), %xmm31, %k0", "vptestnmb %ymm25, %ymm9, %k4",
            "vptestmq (%r12), %zmm2, %k1", "vpternlogd $0xde, 0x60(%rdi), %ymm18, %ymm28"])

    @needs("aarch64-linux-gnu-as")
    def test_arm64(self):
        self.assert_spelled_as_given("aarch64-linux-gnu-", "aarch64", [
            "bti c", "paciasp", "ldaddal w0, w1, [x2]", "stsetl x3, [sp]", "swpab w4, wzr, [x5]",
            "casl x6, x7, [x8]", "casah w9, w10, [x11]", "ldumin x12, x13, [x14]", "mov w0, #0xffffffff",
            "mov x1, #0xffffffff0000ffff", "mov x2, #0x1200000000", "retaa"])


@needs("gcc", "nm", "strip", "readelf")
class Carried(InstructionCase):
    def setUp(self):
        super().setUp()
        self.build()
        self.recording()

    def test_an_archive_has_code_only_on_request_and_is_then_listed_without_the_program(self):
        expected = self.listings(".")
        self.perfconv("-o", "bare.pb", "-o", "bare.html")
        self.perfconv("--embed-code", "-o", "code.pb")
        (self.dir / "app").unlink()
        self.perfconv("code.pb", "-o", "again.pb", "-o", "again.html")
        self.perfconv("code.pb", "--embed-code", "--hide", "nothing", "-o", "kept.pb", "-o", "kept.html")
        files = [*self.dir.glob("*.pb"), *self.dir.glob("*.html")]
        self.assertEqual({file.name for file in files if b"%ecx" in file.read_bytes()},
                         {"code.pb", "kept.pb", "kept.html"})
        for archive in "code.pb", "kept.pb":
            self.assertEqual(self.listings(".", archive), expected)
        merged = self.costs(self.listings("^work$", "bare.pb", "code.pb", "kept.pb")["work in app"])
        self.assertEqual(merged, {name: (3 * total, 3 * own) for name, (total, own) in COSTS.items()})
        self.assertIn("code_left_out", self.codes("bare.pb", "--embed-code", "-o", "none.pb"))

    def test_cold_code_stays_behind_and_is_then_read_from_the_program(self):
        self.recording(heavy=100_000)
        self.perfconv("--embed-code", "-o", "code.pb")
        expected = self.listings(".")
        (self.dir / "kept").mkdir()
        shutil.move(self.dir / "app", self.dir / "kept")
        listings = self.listings(".", "code.pb")
        self.assertEqual(listings["leaf in app"], expected["leaf in app"])
        self.assertIn("the archive lacks this code", listings["other in app"][0])
        self.assertEqual(self.listings(".", "code.pb", "--binary-dir", "kept"), expected)

    def test_code_without_a_build_id_is_not_shown_for_the_samples_of_another_build(self):
        for name, slow in ("div.pb", "div %ecx"), ("mul.pb", "mul %ecx"):
            self.build("-Wl,--build-id=none", source=MARKED.replace("div %ecx", slow))
            self.recording()
            self.perfconv("--embed-code", "-o", name)
        (self.dir / "app").unlink()
        self.assertIn("divl %ecx", self.perfconv("--disassemble", "work", "div.pb", "div.pb").stdout)
        self.assertIn("may be of several builds", self.refusal("work", "div.pb", "mul.pb"))

    def test_damaged_code_is_refused_or_listed(self):
        self.perfconv("--embed-code", "-o", "code.pb")
        whole, chance, refusals = (self.dir / "code.pb").read_bytes(), random.Random(1), 0
        start = whole.index(b"div")
        for _ in range(40):
            data = bytearray(whole)
            data[start + chance.randrange(600)] = chance.choice(b"0 19f")
            (self.dir / "damaged.pb").write_bytes(data)
            result = self.perfconv("damaged.pb", "--disassemble", ".", status=None)
            self.assertIn(result.returncode, (0, 1), result.stderr)
            refusals += "in the archive is damaged" in result.stderr
        self.assertGreater(refusals, 5)
