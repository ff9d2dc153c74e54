"""Chosen addresses of real ELF files get the names that their sources, or other tools, say they have."""

import json
import os
import random
import re
import struct
import sys

import pprof_file
from graph import LIBRARY, GraphCase
from harness import ROOT, needs
from perf_data import USER, Recording

MAPPED_AT = 1 << 32


class SymbolCase(GraphCase):
    def sections(self, path):
        """{name: (address, offset, size)}"""
        rows = re.findall(r"\] (\S+) +\S+ +(\w+) (\w+) (\w+)", self.command("readelf", "-SW", path).stdout)
        return {name: tuple(int(field, 16) for field in fields) for name, *fields in rows if name[0] == "."}

    def symbols(self, path):
        rows = re.findall(r"(\w+) \w (\S+)", self.command("nm", path).stdout)
        return {name: int(address, 16) for address, name in rows}

    def write_samples(self, path, addresses):
        """One sample at each address, as a thread of its own."""
        sections = [section for section in self.sections(path).values() if section[0]]
        recording = Recording()
        del recording.features[3]  # the host's name
        recording.mmap(MAPPED_AT, 1 << 30, str(self.dir / path))
        for index, address in enumerate(addresses):
            offset = next(address - start + at for start, at, size in sections if 0 <= address - start < size)
            recording.sample([USER, MAPPED_AT + offset], tid=1000 + index)
        recording.write(self.dir / "perf.data")

    def chains(self, path, addresses, *options):
        """The frames of each address, innermost first."""
        self.write_samples(path, addresses)
        self.perfconv("-o", "out.pb", *options)
        samples = pprof_file.read(self.dir / "out.pb").samples
        samples.sort(key=lambda sample: sample.labels["tid"])
        self.assertEqual(len(samples), len(addresses))
        return [sample.locations[0].lines for sample in samples]

    def names(self, path, addresses):
        return [chain[-1].function.name for chain in self.chains(path, addresses)]

    def code_addresses(self, path):
        start, _, size = self.sections(path)[".text"]
        return range(start, start + size)


