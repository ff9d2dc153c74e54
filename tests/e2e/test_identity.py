"""A file is known by what it is and not by its path: deployments, containers, overlays and copies."""

import os
import re
import shutil
import struct
import time
from pathlib import Path

from harness import PERFCONV, needs, needs_namespaces
from perf_data import USER, Recording
from production import DWARF, FP, ProductionCase

WITHOUT_IDS = ("-B", "-N")
ALARMS = {"file_refused", "file_doubtful", "file_rewritten", "file_from_other_host", "perf_map_stale"}


def after_a_tick():
    """Files are stamped by a coarse clock."""
    time.sleep(0.05)


class IdentityCase(ProductionCase):
    def assert_calm(self, leaf, *options):
        self.assertEqual(self.hottest(*options)[-1].removesuffix("_[j]"), leaf)
        self.assertEqual(self.codes(*options) & ALARMS, set())

    def leaves_by_process(self, *options):
        """Of the processes called app, in the order in which they ran."""
        stacks = self.folded("--comm", "app", "--group", "pid", *options)
        pids = sorted({stack[0] for stack in stacks}, key=lambda group: int(group.split("-")[1]))
        return [max((stack for stack in stacks if stack[0] == pid), key=stacks.get)[-1] for pid in pids]


@needs("gcc")
class Deployments(IdentityCase):
    def setUp(self):
        super().setUp()
        self.app, self.next = self.spinner("really_ran", "app"), self.spinner("never_ran", "next")

    def test_an_older_file_moved_over_the_program_is_refused_and_the_one_that_ran_is_found_by_its_inode(self):
        self.record(*FP, *WITHOUT_IDS, "./app")
        self.assert_calm("really_ran")
        after_a_tick()
        (self.dir / "kept").mkdir()
        self.app.rename(self.dir / "kept/under-another-name")
        self.next.rename(self.app)
        self.assertEqual(self.hottest()[-1], "[app]")
        self.assertRegex(self.perfconv().stderr, "app was put there after the recording")
        self.assert_calm("really_ran", "--binary-dir", ".")

    def test_a_file_overwritten_with_its_old_time_is_not_used(self):
        self.record(*FP, *WITHOUT_IDS, "./app")
        after_a_tick()
        (self.dir / "kept").mkdir()
        shutil.copy(self.app, self.dir / "kept")
        shutil.copy2(self.next, self.app)
        self.assertIn("file_doubtful", self.codes())
        self.assertEqual(self.hottest()[-1], "[app]")
        self.assert_calm("really_ran", "--binary-dir", "kept")

    def test_a_link_in_perfs_cache_raises_no_doubt_and_hides_no_overwriting(self):
        self.record(*FP, *WITHOUT_IDS, "./app")
        after_a_tick()
        self.let_perf_cache()
        self.record(*FP, "./app", output="later.data")
        self.assertEqual(self.app.stat().st_nlink, 2)
        self.assert_calm("really_ran")
        shutil.copy2(self.next, self.app)
        self.assertEqual(self.hottest()[-1], "[app]")
        self.env["PERF_BUILDID_DIR"] = str(self.dir / "another-cache")
        self.assertEqual(self.hottest()[-1], "[app]")

    def test_the_last_of_two_inodes_at_a_path_is_not_used_once_it_is_overwritten(self):
        intruder = self.spinner("came_later", "intruder")
        for ids in (("-N",), WITHOUT_IDS):
            shutil.copy(self.next, self.dir / "second")
            self.record(*DWARF, *ids, "sh", "-c", "./app; mv second app; ./app")
            self.assertEqual(self.leaves_by_process(), ["[app]", "never_ran"])
            after_a_tick()
            self.app.chmod(0o700)
            self.assertEqual(self.leaves_by_process()[1], "[app]" if ids == WITHOUT_IDS else "never_ran")
            shutil.copy2(intruder, self.app)
            self.assertEqual(self.leaves_by_process(), ["[app]", "[app]"])

    def test_an_inode_is_one_though_the_kernel_flags_it_as_a_build_id(self):
        """It does so for a recorder that it tells after one with --buildid-mmap, like the outer one here."""
        self.record(*FP, *WITHOUT_IDS, "perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock",
                    "--buildid-mmap", "-o", "inner.data", "./app")
        self.assertEqual(self.leaves_by_process(), ["really_ran"])
        (self.dir / "kept").mkdir()
        self.app.rename(self.dir / "kept/under-another-name")
        self.assertEqual(self.leaves_by_process("--binary-dir", "kept"), ["really_ran"])

        # The number of a SATA disk, 8, reads as the size of a short id.
        status, content = os.stat(self.dir / "kept/under-another-name"), (self.dir / "perf.data").read_bytes()
        place = struct.pack("IIQ", os.major(status.st_dev), os.minor(status.st_dev), status.st_ino)
        if re.search(re.escape(place) + b"(?!\0{4})", content):
            (self.dir / "perf.data").write_bytes(content.replace(place, struct.pack("I", 8) + place[4:]))
            self.assertEqual(self.leaves_by_process("--binary-dir", "kept"), ["really_ran"])

    def test_another_hosts_file_is_not_taken_from_this_one(self):
        self.record(*FP, *WITHOUT_IDS, "./app")
        content, host = (self.dir / "perf.data").read_bytes(), os.uname().nodename.encode()
        self.next.rename(self.app)
        (self.dir / "perf.data").write_bytes(content.replace(b"\0" + host + b"\0",
                                                             b"\0" + b"?" * len(host) + b"\0"))
        self.assertIn("file_from_other_host", self.codes())
        self.assertEqual(self.hottest()[-1], "[app]")

    def test_a_listed_id_vouches_for_one_of_two_inodes_at_a_path(self):
        (self.dir / "kept").mkdir()
        self.record(*DWARF, "-N", "sh", "-c", "./app; mv app kept/old; mv next app; ./app")
        self.assertEqual(self.leaves_by_process(), ["[app]", "never_ran"])
        self.assertEqual(self.leaves_by_process("--binary-dir", "kept"), ["really_ran", "never_ran"])
        self.assertEqual(self.codes("--binary-dir", "kept") & ALARMS, set())

        # Nor may an archive file the first under that id.
        self.perfconv("-o", "a.pb.gz")
        self.assertEqual(self.leaves_by_process("a.pb.gz", "--unnamed", "address"), ["[app]", "never_ran"])

        # Where no inode can be checked, it goes to the last.
        (self.dir / f"root{self.dir}").mkdir(parents=True)
        shutil.copy(self.app, self.dir / f"root{self.dir}")
        self.app.unlink()
        self.assertEqual(self.leaves_by_process("--symfs", "root"), ["[app]", "never_ran"])
        self.assertIn("file_doubtful", self.codes("--symfs", "root"))

    def test_a_program_overwritten_between_two_runs_is_not_used_until_mappings_have_ids(self):
        script = "./app; sleep 1.5; cp app old; cp next app; ./app"
        self.record(*FP, "-N", "sh", "-c", script)
        self.assertIn("file_rewritten", self.codes())
        self.assertEqual(self.leaves_by_process(), ["[app]", "[app]"])
        self.perfconv("-o", "a.pb.gz")
        self.assertEqual(self.leaves_by_process("a.pb.gz", "--debuginfod"), ["[app]", "[app]"])
        shutil.copy(self.dir / "old", self.app)
        self.record(*FP, "-N", "--buildid-mmap", "sh", "-c", script)
        self.assertEqual(self.leaves_by_process("--binary-dir", "."), ["really_ran", "never_ran"])
        self.assertEqual(self.codes("--binary-dir", ".") & ALARMS, set())

    def test_a_program_that_is_built_and_run_within_the_recording_raises_no_alarm(self):
        self.record(*FP, "-N", "sh", "-c", "cp app fresh; ./fresh")
        self.assert_calm("really_ran")

    def test_a_tree_that_was_copied_raises_no_alarm(self):
        (self.dir / f"root{self.dir}").mkdir(parents=True)
        for options in (("-N",), WITHOUT_IDS):
            self.record(*FP, *options, "./app")
            after_a_tick()
            shutil.copy(self.app, self.dir / f"root{self.dir}")
            self.assert_calm("really_ran", "--symfs", "root")
        content, host = (self.dir / "perf.data").read_bytes(), os.uname().nodename.encode()
        (self.dir / "perf.data").write_bytes(content.replace(b"\0" + host + b"\0",
                                                             b"\0" + b"?" * len(host) + b"\0"))
        self.app.unlink()
        self.assert_calm("really_ran", "--symfs", "root")

    def test_the_same_build_installed_again_raises_no_alarm(self):
        for copy in (shutil.copy, shutil.copy2):
            self.record(*FP, "-N", "./app")
            after_a_tick()
            copy(self.app, self.next)
            self.next.rename(self.app)
            self.assert_calm("really_ran")

    @needs("bzip2")
    def test_the_tarball_of_perf_archive_serves_as_a_directory(self):
        self.let_perf_cache()
        self.spinner("really_ran", "app", "-static")
        self.record(*FP, "./app")
        self.command("perf", "archive", "perf.data")
        self.app.unlink()
        shutil.rmtree(self.dir / ".debug")
        self.assertIn("file_absent", self.codes())
        self.assert_calm("really_ran", "--binary-dir", "perf.data.tar.bz2")

        whole = (self.dir / "perf.data.tar.bz2").read_bytes()
        for content in (whole[:len(whole) // 2], b"no tarball at all"):
            (self.dir / "bad").write_bytes(content)
            self.assertIn("--binary-dir bad: it is neither",
                          self.perfconv("--binary-dir", "bad", status=1).stderr)

    def test_a_deleted_program_is_read_from_its_process(self):
        process = self.start(self.spinner("serving", "server", "-DSERVE"))
        self.next.rename(self.dir / "server")
        self.record(*FP, *WITHOUT_IDS, "-p", process.pid, "sleep", "0.2")
        if os.geteuid() == 0:
            self.assert_calm("serving")
        process.kill()
        process.wait()
        self.assertEqual(self.hottest()[-1], "[server (deleted)]")


@needs("gcc")
@needs_namespaces
class Containers(IdentityCase):
    def start_container(self, script):
        """Returns its first process's outer pid."""
        outer = self.start("unshare", "-mpf", "--mount-proc", "--kill-child", "sh", "-c", script)
        return int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())

    def test_the_hosts_file_at_the_same_path_is_refused_and_the_images_wins(self):
        self.spinner("in_container", "image/app")
        self.spinner("on_host", "bin/app")
        shutil.copytree(self.dir / "image", self.dir / "copy")
        for options, alarm in ((("-N",), "file_doubtful"), (WITHOUT_IDS, "file_refused")):
            self.record(*FP, *options, "unshare", "-m", "sh", "-c", "mount --bind image bin && exec bin/app")
            self.assertIn(alarm, self.codes())
            self.assertIn("bin/app", self.perfconv("-o", "a.pb.gz").stderr)
            for source in (["perf.data"], ["a.pb.gz", "--debuginfod"]):
                self.assertEqual(self.hottest(*source)[-1], "[app]")
            for directory in ("image", "copy"):
                self.assert_calm("in_container", "--binary-dir", directory)

    def test_a_live_containers_program_and_debug_file_need_no_flag(self):
        self.spinner("in_container", "image/app", "-DSERVE")
        self.spinner("on_host", "bin/app")
        self.command("objcopy", "--only-keep-debug", "image/app", "image/app.debug")
        self.command("objcopy", "--strip-all", "--add-gnu-debuglink=image/app.debug", "image/app")
        pid = self.start_container("mount -t tmpfs none bin && cp image/* bin && rm -r image && exec bin/app")
        for options in (("-N",), WITHOUT_IDS, ("-N", "--buildid-mmap")):
            self.record(*FP, *options, "-p", pid, "sleep", "0.2")
            self.assert_calm("in_container")

    @needs("node")
    def test_a_live_containers_perf_map_and_jitdump_go_by_its_inner_pid(self):
        script = "function grind() { for (let i = 0, x = 0; i < 1e6; i++) x = (x + i) % 7; }"
        script += "for (let i = 0; i < 50; i++) grind();"
        # V8 writes its dump only when it has two megabytes.
        script += "for (let i = 0; i < 20000; i++) new Function(`return ${i}`)();"
        script += "require(`fs`).writeSync(1, `ready\\n`); for (;;) grind();"
        for option in ("--perf-basic-prof", "--perf-prof --always-sparkplug"):
            pid = self.start_container("mount -t tmpfs none /tmp && cd /tmp && "
                                       f"exec node {option} -e '{script}'")
            self.record(*FP, "-N", "-k", "mono", "-p", pid, "sleep", "0.3")
            self.assertRegex(self.hottest()[-1], "^JS:", option)
            self.assertEqual(self.codes() & ALARMS, set())
            os.kill(pid, 9)

    def test_an_unchanged_program_on_an_overlay_raises_no_alarm(self):
        self.spinner("really_ran", "lower/app")
        for name in ("layers", "merged"):
            (self.dir / name).mkdir()
        for other_device in ("true", "mount -t tmpfs none layers"):
            holder = self.start("unshare", "-m", "sh", "-c", f"""
                rm -rf layers/* && {other_device} && mkdir layers/upper layers/work &&
                mount -t overlay -o lowerdir=lower,upperdir=layers/upper,workdir=layers/work none merged &&
                echo ready && exec sleep 300""")
            inside = ("nsenter", "-m", "-t", holder.pid, f"--wd=/proc/{holder.pid}/cwd")
            for copy_up in ("true", "touch merged/app"):
                for options in ("-N", "-B -N"):
                    with self.subTest((other_device, copy_up, options)):
                        result = self.command(*inside, "sh", "-c", f"""{copy_up} &&
                            perf record -q --no-bpf-event -e cpu-clock -g {options} -o perf.data merged/app &&
                            exec "$0" -f folded""", PERFCONV)
                        self.assertIn(";really_ran ", result.stdout)
                        self.assertNotIn("merged/app", result.stderr)


class Processes(IdentityCase):
    def recording(self, pid, started_ns):
        recording = Recording()
        recording.features[3] = recording.string(os.uname().nodename)
        recording.mmap(0x1000, 0x1000, "/missing/runtime", inode=7, pid=pid, time=started_ns)
        recording.mmap(0x5000, 0x1000, "//anon", pid=pid)
        recording.sample([USER, 0x5000], pid=pid)
        recording.write(self.dir / "perf.data")

    def write_map(self, pid, age_seconds):
        path = Path(f"/tmp/perf-{pid}.map")
        path.write_text("5000 10 generated\n")
        self.addCleanup(path.unlink, missing_ok=True)
        os.utime(path, (time.time() - age_seconds,) * 2)
        return path

    def test_a_perf_map_that_is_older_than_its_process_is_not_used(self):
        self.recording(os.getpid(), time.clock_gettime_ns(time.CLOCK_BOOTTIME))
        path = self.write_map(os.getpid(), 5)
        self.assertIn(f"{path} is older than its process", self.perfconv().stderr)
        self.assertEqual(self.hottest()[-1].removesuffix("_[j]"), f"[{path.name}]")
        shutil.copy2(path, self.dir)
        self.assert_calm("generated", "--binary-dir", ".")
        self.write_map(os.getpid(), 0)
        self.assert_calm("generated")

    @needs_namespaces
    def test_another_process_with_the_recorded_pid_lends_no_files(self):
        holder = self.start("unshare", "-m", "sh", "-c", "mount -t tmpfs none /tmp && "
                            "echo 5000 10 foreign >/tmp/perf-$$.map && echo ready && exec sleep 300")
        self.recording(holder.pid, time.clock_gettime_ns(time.CLOCK_BOOTTIME))
        self.assertNotIn("foreign_[j]", self.names())
        self.assertIn("perf_map_absent", self.codes())
