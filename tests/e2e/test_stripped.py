"""What can be said of stripped programs, at once and from an archive later."""

import random
import re
import shutil
import struct

from graph import TRUTH
from harness import FIXTURES, needs
from production import DWARF, FP, SOURCES, ProductionCase
from test_symbols import SymbolCase


@needs("gcc", "objcopy")
class Unnamed(SymbolCase):
    def test_functions_and_addresses_are_told_apart_by_their_elf_addresses(self):
        self.build("-no-pie")
        leaf = self.symbols("app")["leaf"]
        self.command("strip", "app")
        for option, expected in (("module", ["[app]"] * 2), ("function", [f"[app+{leaf:#x}]"] * 2),
                                 ("address", [f"[app+{leaf:#x}]", f"[app+{leaf + 5:#x}]"])):
            chains = self.chains("app", [leaf, leaf + 5], "--unnamed", option)
            self.assertEqual([chain[0].function.name for chain in chains], expected)
            self.assertEqual(self.summary("--unnamed", option)["symbolized_percent"], 0)
            self.assertEqual("unnamed_leads" in self.codes("--unnamed", option), option == "module")

    def test_a_sizeless_export_ends_with_its_unwind_entry(self):
        text = """
            .globl exported; .type exported, %function
            exported: .cfi_startproc; nop; ret; .cfi_endproc
            hidden: .cfi_startproc; nop; ret; .cfi_endproc
        """
        self.command("gcc", "-shared", "-nostdlib", "-s", self.source("code.s", text), "-o", "code.so")
        self.assertEqual(self.names("code.so", self.code_addresses("code.so")),
                         ["exported"] * 2 + ["[code.so]"] * 2)


@needs("gcc", "objcopy")
class NamesLater(SymbolCase):
    def archive_without(self, *files):
        (self.dir / "kept").mkdir()
        for name in files:
            shutil.move(self.dir / name, self.dir / "kept")
        self.perfconv("-o", "old.pb.gz")

    def test_an_archive_gains_the_names_and_inline_frames_that_the_recording_would(self):
        self.build()
        self.split_off_debug_file()
        self.record_graph()
        self.archive_without("app.debug")
        self.assertIn("stripped", self.codes("old.pb.gz"))
        options = ("--binary-dir", "kept", "--lines", "--no-leaf-caller")
        self.assertEqual(self.stacks("--binary-dir", "kept", source="old.pb.gz"), TRUTH)
        self.perfconv("--no-leaf-caller", "-o", "old.pb.gz")
        self.assertEqual(self.folded("old.pb.gz", *options), self.folded("perf.data", *options))
        self.assertIn(" main.c:", str(self.folded("old.pb.gz", *options)))
        self.assertEqual(self.summary("old.pb.gz", *options)["modules"], self.summary(*options)["modules"])

    def test_it_goes_by_build_id_and_never_loses_a_name(self):
        self.build()
        self.record_graph()
        self.perfconv("-o", "named.pb.gz")
        self.archive_without("app")
        self.build("-Dleaf=impostor", "-O1")
        self.assertNotIn("impostor", str(self.folded("old.pb.gz", "--symfs", "/")))
        self.assertIn("leaf", str(self.folded("old.pb.gz", "--binary-dir", ".")))
        self.command("strip", "kept/app")
        self.assertEqual(self.folded("named.pb.gz", "--binary-dir", "."), self.folded("named.pb.gz"))
        self.assertIn("[app+0x", str(self.folded("old.pb.gz", "--binary-dir", ".", "--unnamed", "function")))

    def test_without_an_id_only_a_file_that_was_passed_is_taken_and_that_is_said(self):
        self.build("-Wl,--build-id=none")
        self.record_graph()
        self.archive_without("app")
        shutil.copy(self.dir / "kept/app", self.dir)
        self.assertNotIn("leaf", str(self.folded("old.pb.gz", "--debuginfod")))
        self.assertIn("leaf", str(self.folded("old.pb.gz", "--binary-dir", "kept")))
        self.assertIn("file_unproven", self.codes("old.pb.gz", "--binary-dir", "kept"))

    def test_the_kernel_is_named_later_too(self):
        recording, kallsyms = FIXTURES / "arm64/fp.data", ("--kallsyms", FIXTURES / "arm64/kallsyms")
        self.perfconv(recording, "-o", "old.pb.gz")
        self.assertNotEqual(self.folded("old.pb.gz"), self.folded(recording, *kallsyms))
        self.assertEqual(self.folded("old.pb.gz", *kallsyms), self.folded(recording, *kallsyms))