@needs("gcc", "clang", "ld.lld", "ld.mold", "llvm-objdump")
class Symbols(SymbolCase):
    def assemble(self, text):
        self.command("gcc", "-shared", "-nostdlib", self.source("code.s", text), "-o", "code.so")
        return self.names("code.so", self.code_addresses("code.so"))

    def test_of_aliases_a_global_one_wins_and_then_the_one_with_fewest_underscores(self):
        names = ("a", "b", "__c", "_longer")
        text = ".weak b; .globl __c, _longer\n"
        text += "".join(f".type {name}, %function; .size {name}, 1; {name}:\n" for name in names)
        self.assertEqual(self.assemble(text + ".byte 0\n"), ["_longer"])

    def test_sizes_bound_symbols_and_labels_reach_to_the_next(self):
        names = self.assemble("""
            .type outer, %function; .size outer, 4; .type nested, %function; .size nested, 1
            outer: .byte 0
            nested: .byte 0
            label_inside: .byte 0, 0
            .byte 0
            unsized: .byte 0, 0
            last: .byte 0
            """)
        self.assertEqual(names, "outer nested outer outer [code.so] unsized unsized last".split())

    def test_a_label_stops_at_the_unwind_entry_of_a_function_that_has_lost_its_name(self):
        names = self.assemble(".type label, %function; label: nop; nop; .cfi_startproc; ret; .cfi_endproc\n")
        self.assertEqual(names, ["label", "label", "[code.so]"])

    def test_the_byte_before_the_signal_trampoline_belongs_to_it(self):
        self.assertEqual(self.assemble(".byte 0, 0; __restore_rt: .byte 0\n"),
                         ["[code.so]", "__restore_rt", "__restore_rt"])

    def test_a_recording_of_another_host_without_ids_is_named_with_a_warning(self):
        self.build()
        start, offset, _ = self.sections("app")[".text"]
        main = self.symbols("app")["main"]
        recording = Recording()
        recording.mmap(MAPPED_AT, 1 << 30, str(self.dir / "app"))
        recording.sample([USER, MAPPED_AT + main - start + offset])
        recording.write(self.dir / "perf.data")
        self.assertEqual([frames[1] for frames in self.folded()], ["main"])
        self.assertIn("another host", self.warnings())
        self.assertNotIn("another host", self.warnings("--binary-dir", "."))

    def test_folded_functions_take_one_name_whatever_their_order(self):
        functions = ["int first(int x) { return x * 7; }", "int _second(int x) { return x * 7; }"]
        for order in (functions, functions[::-1]):
            self.build("-shared", "-nostdlib", "-ffunction-sections", "-fvisibility=hidden", "-fuse-ld=lld",
                       "-Wl,--icf=all", compiler="clang", sources=[self.source("same.c", "\n".join(order))])
            self.assertEqual(set(self.names("app", self.code_addresses("app"))), {"first"})

    def test_folded_code_has_the_name_of_the_function_whose_inline_frames_it_has(self):
        text = "".join(f"static int {name}_part(int x) {{ return x * 7; }}\n"
                       f"int {name}(int x) {{ return {name}_part(x); }}\n" for name in ("unused", "hot"))
        self.build("-shared", "-nostdlib", "-ffunction-sections", "-fvisibility=hidden", "-fuse-ld=lld",
                   "-Wl,--icf=all", compiler="clang", sources=[self.source("same.c", text)])
        chains = {tuple(frame.function.name for frame in chain)
                  for chain in self.chains("app", self.code_addresses("app")) if len(chain) > 1}
        self.assertIn(chains, [{("unused_part", "unused")}, {("hot_part", "hot")}])

    def test_a_function_that_was_split_and_inlined_back_is_one_frame(self):
        text = "void g(int);\nvoid f(int x) {\n if (__builtin_expect(!x, 1)) return;\n" + "g(x);" * 5 + "}\n"
        text += "void h(int x) { f(x); g(0); }\n"
        self.build("-shared", "-nostdlib", "-fPIC", "-fno-semantic-interposition",
                   sources=[self.source("a.c", text)])
        addresses = self.code_addresses("app")
        self.assertIn(["f", "f"],
                      [[frame.function.name for frame in chain] for chain in self.chains("app", addresses)])
        self.assertNotIn(("f", "f"), self.folded("--group", "none"))

    def check_stubs(self, *flags, compiler="gcc"):
        """Each caller calls the function of its own name, so the disassembly shows which stub is whose."""
        callees = ("alpha", "beta", "gamma")
        text = "".join(f"int {name}(void); int calls_{name}(void) {{ return {name}() + 1; }}\n"
                       for name in callees)
        text += "void *takes_address(void) { return beta; }\n"
        with self.subTest(flags):
            self.build("-shared", "-fPIC", "-nostdlib", "-fno-builtin", "-g0", *flags, compiler=compiler,
                       sources=[self.source("calls.c", text)])
            code = self.command("llvm-objdump", "-d", "app").stdout
            targets = [int(re.findall(r"\s(?:calll|callq|bl)\s+0x(\w+)", body)[-1], 16)
                       for body in re.findall(r"<calls_\w+>:\n(.*?)\n\n", code, re.DOTALL)]
            self.assertEqual(self.names("app", [target + step for target in targets for step in (0, 5)]),
                             [f"{name}@plt" for name in callees for _ in range(2)])

    def test_plt_stubs_are_named_after_their_targets(self):
        for linker in ("bfd", "gold", "lld", "mold"):
            self.check_stubs(f"-fuse-ld={linker}")
        self.check_stubs("-Wl,-z,now")
        if os.uname().machine == "x86_64":
            self.check_stubs("-fcf-protection", "-Wl,-z,ibtplt")

    def test_plt_stubs_of_other_architectures(self):
        for target in (["--target=i386-linux-gnu"], ["--target=aarch64-linux-gnu"],
                       ["--target=aarch64-linux-gnu", "-mbranch-protection=standard", "-Wl,-z,pac-plt"]):
            self.check_stubs(*target, "-fuse-ld=lld", compiler="clang")

    def test_plt_stubs_of_riscv_follow_the_order_of_their_relocations(self):
        text = "int alpha(void), beta(void); int calls(void) { return alpha() + beta(); }"
        self.build("--target=riscv64-linux-gnu", "-mno-relax", "-fuse-ld=lld", "-shared", "-fPIC",
                   "-nostdlib", compiler="clang", sources=[self.source("calls.c", text)])
        start, _, size = self.sections("app")[".plt"]
        self.assertEqual(self.names("app", range(start + 32, start + size, 16)), ["alpha@plt", "beta@plt"])

    def test_plt_stubs_of_indirect_functions(self):
        self.build("-static")
        start, _, size = self.sections("app")[".plt"]
        self.assertIn("strlen@plt", self.names("app", range(start, start + size, 8)))

    def test_the_vdso_is_named_from_a_kernel_with_the_same_id_or_from_the_cache(self):
        def names_the_vdso():
            return any(re.fullmatch(r"__(vdso|kernel)_\w*time\w*", frames[-1]) for frames in self.folded())

        text = """
            #include <time.h>
            int main(void) { while (clock() < 100000) for (int i = 0; i < 9999; i++) time(0); }
            """
        self.let_perf_cache()
        self.build("-static", sources=[self.source("clock.c", text)])
        recording = self.record("./app", events=("-e", "cpu-clock:u"))
        (self.dir / ".debug").rename(self.dir / "held")
        self.assertTrue(names_the_vdso())

        own_id = bytes.fromhex(re.search(r"(\w+) \[vdso\]", self.command("perf", "buildid-list").stdout)[1])
        recording.write_bytes(recording.read_bytes().replace(own_id, b"\x77" * 20))
        self.assertFalse(names_the_vdso())

        entry = self.dir / ".debug/.build-id/77" / ("77" * 19)
        entry.mkdir(parents=True)
        own_vdso = next(self.dir.glob("held/*/*/vdso")).read_bytes()
        (entry / "vdso").write_bytes(own_vdso.replace(own_id, b"\x77" * 20))
        self.assertTrue(names_the_vdso())

    def test_the_vdso_of_a_32_bit_process_is_not_named_from_the_64_bit_one(self):
        recording = Recording()
        recording.features[4] = recording.string(os.uname().release)
        for start in (0xf7000000, 0x7fff00000000):
            recording.mmap(start, 0x2000, "[vdso]", pid=start >> 24)
            recording.sample([USER, *range(start, start + 0x2000, 0x80)], pid=start >> 24)
        recording.write(self.dir / "perf.data")
        narrow, wide = sorted((set(frames[1:]) for frames in self.folded()), key=len)
        self.assertEqual(narrow, {"[vdso32]"})
        self.assertGreater(len(wide), 1)


