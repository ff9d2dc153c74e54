"""One command gives whole, named stacks, and the program does not notice."""

import os
import re
import shutil

from harness import FIXTURES, needs, needs_namespaces
from live import OUTPUTS, LiveCase

WHOLE_SHOP = r"^shop;_start;.*;main;serve;(parse|render|store);"
SPINS = r"^{0};_start;.*;main;{0}_work"


@needs("gcc")
class Targets(LiveCase):
    def server(self, name):
        return self.start(self.spinner(f"{name}_work", name, "-DSERVE", "-fomit-frame-pointer"))

    def test_a_c_program_without_frame_pointers(self):
        shop = self.shop()
        before = set(self.dir.iterdir())
        self.live("--strict", "--keep-arguments", "-o", "out.txt", "--", shop, "slower")
        with self.statistically():
            self.assertGreater(self.share(WHOLE_SHOP), 0.9)
            self.assertAlmostEqual(self.share("checksum"), 240 / 340, delta=0.15)
        self.assertIn("Command: ./shop slower\n", (self.dir / "out.txt").read_text())
        self.assertEqual({path.name for path in set(self.dir.iterdir()) - before},
                         {"out.folded", "out.txt", "summary.json"})

    @needs("/usr/bin/python3")
    def test_a_python_script_with_stacks_deeper_than_perfs_default(self):
        script = self.source("deep.py", "def down(n):\n"
                                        "    return sum(map(down, [n - 1])) if n else sum(range(15000000))\n"
                                        "down(20)\n")
        whole = r"^python3;_start;.*;Py_BytesMain;(.*;_PyEval_EvalFrameDefault){20}"
        self.live("--", "/usr/bin/python3", script)
        with self.statistically():
            self.assertGreater(self.share(whole), 0.7)
        self.live("--perf-args", "--call-graph dwarf", "--", "/usr/bin/python3", script)
        self.assertEqual(self.share(whole), 0)

    @needs("node")
    def test_a_jitdump_is_read_when_it_is_complete_and_so_it_is_under_perfs_own_pipe(self):
        node = f"node --perf-prof --no-turbo-inlining '{FIXTURES}/questions/shop.js'"
        piped = f"perf record --no-bpf-event -e cpu-clock -k mono -g -o - {node} | perfconv -"
        for line in (f"perfconv --record {' '.join(OUTPUTS)} -- {node}", f"{piped} {' '.join(OUTPUTS)}"):
            self.command("sh", "-c", line)
            with self.statistically():
                self.assertGreater(self.share("JS:.?checksum"), 0.1)
            self.assertEqual([found for found in self.told()["findings"] if "jitdump" in str(found)], [])

    def test_a_running_server_is_recorded_for_the_duration_and_left_running(self):
        server = self.server("server")
        self.live("--pid", server.pid, "--duration", "0.4", "-e", "cpu")
        with self.statistically():
            self.assertGreater(self.share(SPINS.format("server")), 0.9)
            self.assertLess(sum(self.stacks().values()), 2e9)
        self.assertIsNone(server.poll())

    def test_with_a_pid_the_command_is_not_recorded_and_the_servers_children_are(self):
        os.mkfifo(self.dir / "requests")
        server = self.start("sh", "-c", f"echo ready; read line < requests; {self.shop()}; echo > requests")
        self.spinner("client_work", "client")
        self.live("--pid", server.pid, "--", "sh", "-c", "./client; echo > requests; read line < requests")
        with self.statistically():
            self.assertGreater(self.share(WHOLE_SHOP), 0.8)
        self.assertEqual(self.share("client"), 0)

    def test_the_whole_machine(self):
        self.need_paranoia(0)
        self.server("bystander")
        self.live("--all-cpus", "--duration", "500ms")
        with self.statistically():
            self.assertGreater(self.share(SPINS.format("bystander"), comm="bystander"), 0.9)

    def test_wall_time_has_the_sleep_and_none_of_ours(self):
        self.need_paranoia(1)
        self.live("-e", "wall", "--", "sleep", "0.3")
        asleep = sum(weight for stack, weight in self.stacks().items() if "nanosleep" in str(stack))
        with self.statistically():
            self.assertGreater(asleep, 0.29e9)
        self.assertNotIn("asleep_at_start", {found["code"] for found in self.told()["findings"]})


