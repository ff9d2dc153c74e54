"""Firefox profiles, as a strict reader of their tables sees them and as Mozilla's own profiler-cli does."""

import gzip
import json
import subprocess
import time
import unittest
from collections import Counter, namedtuple
from itertools import accumulate

import pprof_file
from harness import FIXTURES, ROOT, SANITIZED, Case
from named_stacks import HOSTILE_NAMES, write_stacks
from perf_data import SOFTWARE, TRACEPOINT, Event
from report_text import parse_report
from timelines import MS, START, US, Script, ledger_calls, ledger_trace, plain

NODE = ROOT / "build-node/bin/node"
PROFILER_CLI = ROOT / "tests/firefox/node_modules/.bin/profiler-cli"
ARM64 = (FIXTURES / "arm64/dwarf.data", "--symfs", FIXTURES / "arm64/symfs",
         "--kallsyms", FIXTURES / "arm64/kallsyms")

Frame = namedtuple("Frame", "name category inline_depth file line")


def rows(table):
    columns = {name: column for name, column in table.items() if isinstance(column, list)}
    assert all(len(column) == table["length"] for column in columns.values()), list(columns)
    return [dict(zip(columns, values)) for values in zip(*columns.values())]


class Document:
    def __init__(self, data):
        self.json = json.loads(gzip.decompress(data))
        self.threads, shared = self.json["threads"], self.json["shared"]
        self.strings = shared["stringArray"]
        functions, sources, frames = rows(shared["funcTable"]), rows(shared["sources"]), []
        for frame in rows(shared["frameTable"]):
            function = functions[frame["func"]]
            source = function["source"]
            file = None if source is None else self.strings[sources[source]["filename"]]
            category = self.json["meta"]["categories"][frame["category"]]["name"]
            frames.append(Frame(self.strings[function["name"]], category, frame["inlineDepth"], file,
                                frame["line"]))
        self.stacks = {None: ()}
        for index, stack in enumerate(rows(shared["stackTable"])):
            self.stacks[index] = (*self.stacks[stack["prefix"]], frames[stack["frame"]])

    def names(self, stack):
        return tuple(frame.name for frame in self.stacks[stack])

    def samples(self, thread=0):
        """[(time in nanoseconds, stack, weight in the metric's unit)]"""
        table = self.threads[thread]["samples"]
        scale = MS if table["weightType"] == "tracing-ms" else 1
        times = accumulate(round(delta * MS) for delta in table["timeDeltas"])
        return [(start, self.names(row["stack"]), round(row["weight"] * scale))
                for start, row in zip(times, rows(table))]

    def weights(self):
        sums = Counter()
        for thread in range(len(self.threads)):
            for _, stack, weight in self.samples(thread):
                sums[stack] += weight
        return dict(+sums)


class FirefoxCase(Case):
    def convert(self, *arguments):
        self.perfconv(*arguments, "-o", "out.fxprof")
        return Document((self.dir / "out.fxprof").read_bytes())

    def record_events(self):
        tracepoint = Event("syscalls:sys_enter_write", TRACEPOINT, 7, period=1)
        script = Script(Event(period=MS), tracepoint)
        script.thread(101, "worker")
        script.at(0, "main a")
        script.at(5 * US, "run write", event=tracepoint, tid=101)
        script.lost(12, time=START + 7 * US)
        script.at(MS, "main b")
        script.at(2 * MS, "run", tid=101)
        script.at(10 * MS + 1, "main a")
        script.write(self.dir / "perf.data")

    def record_sleep(self):
        switch = Event("context-switches", SOFTWARE, 3, period=1, flags=("sample_id_all", "context_switch"))
        script = Script(Event(period=MS), switch)
        script.at(0, "main work")
        script.at(MS, "main wait", event=switch)
        script.switch(out=True, time=START + MS)
        script.switch(out=False, time=START + 51 * MS)
        script.at(51 * MS, "main work")
        script.write(self.dir / "perf.data")