@needs("g++", "clang++", "llvm-symbolizer")
class Inlines(SymbolCase):
    def check_against_llvm(self, compiler):
        self.build("-std=c++17", "-pthread", compiler=compiler, sources=[ROOT / "scripts/bench/service.cpp"])
        addresses = random.Random(1).sample(self.code_addresses("app"), 5000)
        answers = self.command("llvm-symbolizer", "--no-demangle", "--output-style=JSON", "-e", "app",
                               input="".join(f"{address:#x}\n" for address in addresses)).stdout.splitlines()
        symbols = self.symbols("app")

        def source_function(symbol):
            return re.sub(r"([CD])[0-5]([EI])", r"\1\2", symbol.partition(".")[0])

        def comparable(frames):
            """Either tool may choose any alias. With no line, llvm-symbolizer takes the symbol's file."""
            frames = [frame for frame in frames if frame[0]]
            # What was inlined into a clone or a variant of itself takes that one's name from us.
            outermost = {source_function(name): name for name, *_ in frames[-1:]}
            return [(symbols.get(outermost.get(source_function(name), name), name),
                     line and os.path.normpath(file), line, start) for name, file, line, start in frames]

        deepest = 0
        for address, chain, answer in zip(addresses, self.chains("app", addresses), answers, strict=True):
            expected = comparable([frame[key] for key in ("FunctionName", "FileName", "Line", "StartLine")]
                                  for frame in json.loads(answer)["Symbol"])
            found = comparable((frame.function.system_name, frame.function.file, frame.line,
                                frame.function.start_line) for frame in chain)
            self.assertEqual(found, expected, hex(address))
            deepest = max(deepest, len(chain))
        self.assertGreater(deepest, 10)

    def test_gccs_chains_and_lines_equal_llvm_symbolizers(self):
        self.check_against_llvm("g++")

    def test_clangs_chains_and_lines_equal_llvm_symbolizers(self):
        self.check_against_llvm("clang++")

    def test_inlined_functions_without_linkage_names_are_qualified_by_their_scopes(self):
        text = """
            #define INLINED __attribute__((always_inline))
            volatile int sink;
            namespace shop {
            namespace { struct Cart { INLINED inline void add(); }; void Cart::add() { sink = 1; } }
            void order() {
                struct Local { __attribute__((noinline)) static void run() { sink = 2; Cart().add(); } };
                []() INLINED { sink = 3; }();
                Local::run();
            }
            }
            """
        self.build("-shared", "-fPIC", "-nostdlib", compiler="g++", sources=[self.source("shop.cpp", text)])
        chains = {tuple(frame.function.name for frame in chain)
                  for chain in self.chains("app", self.code_addresses("app"))}
        self.assertIn(("shop::order::{lambda}::operator()", "shop::order"), chains)
        self.assertIn(("shop::(anonymous namespace)::Cart::add", "shop::order::Local::run"), chains)

    def test_many_units_give_the_same_output_on_any_number_of_threads(self):
        copies = [self.source(f"copy{index}.c", f'#define library_entry f{index}\n#include "{LIBRARY}"\n')
                  for index in range(16)]
        self.build("-shared", "-fPIC", "-gz", sources=copies)
        outputs = set()
        for jobs in ("1", "4"):
            chains = self.chains("app", self.code_addresses("app"), "-j", jobs)
            outputs.add((self.dir / "out.pb").read_bytes())
        self.assertEqual(len(outputs), 1)
        hosts = {chain[-1].function.name for chain in chains if chain[0].function.name == "library_inlined"}
        self.assertEqual(hosts, {f"f{index}" for index in range(16)})


