"""Real runtimes, recorded as the manual says, and their functions across processes and runs."""

import re
import unittest

import pprof_file
from harness import needs
from perf_data import USER, Recording
from production import SOURCES, ProductionCase
from pythons import python_from

JAVA = ("java", "-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit",
        "-Xmx32m")
PYTHON = python_from(13)


class LastingNames(ProductionCase):
    def write(self, name, weights):
        samples = [((function,), [weight, weight], []) for function, weight in weights.items()]
        (self.dir / name).write_bytes(pprof_file.build(samples))
        return name

    def merged(self, *runs):
        inputs = [self.write(f"{index}.pb", weights) for index, weights in enumerate(runs)]
        return {stack[-1]: weight for stack, weight in self.folded(*inputs).items()}

    def test_tiers_positions_and_checkouts_are_seen_through(self):
        self.assertEqual(self.merged({"JS:~get size /a/x y.js:3:9": 1, "JS:*get size /a/x y.js:3:9": 2},
                                     {"LazyCompile:^get size /b/x y.js:7:11": 4}),
                         {"JS:get size /a/x y.js": 7})

    def test_anonymous_functions_stay_apart_and_follow_an_edit(self):
        before = {"JS:* /a.js:3:5": 1, "JS:* /a.js:4:5": 2, "JS:* /a.js:4:30": 4}
        after = {"JS:^ /a.js:4:5": 10, "JS:* /a.js:5:5": 20, "JS:* /a.js:5:30": 40, "JS:* /a.js:9:7": 80}
        self.assertEqual(self.merged(before, after), {"JS: /a.js:3:5": 11, "JS: /a.js:4:5": 22,
                                                      "JS: /a.js:4:30": 44, "JS: /a.js:9:7": 80})

    def test_where_named_functions_have_not_moved_neither_have_they(self):
        self.assertEqual(self.merged({"JS:*f /a.js:1:1": 1, "JS:* /a.js:3:5": 2, "JS:* /a.js:4:5": 4},
                                     {"JS:*f /a.js:1:1": 1, "JS:* /a.js:4:5": 8, "JS:* /a.js:5:5": 16}),
                         {"JS:f /a.js": 2, "JS: /a.js:3:5": 2, "JS: /a.js:4:5": 12, "JS: /a.js:5:5": 16})

    def test_javas_lambdas_lose_their_addresses(self):
        runs = [{f"long A$$Lambda$1/{address}.run(long)": 1, f"long A$$Lambda$2/{address}.run(long)": 2}
                for address in ("0x0000000800c03000", "0x00007f2a14000a08")]
        self.assertEqual(self.merged(*runs),
                         {"long A$$Lambda$1.run(long)": 2, "long A$$Lambda$2.run(long)": 4})

    def test_one_run_and_raw_names_are_left_alone(self):
        run = self.write("run.pb", {"JS:*f /a.js:1:1": 1})
        for arguments in ((run,), (run, run, "--names", "raw")):
            self.assertEqual([stack[-1] for stack in self.folded(*arguments)], ["JS:*f /a.js:1:1"])


class Inlining(ProductionCase):
    def gate(self, before, after, *options):
        """Each side is the samples of the caller itself, of its callee, and of other code."""
        self.source("perf-100.map", "1000 100 caller\n1100 100 callee\n1200 100 other\n")
        for name, counts in (("base.data", before), ("perf.data", after)):
            recording = Recording()
            recording.mmap(0x1000, 0x1000, "//anon")
            for chain, count in zip(([0x1010], [0x1110, 0x1010], [0x1210]), counts):
                for _ in range(count):
                    recording.sample([USER, *chain])
            recording.write(self.dir / name)
        return self.perfconv("--binary-dir", ".", "--base", "base.data", "--fail-above", "20", *options,
                             status=None).returncode

    def test_cost_that_only_moves_between_caller_and_callee_passes_the_gate(self):
        for options in ((), ("--normalize",)):
            self.assertEqual(self.gate((700, 0, 300), (100, 600, 300), *options), 0)
            self.assertEqual(self.gate((100, 600, 300), (700, 0, 300), *options), 0)
            self.assertEqual(self.gate((600, 100, 300), (600, 900, 300), *options), 3)
            self.assertEqual(self.gate((100, 300, 600), (100, 600, 300), *options), 3)


class GateCase(ProductionCase):
    def gate(self, culprit):
        """With shares, so that other tests on the same processors do not count."""
        result = self.perfconv("--base", "base.pb.gz", "--normalize", "--fail-above", "20", status=None)
        self.assert_verdict(result, culprit)