class Tables(FirefoxCase):
    def test_samples_have_their_times_and_gaps_stay_empty(self):
        self.record_events()
        document = self.convert()
        self.assertEqual([(thread["name"], thread["processName"], thread["pid"], thread["tid"],
                           thread["isMainThread"]) for thread in document.threads],
                         [("app", "app", "100", "100", True), ("worker", "app", "100", "101", False)])
        self.assertEqual([(start, plain(stack), weight) for start, stack, weight in document.samples()],
                         [(0, "main a", MS), (MS, "main b", MS), (2 * MS, "", 0),
                          (10 * MS + 1, "main a", MS), (11 * MS + 1, "", 0)])
        self.assertEqual(document.threads[0]["samples"]["threadCPUDelta"], [0, MS, MS, 0, MS])

    def test_another_tools_times_are_times_in_any_unit(self):
        for unit, value in (("microseconds", 2_000_000), ("milliseconds", 2000), ("seconds", 2)):
            (self.dir / "in.pb").write_bytes(pprof_file.build({"main": [value]}, types=[("wall", unit)]))
            samples = self.convert("in.pb").threads[0]["samples"]
            self.assertEqual((samples["weightType"], sum(samples["weight"]), sum(samples["timeDeltas"])),
                             ("tracing-ms", 2000, 2000))

    def test_tracepoints_and_losses_are_markers(self):
        self.record_events()
        document = self.convert()
        [loss], [event] = (rows(thread["markers"]) for thread in document.threads)
        self.assertEqual((document.strings[loss["name"]], loss["startTime"], loss["data"]["count"]),
                         ("lost records", 0.007, 12))
        self.assertEqual((document.strings[event["name"]], event["startTime"],
                          plain(document.names(event["data"]["cause"]["stack"]))),
                         ("syscalls:sys_enter_write", 0.005, "run write"))
        self.assertEqual(self.convert("-e", "sys_enter_write").weights(), {("[run]", "[write]"): 1})

    def test_frames_have_categories_inline_depths_files_and_lines(self):
        document = self.convert(*ARM64)
        expected = self.folded(*ARM64, "--group", "none", "--lines", "--annotate")

        def spell(frame):
            mark = "_[i]" if frame.inline_depth else "_[k]" if frame.category == "Kernel" else ""
            place = f" {frame.file.rpartition('/')[2]}:{frame.line}" if frame.line else ""
            return frame.name + place + mark

        found = Counter()
        for row in rows(document.threads[0]["samples"]):
            found[tuple(map(spell, document.stacks[row["stack"]]))] += row["weight"]
        self.assertEqual(+found, expected)
        self.assertLessEqual({("inline_caller", 0), ("inlined_site", 1), ("inline_leaf", 0), ("mix", 1),
                              ("scramble", 2)},
                             {(frame.name, frame.inline_depth) for stack in document.stacks.values()
                              for frame in stack})

    def test_sleep_lies_at_its_time_and_uses_no_cpu(self):
        self.record_sleep()
        self.assertEqual(self.convert("-e", "off-cpu").samples(),
                         [(MS, ("[main]", "[wait]"), 50 * MS), (51 * MS, (), 0)])
        wall = self.convert("-e", "wall")
        self.assertEqual(wall.weights(), self.folded("-e", "wall", "--group", "none"))
        self.assertIn((MS, ("[main]", "[wait]", "[blocked]"), 50 * MS), wall.samples())
        self.assertLessEqual(sum(wall.threads[0]["samples"]["threadCPUDelta"]), 2 * MS)

    def test_a_branch_trace_has_its_exact_totals_in_the_order_of_its_calls(self):
        for metric in ("instructions", "cycles", "branches", "calls"):
            options = (*ledger_trace("cyc"), "-e", metric)
            document = self.convert(*options)
            self.assertEqual(document.weights(), self.folded(*options, "--group", "none"), metric)
        options = (*options, "--no-inline")
        entered = [frame for _, stack, _ in self.convert(*options).samples() for frame in enumerate(stack)]
        self.assertEqual(list(dict.fromkeys(entered)), list(dict.fromkeys(ledger_calls())))
        self.assertNotIn("end to end", self.perfconv(*options, "-o", "out.fxprof").stderr)

    def test_an_archive_gives_the_same_file_or_without_times_the_same_totals(self):
        self.record_events()
        whole = self.convert()
        self.perfconv("--timestamps", "-o", "timed.pb.gz")
        self.perfconv("-o", "plain.pb.gz")
        self.assertEqual(self.convert("timed.pb.gz").json, whole.json)
        self.assertEqual(self.convert("plain.pb.gz").weights(), whole.weights())
        self.assertRegex(self.perfconv("plain.pb.gz", "-o", "out.fxprof").stderr, "end to end.*--timestamps")

    def test_coarsening_keeps_the_total(self):
        script = Script(Event(period=MS))
        for index in range(1000):
            script.at(index * MS, f"main f{index % 7}")
        script.write(self.dir / "perf.data")
        document = self.convert("--resolution", "10ms")
        self.assertEqual([weight for *_, weight in document.samples()], [10 * MS] * 100 + [0])

    def test_any_name_survives(self):
        write_stacks(self.dir / "perf.data", {(name,): 1 for name in HOSTILE_NAMES})
        self.assertLessEqual({("two\nlines",), ('say "hi"',), ("größe→",)}, set(self.convert().weights()))


