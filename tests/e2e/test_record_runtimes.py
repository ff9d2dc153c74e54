"""The bare command of a runtime gives the program's own functions, and leaves nothing behind."""

import os
import re
import shutil
import unittest
from pathlib import Path

from harness import FIXTURES, ROOT, Case, needs, needs_namespaces
from live import OUTPUTS, LiveCase
from perf_data import USER, Event, Recording
from pythons import python_before, python_from
from terminal import on_terminal

PROGRAMS = FIXTURES / "runtimes"
SETTINGS = ("NODE_OPTIONS", "JAVA_TOOL_OPTIONS", "PYTHONPERFSUPPORT", "DOTNET_PerfMapEnabled",
            "DOTNET_PerfMapShowOptimizationTiers")
DOTNET = ROOT / "build-dotnet/lib/dotnet/dotnet"
SPIN = "i=0; while [ $i -lt 10000 ]; do i=$((i + 1)); done"
NEW_PYTHON, OLD_PYTHON = python_from(13), python_before(12)


class RuntimeCase(LiveCase):
    def setUp(self):
        super().setUp()
        # With the last, Node.js spends its first tenth of a second on certificates.
        for name in (*SETTINGS, "NODE_EXTRA_CA_CERTS"):
            self.env.pop(name, None)

    def map_of(self, pid):
        path = Path(f"/tmp/perf-{int(pid)}.map")
        self.addCleanup(path.unlink, missing_ok=True)
        return path

    def logs(self):
        return [*self.dir.rglob("*.log")]

    def live_with_pid(self, *command, options=()):
        """Gives the path of the program's map."""
        self.live(*options, "--", "sh", "-c", 'echo $$ > pid; exec "$@"', "sh", *command)
        return self.map_of((self.dir / "pid").read_text())

    def assert_shares(self, heavy, light):
        self.assertGreater(self.share(light), 0)
        with self.statistically():
            both = self.share(heavy) + self.share(light)
            self.assertGreater(both, 0.5)
            self.assertAlmostEqual(self.share(heavy) / both, 0.75, delta=0.08)

    def sentence(self, code):
        sentences = [found["message"] for found in self.told()["findings"]
                     if code in (found["code"], found["detail"])]
        return sentences[0] if sentences else None

    def advice(self, code):
        """The words of each command or setting that the finding quotes."""
        return [quoted.split() for quoted in re.findall("`(.*?)`", self.sentence(code))]


class Environment(RuntimeCase):
    def seen(self, *options):
        lines = self.live(*options, "--", "sh", "-c", f"{SPIN}; env").stdout.splitlines()
        return {name: value for name, _, value in (line.partition("=") for line in lines) if name in SETTINGS}

    def test_the_users_settings_come_last_or_stand_alone(self):
        self.assertEqual(self.seen()["DOTNET_PerfMapEnabled"], "3")
        theirs = {"NODE_OPTIONS": "--no-warnings", "JAVA_TOOL_OPTIONS": "-Xss1m", "PYTHONPERFSUPPORT": "0",
                  "DOTNET_PerfMapEnabled": "0"}
        self.env.update(theirs)
        seen = self.seen()
        self.assertEqual({name: seen[name].split()[-1] for name in theirs}, theirs)
        self.assertIn("--perf-basic-prof", seen["NODE_OPTIONS"].split())
        self.assertIn("-XX:+DumpPerfMapAtExit", seen["JAVA_TOOL_OPTIONS"].split())
        self.assertEqual(self.seen("--no-runtime-flags"), theirs)
        self.assertIn("needs --record", self.perfconv("--no-runtime-flags", status=2).stderr)

    def test_a_command_that_is_not_recorded_is_left_alone(self):
        server = self.start("sh", "-c", "echo ready; while :; do :; done")
        self.assertEqual(self.seen("--pid", server.pid), {})

    def test_a_strangers_map_and_log_stay(self):
        stranger = self.start("sh", "-c", "echo ready; exec sleep 600").pid
        self.live("--", "sh", "-c", f"echo 1 1 f > {self.map_of(stranger)}; "
                                    f"echo new,a > isolate-0x1-{stranger}-v8.log; {SPIN}")
        self.assertTrue(self.map_of(stranger).exists())
        self.assertEqual(len(self.logs()), 1)


