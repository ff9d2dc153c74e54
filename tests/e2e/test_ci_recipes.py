"""The recipes of docs/ci.md, with their commands taken from the page."""

import re
import shutil

import pprof_file
from harness import PERFCONV, ROOT, Case, needs
from live import LiveCase, shell_blocks

PAGE = (ROOT / "docs/ci.md").read_text()
GITHUB, GITLAB = re.findall(r"^```yaml\n(.*?)^```", PAGE, re.M | re.S)


@needs("gcc")
class Recipes(LiveCase):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "docs/ci-profile.sh", self.dir)
        self.shop()

    def job(self, recipe, role, benchmark, status=0, **variables):
        [line] = re.findall(r"\./ci-profile\.sh .*", recipe)
        (self.dir / self.source("benchmark", f"#!/bin/sh\n{benchmark}\n")).chmod(0o755)
        return self.command("sh", "-c", line, status=status, env={**self.env, "ROLE": role, **variables})

    def test_github_keeps_a_base_and_fails_a_regression_with_its_summary(self):
        self.job(GITHUB, "push", "./shop")
        base = (self.dir / "base.pb.gz").read_bytes()
        self.job(GITHUB, "pull", "./shop new", status=3, GITHUB_STEP_SUMMARY="step.md")
        self.assertIn("audit", (self.dir / "step.md").read_text())
        self.job(GITHUB, "pull", "./shop new", FAIL_ABOVE="1000")
        self.assertEqual((self.dir / "base.pb.gz").read_bytes(), base)
        self.assertRegex(GITHUB, r"(?m)^on:\n  push:\n.*\n  pull_request:")

    def test_gitlab_passes_without_a_base_and_a_failed_benchmark_never_becomes_one(self):
        self.job(GITLAB, "push", "./shop; exit 1", status=4)
        self.assertIn("nothing was compared", self.job(GITLAB, "pull", "./shop").stderr)
        self.assertTrue((self.dir / "profile.html").exists())
        # That variable is unset in the pipeline of a merge request, so no rule can start one.
        rules = re.findall(r"^    - .*", GITLAB.partition("rules:")[2].partition("script:")[0], re.M)
        self.assertEqual([rule.split()[:3] for rule in rules], [["-", "if:", "$CI_COMMIT_BRANCH"]] * 2)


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