@unittest.skipIf(SANITIZED, "the files are the same in every build")
@unittest.skipUnless(NODE.exists() and PROFILER_CLI.exists(), "needs scripts/install-profiler-cli")
class ProfilerCli(FirefoxCase):
    def ask(self, *arguments):
        return json.loads(self.command(NODE, PROFILER_CLI, *arguments, "--session", "test", "--json").stdout)

    def load(self, *arguments):
        """Its own "load" gives the daemon half a second to start, which a busy machine does not manage."""
        self.convert(*arguments)
        # Without the first, it would ask Mozilla's symbol server.
        self.env.update(PROFILER_CLI_NO_SYMBOLICATE="1", PROFILER_CLI_SESSION_DIR=str(self.dir))
        daemon = subprocess.Popen([NODE, PROFILER_CLI, "--daemon", "out.fxprof", "--session", "test"],
                                  cwd=self.dir, env=self.env, stdout=subprocess.DEVNULL)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)
        give_up = time.monotonic() + 120
        # A question that comes too early may remove the session's files just as they are written.
        while not (self.dir / "current.txt").exists():
            self.assertTrue(daemon.poll() is None and time.monotonic() < give_up)
            time.sleep(0.02)
        while (tried := self.command(NODE, PROFILER_CLI, "thread", "list", "--session", "test",
                                     status=None)).returncode:
            self.assertTrue(daemon.poll() is None and time.monotonic() < give_up, tried.stderr)

    def functions(self, *arguments):
        """{name: (self, total)}, hottest first, of the thread that the file opens with"""
        self.load(*arguments)
        answer = self.ask("thread", "functions", "--limit", "0")
        return {item["name"]: (item["selfSamples"], item["totalSamples"]) for item in answer["functions"]}

    def assert_as_reported(self, *arguments):
        report = self.perfconv(*arguments, "-f", "report", "--sort", "self", "--top", "1000").stdout
        expected = {name: (int(row["Self Weight"]), int(row["Total Weight"]))
                    for name, row in parse_report(report).items()}
        found = self.functions(*arguments)
        self.assertGreater(len(expected), 10)
        self.assertEqual(found, expected)
        self.assertEqual(next(iter(found)), next(iter(expected)))

    def test_a_recording_has_the_functions_and_totals_of_our_report(self):
        self.assert_as_reported(*ARM64)

    def test_so_has_a_branch_trace(self):
        self.assert_as_reported(*ledger_trace("cyc"))

    def test_so_has_an_archive_without_times(self):
        self.perfconv(*ARM64, "-o", "plain.pb.gz")
        self.assert_as_reported("plain.pb.gz")

    def test_wall_time_is_in_milliseconds(self):
        self.record_sleep()
        found = self.functions("-e", "wall")
        self.assertEqual((found["[blocked]"], found["[wait]"]), ((50, 50), (0, 50)))

    def test_threads_and_markers(self):
        self.record_events()
        self.assertEqual(self.functions()["[main]"], (0, 3))
        threads = self.ask("thread", "list")["threads"]
        self.assertEqual([(item["name"], item["pid"], item["cpuMs"]) for item in threads],
                         [("app", "100", 3), ("worker", "100", 1)])
        markers = self.ask("thread", "markers", "--thread", "t-0,t-1", "--list")["flatMarkers"]
        self.assertEqual([(item["name"], item["label"], item["hasStack"]) for item in markers],
                         [("syscalls:sys_enter_write", "[write]", True), ("lost records", "12", False)])
