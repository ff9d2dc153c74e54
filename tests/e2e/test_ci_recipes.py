"""The recipes of docs/ci.md, with their commands taken from the page."""

import re
import shutil

import pprof_file
from harness import FIXTURES, PERFCONV, ROOT, Case, needs
from live import LiveCase, shell_blocks

PAGE = (ROOT / "docs/ci.md").read_text()
GITHUB, GITLAB = re.findall(r"^```yaml\n(.*?)^```", PAGE, re.M | re.S)


def scripts(recipe):
    """Its blocks of several lines."""
    return [block for block, _ in re.findall(r" \|\n(( +).*\n(?:\2.*\n)*)", recipe)]


def shown_output():
    """A pattern for each line of output on the page, in which figures, names and reasons may be others."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", PAGE, re.M | re.S):
        for line in filter(None, [] if language else block.splitlines()):
            if line[0] in " +-" and "%" in line:
                yield r"^( *[-+][\d.]+% +±[\d.]+%( +(0|[\d.]+ \w?s)){2}){2} +\S+ +\S"
            else:
                fixed = re.split(r"[-+]?\d[\d.]*(?: m?s\b)?|checksum|self|\bvm\b", " ".join(line.split()))
                pattern = ".+".join(" +".join(map(re.escape, part.split(" "))) for part in fixed)
                yield f"^ *{pattern}$".replace("per +run", "per run(; .*)?")


@needs("gcc", "git", "make")
class Recipes(LiveCase):
    """A branch whose `parse` does eight times the work, off a main branch that has moved on since."""

    def setUp(self):
        super().setUp()
        self.env.update(TMPDIR=str(self.dir), CI_DEFAULT_BRANCH="main", GITHUB_STEP_SUMMARY="step.md")
        self.source(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        self.source("Makefile", "benchmark:\n\tgcc -O1 -g -Dmain=work -c work.c && gcc work.o main.c -o $@\n")
        shutil.copy(FIXTURES / "archive/work.c", self.dir)
        self.set_work(10)
        self.shell("git init -b main; git add Makefile work.c main.c; git commit -m first\n"
                   "git remote add origin .\n"
                   "git branch change; git commit --allow-empty -m later; git checkout change")
        self.set_work(80)
        self.shell("git commit -am slower")

    def set_work(self, steps):
        self.source("main.c", "int work(int, char **);\n"
                              f'int main(void) {{ return work(3, (char *[]){{"", "{steps}", "10"}}); }}\n')

    def shell(self, script, status=0):
        return self.command("bash", "-ec", script, status=status)

    def check(self, script):
        done = self.shell(script, status=None)
        self.assertIn(done.returncode, (0, 3), done.stderr)
        self.assertEqual((self.dir / "changes.md").read_text().count("the mean of 5 runs"), 2)
        with self.statistically():
            self.assertEqual((done.returncode, re.findall(r"(\w+) grew by \d", done.stderr)), (3, ["parse"]))
        return done

    def test_github_fails_a_regression_with_its_summary(self):
        self.shell("git checkout --detach main; git merge --no-ff -m merge change")
        comparing, publishing = scripts(GITHUB)
        self.shell(publishing)
        done = self.check(comparing.replace(" -- ", " -o - --top 3 -- "))
        for pattern in shown_output():
            self.assertRegex(done.stdout + done.stderr, "(?m)" + pattern)
        self.shell(publishing)
        self.assertIn("The gate failed", (self.dir / "step.md").read_text())

    def test_gitlab_compares_with_where_the_branch_began(self):
        self.check(*scripts(GITLAB))
        # That variable is unset in the pipeline of a merge request, so no rule can start one.
        rules = re.findall(r"^    - .*", GITLAB.partition("rules:")[2].partition("script:")[0], re.M)
        self.assertEqual([rule.split()[:4] for rule in rules], [["-", "if:", "$CI_COMMIT_BRANCH", "&&"]])


class Fleets(Case):
    def test_a_tree_of_merges_keeps_every_hosts_weight(self):
        _, merging = shell_blocks(PAGE.partition("## Fleets")[2])
        self.env["PATH"] = f"{PERFCONV.parent}:{self.env['PATH']}"
        weights = {"eu-1": 1, "eu-2": 20, "us-1": 300, "us-2": 4000}
        for host, weight in weights.items():
            (self.dir / "own").write_bytes(pprof_file.build([(("work",), [weight, weight], [])]))
            self.perfconv("own", "--label", f"host={host}", "-o", f"{host}.pb.gz")
        self.assertIn("us-2", self.command("sh", "-ec", merging).stdout)
        for host, weight in weights.items():
            self.assertEqual(sum(self.folded("fleet.pb.gz", "--where", f"host={host}").values()), weight)


@needs("gcc")
class Hosts(LiveCase):
    def test_a_host_labels_its_own_archive(self):
        self.need_paranoia(0)
        recording, _ = shell_blocks(PAGE.partition("## Fleets")[2])
        self.command("sh", "-ec", recording.replace("--duration 30", "--duration 0.3"))
        host = self.command("uname", "-n").stdout.strip()
        self.assertEqual(self.folded(f"{host}.pb.gz", "--where", f"host={host}"),
                         self.folded(f"{host}.pb.gz"))
