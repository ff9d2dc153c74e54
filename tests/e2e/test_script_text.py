"""The text of perf script as an input: as perf prints it, as older versions did, and as people pass it on."""

import gzip
import json
import os
import re
from collections import Counter

from harness import Case, needs

PROGRAM = r"""
#include <sys/prctl.h>
volatile long sink;
inline __attribute__((always_inline)) void inner(void) { for (int i = 0; i < 20000000; i++) sink += i; }
__attribute__((noinline)) void work(void) { inner(); sink++; }
int main(void) { prctl(PR_SET_NAME, "dd 1: [2] 3"); work(); return 0; }
"""


def frame(address, name, module="/opt/app"):
    return f"\t{address:16x} {name} ({module})\n"


def sample(heading, *frames):
    return f"{heading} \n{''.join(frames)}\n"


MAIN, PARSE = frame(0x1100, "main+0x1c"), frame(0x1200, "parse+0x8")
READ = frame(0xffffffff81000010, "ksys_read+0x10", "[kernel.kallsyms]")
CLEAN = (sample("app     7 [000]    51.250000:        100 cycles:ppu:", PARSE, MAIN)
         + sample("dd     8 [001]    51.500000:         20 cycles:ppu:", READ, PARSE, MAIN)
         + sample("app     7 [001]    52.250000:          3 cycles:ppu:", MAIN))
STACKS = {("app", "main", "parse"): 100, ("dd", "main", "parse", "ksys_read"): 20, ("app", "main"): 3}


