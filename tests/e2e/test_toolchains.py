"""However one program is compiled and linked, its stacks are the same."""

import re
import shutil
import struct

from graph import LIBRARY, MAIN, GraphCase
from harness import needs

DISCARDING = ("-ffunction-sections", "-Wl,--gc-sections")


@needs("gcc", "clang", "ld.gold", "ld.lld", "ld.mold")
class Linkers(GraphCase):
    def check_each_linker(self, *flags):
        for linker in ("bfd", "gold", "lld", "mold"):
            with self.subTest(linker):
                self.build(f"-fuse-ld={linker}", *flags)
                self.record_graph()
                self.assert_true_stacks()

    def test_position_independent_programs_with_discarded_code(self):
        self.check_each_linker("-pie", *DISCARDING)

    def test_programs_at_fixed_addresses(self):
        self.check_each_linker("-no-pie", "-fno-pie")

    def test_static_programs(self):
        self.check_each_linker("-static")

    def test_shared_libraries(self):
        self.build("-shared", "-fPIC", "-fuse-ld=lld", sources=[LIBRARY], output="libgraph.so")
        self.build("-L.", "-lgraph", f"-Wl,-rpath,{self.dir}", sources=[MAIN])
        self.record_graph()
        self.assert_true_stacks()

    def test_libraries_loaded_later(self):
        self.build("-shared", "-fPIC", "-fuse-ld=mold", sources=[LIBRARY], output="plugin.so")
        self.build('-DLOADED_LIBRARY="./plugin.so"', sources=[MAIN])
        self.record_graph()
        self.assert_true_stacks()

    def test_layout_comes_from_the_image_or_is_inferred_from_the_debug_file(self):
        for linker in ("bfd", "gold", "lld", "mold"):
            with self.subTest(linker):
                self.build(f"-fuse-ld={linker}")
                self.split_off_debug_file(debug_file="symbols/any-name")
                self.record_graph()
                self.assert_true_stacks("--binary-dir", "symbols")
                (self.dir / "app").unlink()
                self.assert_true_stacks("--binary-dir", "symbols")
                self.assertIn("only the debug file", self.warnings("--binary-dir", "symbols"))