@needs("node", "npm")
class Node(RuntimeCase):
    SHARES = (r"JS:.main .*;JS:.heavy ", r"JS:.main .*;JS:.light ")

    def test_the_bare_command(self):
        perf_map = self.live_with_pid("node", PROGRAMS / "shares.js", 50)
        self.assert_shares(*self.SHARES)
        self.assertEqual((perf_map.exists(), self.logs()), (False, []))

    def test_below_npm_in_other_folders_and_with_a_worker(self):
        (self.dir / "app/later").mkdir(parents=True)
        self.source("app/package.json", '{"scripts": {"start": "node main.js"}}')
        self.source("app/main.js", f"""console.log(process.pid); process.chdir('later');
            new (require('worker_threads').Worker)('{PROGRAMS}/shares.js', {{argv: [10]}});""")
        self.env.update(npm_config_logs_max="0", npm_config_update_notifier="false")
        pid = self.live("--perf-args=-g", "--", "sh", "-c", "cd app; npm start --silent").stdout
        self.assertGreater(self.share(self.SHARES[0]), 0)
        self.assertEqual((self.map_of(pid).exists(), self.logs()), (False, []))

    def test_what_the_user_asked_for_stays(self):
        self.assertTrue(self.live_with_pid("node", "--perf-basic-prof", "-e", "").exists())
        self.assertEqual(self.logs(), [])
        self.assertFalse(self.live_with_pid("node", "--prof", "-e", "").exists())
        self.assertIn("profiler,", self.logs()[0].read_text())

    def test_a_recording_that_is_kept_keeps_its_map(self):
        self.live_with_pid("node", PROGRAMS / "shares.js", 5, options=("-o", "kept.data"))
        self.assertIn("JS:~heavy", self.perfconv("kept.data", "-f", "folded").stdout)

    @needs_namespaces
    def test_in_a_folder_that_cannot_be_written_its_output_stays_its_own(self):
        (self.dir / "fixed").mkdir()
        script = ('mount -t tmpfs -o ro none fixed; cd fixed; '
                  'exec perfconv --record -o ../out.folded -- "$@"')
        for shell in ((), ("env",)):
            result = self.command("unshare", "-m", "sh", "-c", script, "sh", *shell, "node",
                                  PROGRAMS / "shares.js", 5)
            self.assertEqual(result.stdout, "")
            self.assertEqual(self.share(self.SHARES[0]) > 0, not shell)

    def test_code_that_takes_the_place_of_other_code(self):
        def misnamed():
            return self.share(r"^early;.*;JS:.late_|^late;.*;JS:.early_")

        program = ("--expose-gc", PROGRAMS / "reuse.js")
        self.record_runtime("-g", "node", "--perf-basic-prof", *program)
        self.perfconv(*OUTPUTS)
        self.assertEqual(misnamed(), 0)
        self.assertIn("`perfconv --record`", self.sentence("perf_map_reused"))
        undecided = self.share(r";\[JS:.* or ")
        self.live("--", "node", *program)
        with self.statistically():
            self.assertEqual(misnamed(), 0)
            self.assertLess(self.share(r";\[JS:.* or "), undecided / 2)

    def test_the_cure_for_one_that_runs_already(self):
        def attach(*words):
            server = self.start(*words, PROGRAMS / "shares.js", "serve")
            self.live("--pid", server.pid, "--duration", "0.3")
            server.kill()
            self.assertEqual(server.stdout.read(), "")
            return self.map_of(server.pid)

        attach("node")
        perf_map = attach(*self.advice("perf_map_absent")[0])
        self.assert_shares(*self.SHARES)
        self.assertEqual((perf_map.exists(), self.logs()), (True, []))


