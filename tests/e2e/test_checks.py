"""The project's own checks can fail."""

import re
import shutil
import sys
import unittest

from harness import PERFCONV, ROOT, Case, needs


class Layers(Case):
    def faults_with(self, path, header):
        for folder in ("src", "converters"):
            shutil.copytree(ROOT / folder, self.dir / folder, dirs_exist_ok=True)
        self.command(sys.executable, ROOT / "scripts/check-layers.py", ".")
        with open(self.dir / path, "a") as source:
            source.write(f'#include "{header}"\n')
        return self.command(sys.executable, ROOT / "scripts/check-layers.py", ".", status=1).stderr

    def test_an_include_against_the_layers_fails(self):
        for path, header in (("src/profile/merge.c", "views/view.h"), ("converters/svg.c", "ingest/record.h"),
                             ("src/binary/cfi/cfi.c", "binary/binary.h"),
                             ("src/pipeline/load.c", "cli/message.h"),
                             ("src/base/text.c", "../cli/message.h")):
            self.assertRegex(self.faults_with(path, header), f"{path}: .* may not include {header}")

    def test_two_files_of_one_name_fail(self):
        for folder in ("base", "io"):
            (self.dir / "src" / folder).mkdir(parents=True)
            (self.dir / "src" / folder / "twin.c").touch()
        told = self.command(sys.executable, ROOT / "scripts/check-layers.py", ".", status=1).stderr
        self.assertEqual(told, "src/io/twin.c: has the name of base/twin\n")

    def test_a_circle_within_a_folder_fails(self):
        self.assertRegex(self.faults_with("src/profile/copy.c", "profile/merge.h"), "circle.*profile/merge")


class Retries(Case):
    def tries(self, body):
        self.source("test_dice.py", f"""from harness import Case
class Dice(Case):
    def test(self):
        print("try")
        {body}
""")
        self.env.update(PYTHONPATH=str(self.dir), PERFCONV_RETRIES=str(self.dir / self.source("retries", "")))
        output = self.command(sys.executable, "-B", ROOT / "tests/e2e/run.py", "test_dice", status=1).stdout
        return output.count("try"), (self.dir / "retries").read_text().splitlines()

    def test_only_a_statistical_assertion_is_retried_and_each_retry_is_told(self):
        self.assertEqual(self.tries("with self.statistically(): self.assertLess(2, 1)"),
                         (3, ["retried test_dice: 2 not less than 1"] * 2))
        self.assertEqual(self.tries("self.assertLess(2, 1)"), (1, []))
        self.assertEqual(self.tries("with self.statistically(): self.command('false')"), (1, []))

    def test_after_sampling_a_bound_is_statistical_and_nothing_else_is(self):
        sampled = "self.command('true', 'record', '-e', 'cpu-clock'); "
        self.assertEqual(self.tries(sampled + "self.assertLess(2, 1)")[0], 3)
        self.assertEqual(self.tries(sampled + "self.assertEqual(2, 1)")[0], 1)
        self.assertEqual(self.tries(sampled + "self.command('false')")[0], 1)


class Skips(Case):
    @needs("ctest")
    def test_a_skip_shows_under_ctest_and_fails_unless_it_is_expected(self):
        self.env.pop("PERFCONV_CORPUS", None)
        (self.dir / "CTestTestfile.cmake").write_text(f'include("{PERFCONV.parent}/tests/discover.cmake")')
        for expected, status, verdict in (("", 0, "Skipped"), ("CORP", 0, "Skipped"), ("moon", 8, "Failed")):
            self.env["PERFCONV_EXPECTED_SKIPS"] = expected
            self.assertIn(f"***{verdict}", self.command("ctest", "-R", "test_corpus", status=status).stdout)


class Checkout(Case):
    @needs("git")
    @unittest.skipUnless((ROOT / ".git").exists(), "not a git checkout")
    def test_git_ignores_what_the_first_command_of_the_readme_writes(self):
        names = re.findall(r"-o (profile\S+)", (ROOT / "scripts/convert").read_text())
        ignored = self.command("git", "-c", "safe.directory=*", "check-ignore", *names, cwd=ROOT).stdout
        self.assertEqual(ignored.split(), names)