@needs("gcc")
class Damage(SymbolCase):
    def setUp(self):
        super().setUp()
        self.whole = self.build().read_bytes()
        self.layout = self.sections("app")
        self.addresses = self.code_addresses("app")[:2000:3]
        self.write_samples("app", self.addresses)

    def test_unreadable_dwarf_leaves_the_symbols_and_a_warning(self):
        for name in (".debug_info", ".debug_abbrev", ".debug_line"):
            with self.subTest(name):
                _, offset, size = self.layout[name]
                damaged = self.whole[:offset] + b"\xee" * size + self.whole[offset + size:]
                (self.dir / "app").write_bytes(damaged)
                self.assertIn("through_inlines", {frames[1] for frames in self.folded()})
                self.assertIn("cannot read all the DWARF", self.warnings())

    def test_a_file_that_is_cut_short_is_named_as_such(self):
        (self.dir / "app").write_bytes(self.whole[:-100])
        self.assertIn("cut short", self.warnings())

    def test_a_compressed_section_that_claims_a_huge_size_is_left_out(self):
        self.command("objcopy", "--compress-debug-sections=zlib", "app")
        with open(self.dir / "app", "r+b") as file:
            file.seek(self.sections("app")[".debug_info"][1] + 8)
            file.write(struct.pack("Q", 1 << 60))
        self.assertIn("through_inlines", {frames[1] for frames in self.folded()})

    def test_random_damage_never_costs_a_sample(self):
        """All the damaged copies are modules of one recording, which saves starting for each."""
        generator = random.Random(1)
        section_headers = int.from_bytes(self.whole[40:48], sys.byteorder)
        regions = [(0, 1000), (section_headers, len(self.whole) - section_headers)]
        regions += [(offset, size) for name, (_, offset, size) in self.layout.items()
                    if re.match(r"\.(debug|symtab|strtab|dyn|rela|plt|note|shstrtab)", name)]
        start, offset, _ = self.layout[".text"]
        chain = [USER, *(MAPPED_AT + address - start + offset for address in self.addresses[::6])]
        recording = Recording()
        for copy in range(300):
            damaged = bytearray(self.whole)
            first, size = regions[copy % len(regions)]
            for _ in range(generator.choice((1, 4, 30))):
                byte = generator.choice((0, 255, generator.randrange(256)))
                damaged[first + generator.randrange(size)] = byte
            (self.dir / f"copy{copy}").write_bytes(damaged)
            recording.mmap(MAPPED_AT, 1 << 30, f"{self.dir}/copy{copy}")
            recording.sample(chain, period=1)
        recording.write(self.dir / "perf.data")
        self.assertEqual(sum(self.folded().values()), 300)