@needs("java", "javac", "jcmd")
class Java(RuntimeCase):
    runs_as_one = True
    SHARES = (r"Shares\.heavy", r"Shares\.light")
    classes = None

    def setUp(self):
        super().setUp()
        if not Java.classes:
            self.command("javac", "-d", ".", PROGRAMS / "Shares.java")
            Java.classes = (self.dir / "Shares.class").read_bytes()
        (self.dir / "Shares.class").write_bytes(Java.classes)

    def test_the_bare_command(self):
        perf_map = self.live_with_pid("java", "Shares", 30)
        self.assert_shares(*(f";JavaMain;.*{share}" for share in self.SHARES))
        self.assertFalse(perf_map.exists())

    @needs("mvn")
    def test_below_maven(self):
        self.live("--perf-args=-g", "--", "mvn", "--offline", "--version")
        self.assertGreater(self.share(r"JavaMain;.* java\.\w+\.\w+\.\w+\("), 0)

    def test_one_that_is_left_running_is_asked(self):
        script = "mkfifo pipe; java Shares serve > pipe 2>&1 & echo $! > pid; exec grep -q ready pipe"
        try:
            self.live("--", "sh", "-c", script)
        finally:
            os.kill(int((self.dir / "pid").read_text()), 9)
        self.assertGreater(self.share(self.SHARES[0]), 0)

    def test_one_that_runs_already_is_asked_unless_that_is_forbidden(self):
        server = self.start("java", "Shares", "serve")
        attach = ("--pid", server.pid, "--duration", "0.4")
        self.live(*attach)
        self.assert_shares(*self.SHARES)
        self.assertFalse(self.map_of(server.pid).exists())
        self.live(*attach, "--no-runtime-flags")
        self.assertEqual(self.share("Shares"), 0)
        self.command(*(server.pid if word == "PID" else word for word in self.advice("perf_map_absent")[1]))
        self.live(*attach, "--no-runtime-flags")
        self.assertGreater(self.share(self.SHARES[0]), 0)
        self.assertTrue(self.map_of(server.pid).exists())

    def test_the_cure_starts_a_jvm_that_names_its_code(self):
        self.live("--no-runtime-flags", "--", "java", "Shares", 8)
        cure = self.advice("perf_map_absent")[0]
        self.live_with_pid(*cure, "Shares", 8, options=("--no-runtime-flags",))
        self.assertGreater(self.share(f";JavaMain;.*{self.SHARES[0]}"), 0)

    def test_one_that_the_signal_would_end_is_not_asked(self):
        server = self.start("java", "-Xrs", "-XX:+DisableAttachMechanism", "-XX:-UsePerfData", "Shares",
                            "serve")
        self.assertNotIn("running jcmd", self.live("-v", "--pid", server.pid, "--duration", "0.1").stderr)
        self.assertIsNone(server.poll())


@unittest.skipUnless(NEW_PYTHON, "it needs Debian 13, for Python 3.13")
class CPython(RuntimeCase):
    SHARES = tuple(f";_start;.*;py::main:.*;py::{name}:.*;py::spin:" for name in ("heavy", "light"))

    def test_the_bare_command(self):
        perf_map = self.live_with_pid(NEW_PYTHON, PROGRAMS / "shares.py", 80)
        self.assert_shares(*self.SHARES)
        self.assertFalse(perf_map.exists())
        self.assertIsNone(self.sentence("python_unnamed") or self.sentence("broken_in_jit"))

    def test_workers_that_are_forked_and_scripts_that_are_over_at_once(self):
        script = '"$0" "$1"; for i in 1 2 3; do "$0" -S -c "" & echo $!; done; wait'
        output = self.live("--", "sh", "-c", script, NEW_PYTHON, FIXTURES / "production/workers.py").stdout
        pids = [line.split()[0] for line in output.splitlines()]
        for which in ("first", "second"):
            self.assertGreater(self.share(f"py::serve:.*py::{which}_worker:.*py::count:"), 0)
        self.assertEqual([pid for pid in pids if self.map_of(pid).exists()], [])

    def test_the_cure_for_one_that_runs_already(self):
        def attach(*words):
            server = self.start("env", *words, PROGRAMS / "shares.py", "serve")
            self.map_of(server.pid)
            self.live("--pid", server.pid, "--duration", "0.3")
            server.kill()

        attach(NEW_PYTHON)
        setting, option = self.advice("python_unnamed")
        for words in ((*setting, NEW_PYTHON), (NEW_PYTHON, "-I", *option)):
            attach(*words)
            self.assert_shares(*self.SHARES)
            self.assertIsNone(self.sentence("python_unnamed") or self.sentence("broken_in_jit"))


@unittest.skipUnless(OLD_PYTHON, "it needs a Python before 3.12")
class OldCPython(RuntimeCase):
    def test_one_line_says_what_would_work_though_another_warning_comes_first(self):
        screen = on_terminal(self, "--record", "--perf-args=--call-graph=dwarf,64", "--", OLD_PYTHON,
                             PROGRAMS / "shares.py", 20, with_summary=True)
        self.assertEqual(len(re.findall(r"python3\.\d+.* Python 3\.12 or later", screen)), 1)


