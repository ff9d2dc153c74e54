"""Code keeps its names when it runs from anonymous memory, a memfd or a zip."""

import os
import re
import zipfile
from pathlib import Path

from harness import needs
from perf_data import USER, Recording
from production import DWARF, SOURCES, ProductionCase

TRUE_END = ("main", "moved_work")


@needs("gcc")
class MovedCode(ProductionCase):
    def setUp(self):
        super().setUp()
        self.library = self.spinner("moved_work", "kept/plugin.so", "-shared", "-fPIC",
                                    "-falign-functions=4096")
        self.command("gcc", "-O1", "-g", SOURCES / "moved.c", "-o", "moved")
        self.offset = int(re.search(r"(\w+) T moved_work", self.command("nm", self.library).stdout)[1], 16)

    def test_text_copied_to_anonymous_memory(self):
        self.record(*DWARF, "./moved", "anonymous", self.library)
        self.assertEqual(self.hottest()[-2:], TRUE_END)

    def test_the_same_before_perf_attached(self):
        process = self.start("./moved", "anonymous", self.library, "forever")
        left_by_a_namesake = Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(left_by_a_namesake.unlink)
        left_by_a_namesake.write_text("1000 10 gone\n")
        os.utime(left_by_a_namesake, (1, 1))
        self.record(*DWARF, "-p", process.pid, "sleep", "0.2")
        self.assertEqual(self.hottest()[-2:], TRUE_END)

    def test_generated_code_where_a_library_was_does_not_take_its_names(self):
        recording = Recording()
        recording.mmap(0x1000, 0x1000, "/missing/runtime", inode=7)
        recording.mmap(0x100000, 0x4000, str(self.library))
        recording.mmap(0x100000 + self.offset, 0x1000, "//anon")
        recording.sample([USER, 0x100000 + self.offset])
        recording.write(self.dir / "perf.data")
        self.source("perf-100.map", f"{0x100000 + self.offset:x} 10 generated\n")
        self.assertEqual(self.hottest("--binary-dir", "."), ("generated_[j]",))

    def test_a_library_in_a_memfd_is_named_from_a_copy(self):
        self.record(*DWARF, "./moved", "memfd", self.library)
        self.assertIn("memfd:plugin.so", self.hottest()[-1])
        self.assertIn("memfd_absent", self.codes())
        self.assertEqual(self.hottest("--binary-dir", "kept")[-2:], TRUE_END)
        self.assertNotIn("memfd_absent", self.codes("--binary-dir", "kept"))

    def test_or_from_its_process(self):
        if os.geteuid() != 0:
            self.skipTest("it needs root")
        process = self.start("./moved", "memfd", self.library, "forever")
        self.record(*DWARF, "-p", process.pid, "sleep", "0.2")
        self.assertEqual(self.hottest()[-2:], TRUE_END)

    def pack(self, *libraries):
        """Aligned to pages, as by zipalign. Returns where the last one begins."""
        with zipfile.ZipFile(self.dir / "bundle", "w") as bundle:
            bundle.writestr("manifest", "text " * 999, zipfile.ZIP_DEFLATED)
            for library in libraries:
                entry = zipfile.ZipInfo(f"lib/{library.name}")
                padding = -(bundle.fp.tell() + 34 + len(entry.filename)) % 4096
                entry.extra = b"\x35\xd9" + padding.to_bytes(2, "little") + bytes(padding)
                bundle.writestr(entry, library.read_bytes())
        return (self.dir / "bundle").read_bytes().index(libraries[-1].read_bytes())

    def test_the_second_library_in_a_zip(self):
        start = self.pack(self.spinner("never_ran", "other.so", "-shared", "-fPIC"), self.library)
        self.library.unlink()
        self.record(*DWARF, "./moved", "zip", "bundle", start + self.offset)
        self.assertEqual(self.hottest()[-2:], TRUE_END)
        self.assertEqual(self.summary()["modules"][0]["path"], f"{self.dir}/bundle!/lib/plugin.so")
        (self.dir / "bundle").rename(self.dir / "kept/bundle")
        self.assertEqual(self.hottest("--binary-dir", "kept")[-2:], TRUE_END)

        whole = (self.dir / "kept/bundle").read_bytes()
        for at in range(len(whole) - 200, len(whole), 7):
            (self.dir / "bundle").write_bytes(whole[:at] + b"\xff\xff" + whole[at + 2:])
            self.perfconv("--binary-dir", ".")


@needs("node")
class HugePages(ProductionCase):
    def test_node_keeps_its_names(self):
        self.record_runtime("-g", "node", "--use-largepages=silent", "--perf-basic-prof",
                            SOURCES / "service.js")
        self.assertLess(sum(module["unnamed_percent"] for module in self.summary()["modules"]
                            if module["name"].startswith("perf-")), 5)