class TextCase(Case):
    def write(self, text, name="out.perf"):
        (self.dir / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def stacks(self, text, *options):
        return self.folded(self.write(text), *options)

    def findings(self, text):
        return {found["code"]: found for found in self.summary(self.write(text))["findings"]}


@needs("gcc")
class AsPerfPrintsIt(TextCase):
    def setUp(self):
        super().setUp()
        self.command("gcc", "-O1", "-g", "-fno-omit-frame-pointer", self.source("a.c", PROGRAM),
                     "-o", "app")

    def printed(self, *options):
        return self.write(self.command("perf", "script", *options).stdout)

    def by_leaf(self, *arguments):
        weights = Counter()
        for stack, weight in self.folded("--no-inline", "--group", "tid", *arguments).items():
            weights[re.sub(r"-\S+/", "/", stack[0]), stack[-1]] += weight
        return weights

    def test_each_choice_of_fields_gives_the_weights_of_the_recording(self):
        for graph in ((), ("-g",)):
            # With --show-round-events perf does not sort, and has no names for what ran on another CPU.
            self.record(*graph, "-F", "2000", "--sample-cpu", "./app", events=("-e", "cpu-clock:u"),
                        preexec_fn=lambda: os.sched_setaffinity(0, {max(os.sched_getaffinity(0))}))
            weights, samples = self.by_leaf("perf.data"), self.by_leaf("perf.data", "--weight", "samples")
            work = [key for key in weights if key[1] == "work"]
            self.assertRegex(work[0][0], r"^dd_1:_\[2\]_3/\d+$")
            for options in ("", "--header --ns", "-F +pid,+misc", "-F +srcline", "--reltime", "-F -time",
                            "--show-mmap-events --show-task-events --show-round-events", "-F -event,-cpu",
                            "-F comm,tid,period,ip,sym", "-F comm,pid,tid,time,ip,sym,dso",
                            "-F comm,tid,event,ip,sym", "-F comm,tid,ip,sym,dso"):
                with self.subTest(graph=graph, options=options):
                    text = self.printed(*options.split())
                    expected = samples if "-F comm" in options and "period" not in options else weights
                    found = self.by_leaf(text)
                    self.assertEqual((found[work[0]], found.total()), (expected[work[0]], expected.total()))
                    self.assertLessEqual(self.codes(text), {"text_lacks", "text_without_names"})
            found = self.folded(self.printed("-F", "ip,sym"), "--no-inline")
            self.assertEqual(sum(found.values()), samples.total())

    def test_inline_frames_and_their_lines(self):
        self.record("--call-graph", "dwarf", "./app", events=("-e", "cpu-clock:u"))
        for options, ending in (((), ("main", "work", "inner_[i]")),
                                (("-F", "+srcline"), ("main a.c:6", "work a.c:5", "inner a.c:4_[i]"))):
            stacks = self.folded(self.printed(*options), "--annotate", "--lines")
            self.assertEqual(max(stacks, key=stacks.get)[-3:], ending)


class TheModel(TextCase):
    def test_filters_merges_and_comparisons(self):
        self.assertEqual(self.stacks(CLEAN), STACKS)
        for options, weight in ((("--cpu", "1"), 23), (("--time", "0.1,0.5"), 20), (("--tid", "7"), 103),
                                (("--comm", "dd"), 20), (("-e", "cycles:u", "out.perf"), 246)):
            self.assertEqual(sum(self.stacks(CLEAN, *options).values()), weight, options)
        self.assertEqual(self.stacks(CLEAN, "--no-kernel")["dd", "main", "parse"], 20)
        base = self.write(CLEAN.replace(" 100 ", " 400 "), "base.perf")
        compared = self.perfconv("out.perf", "--base", base, "-f", "folded").stdout
        self.assertIn("app;main;parse 400 100\n", compared)

    def test_a_timeline_has_the_times_and_an_archive_the_rest(self):
        header = "# ========\n# hostname : far-away\n# perf version : 3.13.11\n# ========\n#\n"
        self.perfconv(self.write(header + CLEAN), "--timestamps", "-o", "a.pb.gz", "-o", "trace.json")
        events = json.loads((self.dir / "trace.json").read_text())["traceEvents"]
        self.assertLessEqual({"main", "parse", "ksys_read"}, {event["name"] for event in events})
        self.assertEqual(self.folded("a.pb.gz", "--time", "0.9,"), {("app", "main"): 3})
        self.assertIn("on far-away by perf 3.13.11", self.perfconv("a.pb.gz", "-f", "report").stdout)

    def test_a_process_goes_by_its_main_thread(self):
        text = sample("pool 1     7/9     1.000000: cs:", MAIN) + sample("app 7/7 2.000000: cs:", MAIN)
        self.assertEqual(self.stacks(text, "--where", "process=app", "--group", "tid"),
                         {("pool_1-7/9", "main"): 1, ("app-7/7", "main"): 1})

    def test_no_file_of_this_machine_names_what_the_text_does_not(self):
        text = sample("sh 7 cycles:", frame(0x3a000, "[unknown]", "/lib/x86_64-linux-gnu/libc.so.6"))
        self.perfconv(self.write(text), "-o", "a.pb.gz")
        self.assertEqual(self.folded("a.pb.gz"), {("sh", "[libc.so.6]"): 1})
        self.assertIn("text_without_names", self.codes("a.pb.gz"))
        self.assertEqual(self.stacks(text, "--unnamed", "address"), {("sh", "[libc.so.6+0x3a000]"): 1})

    def test_a_high_address_is_the_kernels_only_inside_the_user_frames(self):
        high = frame(0xffffffff81000010, "[unknown]", "[unknown]")
        self.assertEqual(self.stacks(sample("app 7 cycles:", high, MAIN, high)),
                         {("app", "[unknown]", "main", "[kernel.kallsyms]"): 1})

    def test_a_chain_at_the_depth_limit_is_marked(self):
        [stack] = self.stacks(sample("app 7 1.000000: cycles:", *[PARSE] * 127))
        self.assertEqual(stack, ("app", "[truncated]", *["parse"] * 127))


class Spellings(TextCase):
    def test_names_and_modules(self):
        for name, module, expected in (
                ("std::function<int (int, int)>::operator()+0x4", "/opt/app", None),
                ("(anonymous namespace)::run(Task*, int (*)(int)) const", "/opt/my app (2)/a",
                 "(anonymous namespace)::run"),
                ("go/parser.(*parser).next+0x1f", "./go (deleted)", None),
                ("_ZN10JavaThread3runEv", "/opt/libjvm.so+0x1234", "JavaThread::run"),
                ("tcp_grow.isra.27+0x3", "/lib/modules/4.1/build/vmlinux", "tcp_grow_[k]"),
                ("ext4_map+0x3", "/lib/modules/6.1/ext4.ko.xz", "ext4_map_[k]"),
                ("int a.B.c(byte[], int)", "/tmp/perf-7.map", "int a.B.c(byte[], int)_[j]"),
                ("RegExp: (/a|[b]) c", "/tmp/perf-7.map", "RegExp: (/a|[b]) c_[j]"),
                ("", "/opt/libz.so", "[libz.so]"), ("[unknown]", "[unknown]", "[unknown]")):
            with self.subTest(name):
                stacks = self.stacks(sample("app 7 cycles:", frame(0x1234, name, module)), "--annotate")
                self.assertEqual(list(stacks), [("app", expected or name.rpartition("+")[0])])

    def test_first_lines(self):
        for heading, thread, weight in (
                ("V8 Worker 2 24636/25607 [000] 94564.109216: 100 cycles:", "V8_Worker_2-24636/25607", 100),
                ("kworker/0:1H    12 [000]     5.000000: sched:sched_wakeup: comm=a 1.000000: pid=3",
                 "kworker/0:1H-?/12", 1),
                ("swapper     0 [000]     5.000000: sched_switch: prev_comm=swapper", "swapper-?/0", 1),
                (":-1    -1 [001]     5.000000:          7 cpu_core/cycles:P/:", ":-1-?/?", 7),
                ("worker 1     5.000000: cpu-clock:", "worker_1-?/?", 1),
                ("worker 1 15294 cpu-clock:", "worker_1-?/15294", 1),
                ("worker 1      15294 cpu-clock:", "worker_1-?/?", 15294),
                ("#1 42 2026-01-31 09:30:00.000001 5.000000: 9 cycles:", "#1-?/42", 9),
                ("app 42 5.000000: 1 page-faults:     55d0ff81d060 table+0x8 (/opt/app)", "app-?/42", 1)):
            with self.subTest(heading):
                stacks = self.stacks(sample(heading, MAIN), "--group", "tid")
                self.assertEqual(stacks, {(thread, "main"): weight})

    def test_simpleperf_may_not_pad_its_microseconds(self):
        text = "".join(f"app\t7 [000] {time}:\t\t{period} cycles:\n        1100\tmain (/opt/app)\n\n"
                       for time, period in (("5.999000", 1), ("6.900", 20), ("6.100000", 300)))
        self.assertEqual(self.stacks(text), {("app", "main"): 321})
        self.assertEqual(self.stacks(text, "--time", "0,0.01"), {("app", "main"): 21})

    def test_samples_without_periods_are_only_counted(self):
        report = self.perfconv(self.write(sample("app 7 cycles:", MAIN) * 2)).stdout
        self.assertEqual(report.splitlines()[0], "cycles: 2 samples")

    def test_samples_of_one_line(self):
        text = ("              dd     7     5.000000:          2 page-faults:"
                "     55d0ff81d060 table+0x8 (/opt/app)      555ec9e981a7 work+0x17 (/opt/app)\n"
                "              dd     7     5.000001: raw_syscalls:sys_exit: NR 0 = 1\n")
        self.assertEqual(self.stacks(text), {("dd", "work"): 2})
        self.assertEqual(self.stacks(text, "-e", "sys_exit"), {("dd", "[unknown]"): 1})


class AsPeopleHaveIt(TextCase):
    def test_what_changes_nothing(self):
        for name, text in {"crlf": CLEAN.replace("\n", "\r\n"), "bom": "\ufeff" + CLEAN,
                           "spaces": CLEAN.expandtabs(4),
                           "squeezed": re.sub(r"(?m)^ ", "", re.sub(r"[ \t]+", " ", CLEAN)),
                           "no last line end": CLEAN.rstrip(), "no blank lines": CLEAN.replace("\n\n", "\n"),
                           "gzip": gzip.compress(CLEAN.encode())}.items():
            with self.subTest(name):
                self.assertEqual(self.stacks(text), STACKS)
                self.assertEqual(set(self.findings(text)), {"text_lacks"})
        piped = self.perfconv("-", "-f", "folded", input=CLEAN * 3000).stdout
        self.assertIn("app;main;parse 300000\n", piped)

    def test_messages_in_between_are_counted(self):
        warning = "Failed to open /a, continuing without symbols\n"
        text = "Here it is:\n" * 40 + CLEAN.replace(READ, READ + warning)
        self.assertEqual(self.stacks(text, "--strict"), STACKS)
        skipped = self.findings(text)["text_skipped"]
        self.assertEqual((skipped["count"], skipped["size"], skipped["detail"]), (41, 1, "Here it is:"))

    def test_losses_are_told(self):
        text = CLEAN + "app 7 [001] 53.000000: PERF_RECORD_LOST lost 12\n"
        self.assertEqual(self.findings(text)["lost"]["count"], 12)

    def test_a_frame_that_cannot_be_read_gives_no_false_name_or_call(self):
        for broken in ("\t????\n", "    1200\xa0parse\xa0(/opt/app)\n",
                       PARSE[:21] + "Failed to open /a\n" + PARSE[21:]):
            text = CLEAN.replace(READ + PARSE, READ + broken)
            self.assertEqual(self.stacks(text)["dd", "main", "[unknown]", "ksys_read"], 20)
            self.assertEqual(self.findings(text)["text_damaged"]["size"], 7)
            self.perfconv("out.perf", "--strict", status=3)

    def test_text_that_is_cut_at_either_end(self):
        self.assertEqual(self.stacks(PARSE + MAIN + "\n" + CLEAN), STACKS)
        self.assertEqual(self.findings(PARSE + MAIN + "\n" + CLEAN)["text_damaged"]["count"], 2)
        last = sample("app     7 [001]    53.000000:       5000 cycles:ppu:", PARSE, MAIN)
        for length in (2, 26, 30, 45, 54, 60, 75, len(last) - 5):
            with self.subTest(last[:length]):
                self.assertEqual(self.stacks(CLEAN + last[:length]), STACKS)
                self.assertEqual(self.findings(CLEAN + last[:length])["text_cut_short"]["size"], 13)
        self.assertEqual(self.findings(CLEAN + last.replace(MAIN + "\n", ""))["text_may_be_cut"]["size"], 13)
        self.assertIn("end_unreadable", self.findings(gzip.compress(CLEAN.encode() * 999)[:-20]))

    def test_a_cut_line_takes_no_whole_sample_with_it(self):
        line = f"app 7 5.000000: 2 cycles: {MAIN[1:]}"
        self.assertEqual(self.stacks(line * 2 + line[:10]), {("app", "main"): 4})
        self.perfconv("out.perf", "--strict", status=3)

    def test_refusals_name_the_cause(self):
        for text, cause in ((CLEAN.encode("utf-16"), "UTF-16"), (CLEAN.replace("\n", "\r"), "CR alone"),
                            ("# captured on: Monday\n#\n", "no whole sample"),
                            (CLEAN + "x" * (5 << 20), "line 13 is longer than the limit")):
            self.assertIn(cause, self.perfconv(self.write(text), status=1).stderr)