class Workers(Case):
    def test_many_without_a_map_share_one_line_though_another_warning_comes_first(self):
        recording = Recording(Event())
        recording.mmap(0x1000, 0x1000, "/absent/libbig.so")
        recording.sample([USER, 0x1000], period=80)
        for pid in range(4190001, 4190021):
            recording.mmap(0x2000, 0x1000, "/absent/node", inode=7, pid=pid)
            recording.mmap(0x3000, 0x1000, "//anon", pid=pid)
            recording.sample([USER, 0x3000], period=1, pid=pid)
        recording.write(self.dir / "perf.data")
        lines = re.findall(r"(\S+) of the profile .* code in (\S+): .*(--binary-dir or|--perf-basic-prof)",
                           on_terminal(self, with_summary=True))
        self.assertEqual(lines, [("80.0%", "libbig.so", "--binary-dir or"),
                                 ("20.0%", "perf-*.map", "--perf-basic-prof")])


@unittest.skipUnless(DOTNET.exists(), "it needs scripts/install-dotnet")
class Dotnet(RuntimeCase):
    SHARES = tuple(f"coreclr_execute.*Shares::{name}.*;.*Shares::spin" for name in ("heavy", "light"))
    PROGRAM = (DOTNET, "exec", PROGRAMS / "Shares.dll")

    def setUp(self):
        super().setUp()
        # One that is killed leaves its sockets in $TMPDIR.
        self.env.update(DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1", TMPDIR=str(self.dir))

    def test_the_bare_command(self):
        perf_map = self.live_with_pid(*self.PROGRAM, 120)
        self.assert_shares(*self.SHARES)
        self.assertEqual([*perf_map.parent.glob(f"*-{int((self.dir / 'pid').read_text())}.*")], [])

    def test_the_cure_for_one_that_runs_already(self):
        def attach(*words):
            server = self.start("env", *words, *self.PROGRAM, "serve")
            self.map_of(server.pid)
            self.live("--pid", server.pid, "--duration", "0.3")
            server.kill()

        attach()
        attach(*self.advice("perf_map_absent")[1])
        self.assert_shares(*self.SHARES)

    def test_the_cure_for_precompiled_code(self):
        # Or else what is hot would soon be compiled again.
        self.env["DOTNET_TieredCompilation"] = "0"
        self.live("--", *self.PROGRAM, "library")
        self.assertEqual(self.share(r"System\.Number::"), 0)
        self.live("--", "env", *self.advice("dotnet_precompiled")[0], *self.PROGRAM, "library")
        self.assertGreater(self.share(r"System\.Number::"), 0)
        self.assertIsNone(self.sentence("dotnet_precompiled"))


@needs("rustc", "cargo")
class Rust(RuntimeCase):
    def test_a_release_build_is_told_that_it_lacks_its_inlined_functions(self):
        def run(*build):
            self.command("env", *build, env={**self.env, "HOME": str(Path.home())})
            self.live("--", "target/release/app", 50)

        self.source("Cargo.toml", '[package]\nname = "app"\nversion = "1.0.0"\n'
                                  f'[[bin]]\nname = "app"\npath = "{PROGRAMS}/shares.rs"\n')
        run("cargo", "build", "--release")
        self.assertEqual(self.share("heavy"), 0)
        by_cargo, by_rustc = self.advice("rust_without_debug_info")
        for build in (by_cargo, (*by_rustc, "-O", PROGRAMS / "shares.rs", "-o", "target/release/app")):
            run(*build)
            self.assert_shares("heavy", "light")
            self.assertIsNone(self.sentence("rust_without_debug_info"))


class Execve(RuntimeCase):
    def test_a_stack_that_is_gone_needs_no_larger_copy(self):
        self.need_paranoia(1)
        # The new program's first faults are taken inside execve, once the old one's stack is gone.
        self.live("-e", "page-faults", "--focus", "load_elf_binary", "--", "env", shutil.which("true"))
        self.assertGreater(self.share(r"\[truncated\].*execve"), 0)
        self.assertIn("execve", self.sentence("truncated_unreadable"))
        self.assertIsNone(self.sentence("truncated_copy"))
