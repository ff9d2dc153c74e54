"""Fresh recordings, across perf record's flags, against perf script."""

import json
import re
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

import pprof_file
from harness import FIXTURES, PERFCONV, Case, needs, parse_folded, why_perf_cannot_record

FORBIDDEN = re.compile("perf_event_paranoid|No permission|Permission denied|Unable to find debugfs")
SCRIPT_LINE = re.compile(r"\s*(.*?)\s+(-?\d+)\s+(\d+)\s+(\S+):\s+([0-9a-f]+) \((.*)\)")


def module_key(path):
    """Where perf and perfconv spell a module differently."""
    if path.startswith("[kernel.kallsyms]") or "vmlinux" in path:
        return "[kernel]"
    return "[unknown]" if path.startswith("/tmp/perf-") else path


@needs("gcc", "perf")
class Fresh(Case):
    @classmethod
    def setUpClass(cls):
        folder = Path(tempfile.mkdtemp(prefix="perfconv-test-"))
        cls.addClassCleanup(shutil.rmtree, folder)
        cls.workload = folder / "workload"
        subprocess.run(["gcc", "-O1", "-fno-omit-frame-pointer", "-pthread",
                        FIXTURES / "recordings/workload.c", "-o", cls.workload], check=True)

    def setUp(self):
        super().setUp()
        if reason := why_perf_cannot_record():
            self.skipTest(reason)

    def record_with(self, flags, output="perf.data"):
        """Skips where this kernel or this user cannot use the flags. Any other refusal is a failure."""
        events = [] if "-e " in flags else ["-e", "cpu-clock"]
        result = self.command("perf", "record", "--no-bpf-event", "--no-buildid", *events, *flags.split(),
                              "-o", output, self.workload, status=None, binary=True)
        complaint = f"perf record {flags}: {result.stderr.decode().strip()[:400]}"
        if result.returncode and FORBIDDEN.search(complaint):
            self.skipTest(complaint)
        self.assertEqual(result.returncode, 0, complaint)
        if output == "-":
            (self.dir / "perf.data").write_bytes(result.stdout)

    def perf_samples(self):
        """[(event, tid, comm, leaf module, period)]"""
        script = self.command("perf", "script", "-i", "perf.data", "-G", "-F", "comm,tid,period,event,ip,dso")
        rows = (SCRIPT_LINE.fullmatch(line).groups() for line in script.stdout.splitlines())
        return [(event, int(tid), comm, module_key(module), int(period))
                for comm, tid, period, event, _, module in rows]

    def assert_totals(self, summary, samples):
        counts, periods = Counter(), Counter()
        for event, *_, period in samples:
            counts[event] += 1
            periods[event] += period
        self.assertTrue(samples)
        self.assertEqual({event["name"]: (event["samples"], event["period"])
                          for event in summary["events"] if event["samples"]},
                         {event: (counts[event], periods[event]) for event in counts})

    def assert_agrees(self, only_module=None):
        """On totals, and on how many samples each thread has under each name in each leaf module."""
        samples = self.perf_samples()
        self.perfconv("--no-inline", "-o", "out.pb", "--summary", "summary.json")
        summary = json.loads((self.dir / "summary.json").read_text())
        self.assert_totals(summary, samples)
        self.assertFalse(summary["incomplete"])
        profile = pprof_file.read(self.dir / "out.pb")
        columns = [index for index, (name, _) in enumerate(profile.sample_types) if name.endswith("samples")]
        ours = Counter()
        for sample in profile.samples:
            mapping = sample.locations[0].mapping
            key = sample.labels.get("tid", 0), sample.labels["comm"], module_key(
                mapping.file if mapping else "[unknown]")
            ours[key] += sum(sample.values[column] for column in columns)
        theirs = Counter(sample[1:4] for sample in samples)
        self.assertEqual(*({key: count for key, count in side.items() if only_module in (None, key[2])}
                           for side in (ours, theirs)))

    def check(self, *flag_sets, output="perf.data"):
        for flags in flag_sets:
            with self.subTest(flags):
                self.record_with(flags, output)
                self.assert_agrees()

    def test_counters_of_a_whole_cpu_are_not_followed_by_thread(self):
        self.record_with("-a -e cpu-clock:S")
        self.assert_totals(self.summary(), self.perf_samples())

    def test_a_mistyped_flag_or_event_fails_instead_of_skipping(self):
        for flags in ("--cal-graph fp", "--call-graph dwraf", "-e cpu-clok"):
            try:
                self.assertRaisesRegex(AssertionError, "perf record", self.record_with, flags)
            except unittest.SkipTest:
                self.fail(f"{flags} was skipped")

    def test_call_graphs(self):
        self.check("", "-g", "--call-graph dwarf,1024", "-g --all-user", "-g --kernel-callchains")

    def test_sample_fields(self):
        self.check("-g -d --phys-data --data-page-size --code-page-size --sample-cpu -W -R --transaction",
                   "--call-graph dwarf,512 --intr-regs --all-cgroups --sample-identifier",
                   "-c 300000 --no-period", "--per-thread -g", "--per-thread --no-timestamp")

    def test_side_records(self):
        self.check("-g --switch-events --namespaces -k mono", "--buildid-mmap", "-s", "--no-inherit")

    def test_several_events(self):
        self.check("-e cpu-clock,page-faults -g", "-e dummy -e task-clock/period=200000/",
                   "-e cpu-clock/call-graph=dwarf,stack-size=512/ -e page-faults/period=7,call-graph=no/")

    def test_group_reads(self):
        self.check("-e {cpu-clock,page-faults}:S -g", "-e {cpu-clock,task-clock,cs}:S --running-time")

    def test_tracepoints(self):
        self.check("-e sched:sched_switch -e cpu-clock -g")
        self.check("-e sched:sched_switch", output="-")

    def test_compression(self):
        self.check("-z -g", "--compression-level=9 --call-graph dwarf -m 64")

    def test_pipes(self):
        self.check("-g", "-e cpu-clock,page-faults", output="-")

    def test_a_directory(self):
        self.check("--threads -g", "--threads -z")

    def test_overwritten_buffers(self):
        self.check("--overwrite -g", "-e dummy -e cpu-clock/overwrite,period=50000/ -m 4")

    def test_the_whole_system(self):
        self.record_with("-a -g")
        self.assert_agrees(only_module=str(self.workload))

    def test_a_live_compressed_pipe(self):
        self.command("bash", "-o", "pipefail", "-c",
                     'perf record -q --no-bpf-event -e cpu-clock -g -z -o - "$0" '
                     '| tee perf.data | "$1" - -o out.folded --summary live.json', self.workload, PERFCONV)
        summary = json.loads((self.dir / "live.json").read_text())
        self.assertFalse(summary["incomplete"])
        self.assertEqual(parse_folded((self.dir / "out.folded").read_text()), self.folded("perf.data"))
        self.assert_totals(summary, self.perf_samples())

    def test_losses_are_counted_once(self):
        """The workload stops perf for a while, so that its one small buffer overflows."""
        self.record("--per-thread", "-m", "1", "-c", "20000", "--", "sh", "-c",
                    "spin() { i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; }; "
                    "kill -STOP $PPID; spin; kill -CONT $PPID; sleep 0.3; spin")
        dump = self.command("perf", "report", "-D").stdout
        told, summed = (sum(map(int, re.findall(pattern, dump)))
                        for pattern in (r"PERF_RECORD_LOST: id:\d+: lost:(\d+)", r"lost samples :(\d+)"))
        self.assertGreater(max(told, summed), 0)
        self.assertEqual(self.summary("--strict", status=3)["lost"], max(told, summed))

    def test_a_killed_perf_leaves_its_samples(self):
        path = self.dir / "perf.data"
        loop = "while kill -0 $PPID; do :; done"
        with subprocess.Popen(["perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock", "-m", "4",
                               "-o", path, "sh", "-c", loop],
                              env=self.env, stderr=subprocess.DEVNULL) as perf:
            while perf.poll() is None and not (path.exists() and path.stat().st_size > 30000):
                time.sleep(0.01)
            perf.send_signal(signal.SIGKILL)
        content = path.read_bytes()
        at, count = int.from_bytes(content[40:48], sys.byteorder), 0
        while at + 8 <= len(content):
            kind, _, size = struct.unpack_from("=IHH", content, at)
            at += size
            count += kind == 9 and at <= len(content)
        summary = self.summary("--strict", status=3)
        self.assertEqual(summary["events"][0]["samples"], count)
        self.assertIn("killed", summary["warnings"][0])

    def test_counts_of_perf_stat_are_refused_by_name(self):
        self.command("perf", "stat", "record", "-e", "cpu-clock", "-o", "perf.data", "true")
        self.assertIn("perf stat record", self.perfconv(status=1).stderr)
        piped = self.command("perf", "stat", "record", "-e", "cpu-clock", "-o", "-", "true", binary=True)
        refusal = self.perfconv("-", input=piped.stdout, binary=True, status=1).stderr
        self.assertIn(b"perf stat record", refusal)
