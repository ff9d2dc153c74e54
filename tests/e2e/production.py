"""Builds and records fixtures/production."""

from pathlib import Path

from harness import FIXTURES
from stack_truth import StackCase

SOURCES = FIXTURES / "production"
FP, DWARF = ("-g",), ("--call-graph", "dwarf")


class ProductionCase(StackCase):
    def setUp(self):
        super().setUp()
        self.env["ROUNDS"] = "50000"

    def spinner(self, work, output, *flags):
        (self.dir / output).parent.mkdir(parents=True, exist_ok=True)
        self.command("gcc", "-O1", "-g", "-fno-omit-frame-pointer", f"-DWORK={work}", SOURCES / "spin.c",
                     *flags,
                     "-o", output)
        return self.dir / output

    def hottest(self, *options):
        return self.user_stacks(*options).most_common(1)[0][0]

    def names(self, *options):
        return {name for stack in self.user_stacks(*options) for name in stack}

    def record_runtime(self, *arguments, **options):
        """Of a program whose lines begin with the pids that it had. Removes what they leave in /tmp."""
        with open(self.dir / "pids", "w") as pids:
            self.record(*arguments, stdout=pids, **options)
        pids = [int(line.split()[0]) for line in (self.dir / "pids").read_text().splitlines()]
        for pid in pids:
            for name in (f"/tmp/perf-{pid}.map", f"/tmp/jit-{pid}.dump"):
                self.addCleanup(Path(name).unlink, missing_ok=True)
        return pids