@needs("go", "llvm-symbolizer")
class Go(SymbolCase, ProductionCase):
    def build_go(self, output, *flags):
        self.command("go", "build", *flags, "-o", output, SOURCES / "inlines.go")

    def test_its_own_table_gives_what_llvm_symbolizer_finds_in_the_dwarf(self):
        for mode in ("-buildmode=exe", "-buildmode=pie"):
            self.build_go("whole", mode, "-ldflags=-compressdwarf=false")
            self.build_go("app", mode, "-ldflags=-s -w")
            self.assertEqual(self.code_addresses("whole"), self.code_addresses("app"))
            addresses = random.Random(1).sample(self.code_addresses("app"), 1500)
            answers = self.command("llvm-symbolizer", "-e", "whole",
                                   *map(hex, addresses)).stdout.split("\n\n")
            compared = []
            for chain, answer in zip(self.chains("app", addresses), answers):
                expected = re.findall(r"(.*)\n(.*):(\d+):\d+", answer)
                # DWARF leaves out what was inlined into a wrapper.
                if all(int(line) for *_, line in expected) and chain[-1].function.file != "<autogenerated>":
                    compared.append(len(expected))
                    self.assertEqual([(frame.function.file, frame.line) for frame in chain],
                                     [(file.removeprefix("./"), int(line)) for _, file, line in expected],
                                     answer)
                    self.assertEqual([frame.function.name.partition("[")[0] for frame in chain],
                                     [name.removesuffix(".abi0").partition("[")[0] for name, *_ in expected])
            self.assertGreater(len(compared), 1200)
            self.assertGreater(max(compared), 2)

    def test_a_stripped_program_has_whole_stacks_and_is_not_told_about_compiler_flags(self):
        self.build_go("app", "-ldflags=-s -w")
        for call_graph in (FP, DWARF):
            self.record(*call_graph, "./app")
            # Newer compilers give churn no frame, and a chain then cannot prove its caller.
            stacks = self.stacks_below("runtime.main", "--names", "short")
            self.assertTrue({("runtime.main", *caller, "main.churn", "main.twice_[i]")
                             for caller in [["main.main"], *[[]] * (call_graph == FP)]} & set(stacks), stacks)
            # The runtime reads the clock, so a sample may fall in the vdso, which is rightly called stripped.
            self.assertNotRegex(self.perfconv("-v").stderr, r"\bapp\b.*stripped|\bapp \(.*-fno-omit")

    def test_inlined_calls_are_found_wherever_a_release_puts_their_address(self):
        """Go 1.27 put three more words before it, under the same magic number."""
        self.build_go("app", "-ldflags=-w")
        symbols = {name: int(address, 16) for address, name in re.findall(
            r"(?m)^(\w+) . (runtime.firstmoduledata|go.func.\*)$", self.command("nm", "app").stdout)}
        data = struct.pack("Q", symbols.get("go.func.*") or symbols["go:func.*"])
        addresses = random.Random(1).sample(self.code_addresses("app"), 300)

        def names():
            return [[frame.function.name for frame in chain] for chain in self.chains("app", addresses)]

        expected, whole = names(), (self.dir / "app").read_bytes()
        self.assertGreater(max(map(len, expected)), 1)
        module = symbols["runtime.firstmoduledata"]
        at = whole.index(data, next(module - address + offset for address, offset, size in
                                    self.sections("app").values() if address <= module < address + size))
        (self.dir / "app").write_bytes(whole[:at] + bytes(24) + data + whole[at + 32:])
        self.assertEqual(names(), expected)
        (self.dir / "app").write_bytes(whole[:at] + bytes(8) + whole[at + 8:])
        self.assertEqual(names(), [chain[-1:] for chain in expected])
        self.assertIn("its Go tables have an unknown layout", self.perfconv().stderr)

    def test_a_damaged_table_costs_no_sample(self):
        self.build_go("app", "-ldflags=-s -w")
        _, start, size = self.sections("app")[".gopclntab"]
        generator, whole = random.Random(1), (self.dir / "app").read_bytes()
        self.write_samples("app", generator.sample(self.code_addresses("app"), 300))
        for reach in (72, 72, 72, 72, *[size] * 12):
            damaged = bytearray(whole)
            for _ in range(reach // 60):
                damaged[start + generator.randrange(4, reach)] = generator.choice((0, 1, 0x7f, 0x80, 0xff))
            (self.dir / "app").write_bytes(damaged)
            self.assertEqual(sum(self.folded("--weight", "samples").values()), 300)
