"""The commands of docs/compilers.md make a compiler learn from a real recording."""

import os
import re
import shutil
import subprocess
import unittest

from harness import FIXTURES, ROOT, needs
from live import LiveCase, shell_blocks

SECTIONS = {section.partition("\n")[0]: "".join(shell_blocks(section))
            for section in re.split(r"^## ", (ROOT / "docs/compilers.md").read_text(), flags=re.M)}


def go_has_pgo():
    return shutil.which("go") and "-pgo" in subprocess.check_output(["go", "help", "build"], text=True)


class Manual(LiveCase):
    def follow(self, title, source):
        shutil.copy(FIXTURES / "compilers" / source, self.dir)
        return self.command("sh", "-ec", SECTIONS[title])

    def assert_inlines_the_hot_call(self):
        listings = (self.command("objdump", "-d", name).stdout for name in ("app", "app-faster"))
        plain, faster = (len(re.findall(r"call .*<\S*feed[^+\n]*>", listing)) for listing in listings)
        with self.statistically():
            self.assertLess(faster, plain)

    @needs("clang")
    def test_clang(self):
        self.follow("clang", "app.c")
        self.assert_inlines_the_hot_call()

    @needs("gcc")
    def test_gcc(self):
        self.follow("gcc", "app.c")
        [dump] = self.dir.glob("*.afdo.txt")
        counts = [int(count) for count in re.findall(r"<bb \d+> \[count: (\d+)\]", dump.read_text())]
        with self.statistically():
            self.assertGreater(max(counts), 100 * min(counts) + 100000)

    @needs("rustc")
    def test_rustc(self):
        self.env.setdefault("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
        self.follow("rustc", "app.rs")
        self.assert_inlines_the_hot_call()

    @unittest.skipUnless(go_has_pgo(), "it needs Debian 13, for Go 1.21")
    def test_go(self):
        self.follow("Go", "app.go")
        self.assert_inlines_the_hot_call()