@needs("node")
class Node(GateCase):
    def run_service(self, *arguments, edit=""):
        self.source("service.js", edit + (SOURCES / "service.js").read_text())
        self.record_runtime("-g", "node", "--perf-basic-prof", "service.js", *arguments)

    def test_a_comment_passes_the_gate_and_a_regression_trips_it(self):
        self.run_service()
        self.perfconv("-o", "base.pb.gz")
        self.run_service(edit="// a comment\n")
        self.gate(None)
        self.run_service("regressed")
        self.gate(r"JS:(checksum|stages) \S*service\.js\S* grew")

    def test_a_function_is_one_row_whichever_process_ran_it(self):
        script = "function grind() { for (let i = 0; i < 3e5; i++); } for (let k = 0; k < 30; k++) grind();"
        self.source("a.js", script + "console.log(process.pid)")
        self.record_runtime("-g", "sh", "-c", "for i in 1 2; do node --perf-basic-prof --no-opt a.js; done")
        report = self.perfconv("-f", "report", "--sort", "self").stdout
        rows = re.findall(r"JS:.grind", report)
        self.assertTrue(rows)
        self.assertCountEqual(rows, set(rows))

    def test_lines_of_inlined_library_code_are_not_billed_to_the_script(self):
        script = "const util = require('util');\nfunction f(i) { return util.inspect({id: i}); }\n"
        self.source("a.js", script + "for (let i = 0; i < 200000; i++) f(i);\nconsole.log(process.pid);")
        self.record_runtime("-g", "-k", "mono", "node", "--perf-prof", "a.js")
        lines = {int(line) for name in self.names("--lines") for line in re.findall(r" a\.js:(\d+)", name)}
        self.assertIn(2, lines)
        self.assertLessEqual(max(lines), 4)


@needs("java", "javac")
class Java(GateCase):
    def setUp(self):
        super().setUp()
        self.command("javac", "-d", ".", SOURCES / "Service.java")

    def test_another_run_passes_the_gate_and_a_regression_trips_it(self):
        self.record_runtime("-g", *JAVA, "Service")
        self.perfconv("-o", "base.pb.gz")
        self.record_runtime("-g", *JAVA, "Service")
        self.gate(None)
        self.record_runtime("-g", *JAVA, "Service", "regressed")
        self.gate("Service.* grew")

    def test_the_cures_for_a_missing_map_and_for_broken_stacks(self):
        def share(code):
            return sum(found["percent"] for found in self.summary()["findings"]
                       if code in (found["code"], found["detail"]))

        # Inlined, its hot loop may happen to leave the frame pointer alone.
        self.record_runtime("-g", "java", "-XX:-Inline", "Service")
        self.assertGreater(share("perf_map_absent"), 10)
        broken = share("broken_in_jit")
        self.record_runtime("-g", *JAVA, "-XX:-Inline", "Service")
        self.assertEqual(share("perf_map_absent"), 0)
        self.assertLess(share("broken_in_jit"), broken)


@unittest.skipUnless(PYTHON, "it needs Debian 13, for Python 3.13")
class CPython(ProductionCase):
    def python_stacks(self, *options):
        return {tuple(re.findall(r"py::(\w+|<module>):[^;]*workers\.py", ";".join(stack)))
                for stack in self.user_stacks(*options)}

    def assert_whole_stacks(self, *options):
        self.assertLessEqual({("<module>", "serve", f"{which}_worker", "count")
                              for which in ("first", "second")},
                             self.python_stacks(*options))

    def test_forked_workers_are_unwound_by_the_tables_in_their_jitdumps(self):
        self.record_runtime("--call-graph", "dwarf,16384", "-k", "mono", PYTHON, "-X", "perf_jit",
                            SOURCES / "workers.py")
        self.assert_whole_stacks()
        self.assertNotIn("jitdump_damaged", self.codes())
        self.command("perf", "inject", "-j", "-i", "perf.data", "-o", "injected.data")
        for pid in (self.dir / "pids").read_text().split():
            self.addCleanup(self.command, "sh", "-c", f"rm -f /tmp/jitted-{pid}-*.so")
        self.assert_whole_stacks("injected.data")
        self.assertFalse(self.codes("injected.data") & {"file_doubtful", "file_rewritten"})

    def test_forked_workers_are_named_from_their_own_perf_maps(self):
        self.record_runtime("--call-graph", "dwarf,16384", PYTHON, "-X", "perf", SOURCES / "workers.py")
        self.assert_whole_stacks()
        with self.statistically():
            self.assertFalse(self.codes() & {"perf_map_gap", "broken_in_jit"})


@needs("clang", "lli")
class Llvm(ProductionCase):
    def test_its_jitdump_gives_the_hot_line(self):
        lines = ("int main(void) {", "volatile long x = 0;", *["x = x * 3 + 1;"] * 8,
                 "for (long i = 0; i < 50000000; i++) x++;", *["x = x * 5 + 1;"] * 8, "return 0; }")
        self.command("clang", "-g", "-S", "-emit-llvm", self.source("hot.c", "\n".join(lines)))
        self.env["JITDUMPDIR"] = str(self.dir)
        self.record("-k", "mono", "lli", "-jit-kind=mcjit", "hot.ll")
        self.assertEqual(self.hottest("--lines"), ("main hot.c:11_[j]",))
