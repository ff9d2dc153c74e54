"""Builds and records fixtures/graph, whose every sample is known beforehand."""

import collections
import re

from harness import FIXTURES, Case

SOURCES = FIXTURES / "graph"
MAIN, LIBRARY = SOURCES / "main.c", SOURCES / "library.c"
FLAGS = ("-O2", "-g", "-fno-omit-frame-pointer")

TRUTH = {
    "main;through_inlines;outer;inner;leaf;touch": 3,
    "main;through_inlines;leaf;touch": 5,
    "main;cloned;leaf;touch": 7,
    "main;has_cold_part;rare;leaf;touch": 2,
    "main;library_entry;library_inlined;library_private;touch": 11,
    "main;ends_in_a_call;never_returns;leaf;touch": 13,
}
INLINED = {"outer", "inner", "touch", "library_inlined"}
TRUTH_WITHOUT_INLINES = collections.Counter()
for stack, faults in TRUTH.items():
    TRUTH_WITHOUT_INLINES[";".join(name for name in stack.split(";") if name not in INLINED)] += faults


class GraphCase(Case):
    def build(self, *flags, compiler="gcc", sources=(MAIN, LIBRARY), output="app"):
        self.command(compiler, *FLAGS, *sources, *flags, "-o", output)
        return self.dir / output

    def record_graph(self, *options, program="./app", call_graph="fp"):
        """Unless the options say otherwise, the recording has build ids and perf's cache stays empty."""
        return self.record("-c", "1", "--call-graph", call_graph.replace("dwarf", "dwarf,1024"),
                           *(options or ["-N"]), "--", program,
                           events=("-e", "page-faults:u"))

    def split_off_debug_file(self, program="app", debug_file="app.debug"):
        (self.dir / debug_file).parent.mkdir(parents=True, exist_ok=True)
        self.command("objcopy", "--only-keep-debug", program, debug_file)
        self.command("strip", program)

    def build_id(self, program="app"):
        return re.search(r"Build ID: (\w+)", self.command("readelf", "-n", program).stdout)[1]

    def stacks(self, *options, leaves=("touch",), source="perf.data"):
        """From main down, those that end in one of `leaves`: the rest are the faults of starting up."""
        found = collections.Counter()
        for frames, weight in self.folded(source, *options).items():
            if frames[-1] in leaves:
                found[";".join(frames[frames.index("main") if "main" in frames else 0:])] += weight
        return dict(found)

    def warnings(self, *options):
        return "\n".join(self.summary("perf.data", *options)["warnings"])

    def assert_true_stacks(self, *options):
        self.assertEqual(self.stacks(*options), TRUTH)

    def assert_true_stacks_without_inlines(self, *options):
        leaves = ("touch", "leaf", "library_private")
        self.assertEqual(self.stacks(*options, leaves=leaves), dict(TRUTH_WITHOUT_INLINES))

    def assert_unnamed(self, *options, module="app"):
        stacks = self.folded("perf.data", *options)
        names = {name for stack in TRUTH for name in stack.split(";")}
        self.assertEqual({name for frames in stacks for name in frames[1:]} & names, set())
        unnamed = sum(weight for frames, weight in stacks.items() if frames[-1] == f"[{module}]")
        self.assertGreaterEqual(unnamed, sum(TRUTH.values()))