@needs("gcc", "clang", "ld.lld", "dwz")
class DebugFormats(GraphCase):
    def check(self, *flags, call_graph="fp", **options):
        with self.subTest(flags=flags, call_graph=call_graph, **options):
            self.build(*flags, **options)
            self.record_graph(call_graph=call_graph)
            self.assert_true_stacks()
            self.assertNotIn("DWARF", self.warnings())

    def test_gcc(self):
        for flags in (["-O0"], ["-gdwarf-2"], ["-gdwarf-4", *DISCARDING], ["-gdwarf64"], ["-g1"], ["-flto"]):
            self.check(*flags)

    def test_clang(self):
        for flags in (["-gdwarf-4"], ["-gdwarf-5", *DISCARDING], ["-gmlt"], ["-flto=thin", "-fuse-ld=lld"]):
            self.check(*flags, compiler="clang")

    def test_objects_of_both_compilers(self):
        self.build("-c", compiler="clang", sources=[LIBRARY], output="library.o")
        self.check(sources=[MAIN, "library.o"])

    def test_a_wrong_index_of_units_costs_nothing(self):
        self.build()
        self.record_graph()
        self.command("objcopy", "--dump-section", ".debug_aranges=index", "app")
        index, emptied = (self.dir / "index").read_bytes(), b""
        while len(emptied) < len(index):
            at = len(emptied)
            emptied += index[at:at + 16].ljust(4 + struct.unpack_from("I", index, at)[0], b"\0")
        for wrong in (emptied, index[:-20], b"\xff" * len(index)):
            (self.dir / "index").write_bytes(wrong)
            self.command("objcopy", "--update-section", ".debug_aranges=index", "app")
            self.assert_true_stacks()

    def test_unwound_stacks(self):
        for flags in (["-static"], ["-fuse-ld=lld"], ["-fno-asynchronous-unwind-tables", "-gz"]):
            self.check("-fomit-frame-pointer", *flags, call_graph="dwarf")

    def test_clones_take_the_name_of_their_source(self):
        self.build()
        self.record_graph()
        raw = {name for frames in self.folded("perf.data", "--names", "raw") for name in frames}
        self.assertIn("has_cold_part.cold", raw)
        self.assertTrue(any(name.startswith("cloned.constprop.") for name in raw))
        self.assert_true_stacks()

    def test_no_inline_shows_only_real_functions(self):
        self.build()
        self.record_graph()
        self.assert_true_stacks_without_inlines("--no-inline")

    def test_compressed_sections(self):
        self.build()
        self.record_graph()
        shutil.copy(self.dir / "app", self.dir / "plain")
        for method in ("zlib", "zlib-gnu", "zstd"):
            with self.subTest(method):
                self.command("objcopy", f"--compress-debug-sections={method}", "plain", "app")
                self.assertLess((self.dir / "app").stat().st_size, (self.dir / "plain").stat().st_size)
                self.assert_true_stacks()

    def test_split_dwarf(self):
        for compiler in ("gcc", "clang"):
            for version in ("-gdwarf-4", "-gdwarf-5"):
                self.check("-gsplit-dwarf", version, compiler=compiler)

    def test_missing_split_files_cost_inline_frames_and_are_named(self):
        self.build("-gsplit-dwarf")
        self.record_graph()
        for path in list(self.dir.glob("*.dwo")):
            path.unlink()
            self.command("mkfifo", path)
        self.assert_true_stacks_without_inlines()
        self.assertRegex(self.warnings(), r"split DWARF file \S*main.dwo is missing")
        for path in list(self.dir.glob("*.dwo")):
            path.unlink()
        self.build("-gsplit-dwarf")
        self.record_graph()
        self.assert_true_stacks()

    @needs("llvm-dwp")
    def test_a_dwp_is_read_or_the_libdw_that_would_read_it_is_named(self):
        self.build("-gsplit-dwarf", "-gdwarf-4")
        self.command("llvm-dwp", *self.dir.glob("*.dwo"), "-o", "app.dwp")
        (self.dir / "held").mkdir()
        for path in list(self.dir.glob("*.dwo")):
            shutil.move(path, self.dir / "held")
        self.record_graph()
        version = self.command("gcc", "-E", "-dM", "-include", "elfutils/version.h", "-xc",
                               "/dev/null").stdout
        if int(re.search(r"_ELFUTILS_VERSION (\d+)", version)[1]) < 191:
            self.assertRegex(self.warnings(), r"app\.dwp needs libdw 0\.191")
            shutil.copytree(self.dir / "held", self.dir, dirs_exist_ok=True)
        self.assert_true_stacks()
        self.assertNotIn("inline frames", self.warnings())

    def share_with_dwz(self, *flags, options=()):
        self.build(*flags)
        shutil.copy(self.dir / "app", self.dir / "twin")
        self.command("dwz", *options, "-m", "shared.debug", "app", "twin")

    def test_dwz_supplements_are_found_by_path_or_by_build_id(self):
        self.share_with_dwz()
        self.record_graph()
        self.assert_true_stacks()
        (self.dir / "symbols").mkdir()
        (self.dir / "shared.debug").rename(self.dir / "symbols/renamed")
        self.assert_true_stacks("--binary-dir", "symbols")

    def test_a_dwz_supplement_of_another_build_is_refused(self):
        self.share_with_dwz("-Dtouch=impostor")
        (self.dir / "shared.debug").rename(self.dir / "other.debug")
        self.share_with_dwz()
        (self.dir / "other.debug").rename(self.dir / "shared.debug")
        self.record_graph()
        self.assert_true_stacks_without_inlines()
        self.assertIn("shared.debug", self.warnings())

    def test_a_supplement_that_libdw_would_misread_is_named(self):
        self.share_with_dwz(options=["--dwarf-5"])
        self.record_graph()
        self.assert_true_stacks_without_inlines()
        self.assertIn(".debug_sup", self.warnings())