@needs("gcc")
class Choices(LiveCase):
    def chosen(self, *arguments, **options):
        stderr = self.live("-v", *arguments, "--", self.shop(), **options).stderr
        return re.findall(r"^perfconv: running \S+ record (.*)", stderr, re.M)

    def test_the_command_that_is_printed_is_the_one_that_runs(self):
        self.wrap_perf('echo "$@" > words; exec "$REAL" "$@"')
        [line] = self.chosen()
        self.assertEqual(f"record {line}\n", (self.dir / "words").read_text())
        counts = self.command("perf", "stat", "-e", "cycles", "true", status=None)
        event = "cpu-clock" if counts.returncode or "not supported" in counts.stderr else "cycles"
        for words in (f"-e {event} ", "--call-graph dwarf,32768", "-k mono", "--buildid-mmap"):
            self.assertIn(words, line)

    def test_the_users_words_overrule_ours(self):
        [line] = self.chosen("--perf-args", "-g  -e 'task-clock'", "--perf-args=--count=2000000")
        self.assertNotRegex(line, "dwarf|-F|cpu-clock|cycles")
        [event] = [event for event in self.told()["events"] if event["samples"]]
        self.assertRegex(event["name"], "^task-clock")
        self.assertEqual(event["period"], 2000000 * event["samples"])

    def test_an_old_perf_gets_no_option_that_it_lacks(self):
        self.wrap_perf('case "$*" in *--control* | *--buildid-mmap*) exit 129 ;;\n'
                       '"record -h") "$REAL" "$@" 2>&1 | grep -v -e --control -e --buildid-mmap ;;\n'
                       '*) exec "$REAL" "$@" ;; esac')
        self.assertIn("--no-buffering", self.chosen()[0])
        with self.statistically():
            self.assertGreater(self.share(WHOLE_SHOP), 0.8)

    def test_a_buffer_that_is_refused_is_tried_smaller(self):
        self.wrap_perf('case "$*" in "record -h" | *"-m 256K"*) exec "$REAL" "$@" ;; esac\n'
                       'echo "Permission error mapping pages." >&2; exit 255')
        self.assertRegex(self.chosen()[-1], "-F 127 .* -m 256K")
        with self.statistically():
            self.assertGreater(self.share(WHOLE_SHOP), 0.5)

    def test_nothing_is_lost_while_the_converter_is_stalled(self):
        """The samples are more than perf's buffer and the pipes hold."""
        self.spinner("work", "app", "-DSERVE")
        self.live("--strict", "-e", "cpu", "--", "sh", "-c",
                  "kill -STOP $US; (ulimit -t 2; exec ./app); kill -CONT $US",
                  launcher=("sh", "-c", 'US=$$ exec "$@"', "sh"))
        with self.statistically():
            self.assertGreater(sum(self.stacks().values()), 1.7e9)


@needs("gcc")
class TheProgram(LiveCase):
    def test_it_has_its_own_streams_descriptors_environment_and_signals(self):
        script = (f"{self.shop()}; cat; echo aside >&2; ls /proc/$$/fd; env; "
                  "exec grep -E 'Sig(Blk|Ign)' /proc/self/status")
        alone = self.command("sh", "-c", script, input="typed\n")
        recorded = self.live("-q", "--no-runtime-flags", "--", "sh", "-c", script, input="typed\n")
        self.assertEqual((recorded.stdout, recorded.stderr), (alone.stdout, "aside\n"))

    def test_its_arguments_meet_no_shell_and_the_report_follows_its_output(self):
        words = ("$HOME; *", "", "-o", "--")
        output = self.perfconv("--record", "--", "sh", "-c", f'printf "<%s>" "$@"; {self.shop()}', "sh",
                               *words).stdout
        self.assertRegex(output, r"(?s)^<\$HOME; \*><><-o><-->\w+.* checksum\n")

    def test_its_failure_is_status_4_and_its_profile_is_written(self):
        shop = self.shop()
        for ending, fate, options in (("exit 7", "exited with status 7", ("-q",)),
                                      ("kill -KILL $$", "died of signal 9", ("--min-symbolized", "100"))):
            result = self.live(*options, "--", "sh", "-c", f"{shop}; {ending}", status=4)
            self.assertEqual(result.stderr.count(f"perfconv: sh {fate}"), 1)
            with self.statistically():
                self.assertGreater(self.share(WHOLE_SHOP), 0.7)
            self.assertIn("command_failed", {found["code"] for found in self.told()["findings"]})

    def test_its_failure_is_told_even_without_a_sample(self):
        result = self.live("--perf-args", "-e cpu-clock -c 10000000000", "--", "false", status=1)
        self.assertRegex(result.stderr, "no samples.*\nperfconv: false exited with status 1\n")


@needs("gcc")
class VanishingFiles(LiveCase):
    def setUp(self):
        super().setUp()
        self.spinner("brief_work", "brief", "-DSERVE")

    def assert_named(self, *command):
        for options in ((), ("--perf-args", "-g")):
            with self.subTest(options):
                self.live(*options, "--", *command)
                with self.statistically():
                    self.assertGreater(self.share(";main;brief_work", comm="app"), 0.9)

    def test_a_deleted_build_product_keeps_its_names(self):
        self.assert_named("sh", "-c", "cp brief app; timeout 1 ./app; rm app")

    @needs_namespaces
    def test_a_container_that_is_gone_keeps_its_names(self):
        (self.dir / "root").mkdir()
        self.assert_named("unshare", "-mpf", "--mount-proc", "sh", "-c",
                          "mount -t tmpfs none root; cp brief root/app; timeout 1 root/app; true")

    @needs("node")
    @needs_namespaces
    def test_so_does_its_generated_code(self):
        shutil.copy(FIXTURES / "questions/shop.js", self.dir)
        for option in ("--perf-basic-prof", "--perf-prof"):
            self.live("--perf-args=-g", "--", "unshare", "-mpf", "--mount-proc", "sh", "-c",
                      f"exec < shop.js; mount -t tmpfs none /tmp; cd /tmp; "
                      f"node {option} --no-turbo-inlining -")
            with self.statistically():
                self.assertGreater(self.share("JS:.?checksum"), 0.1, option)
