"""Names come from the files that ran, wherever those now are, and never from others."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request

from graph import LIBRARY, MAIN, GraphCase
from harness import needs

ANOTHER_BUILD = ("-Dleaf=impostor", "-O1")


@needs("gcc", "objcopy")
class FindingFiles(GraphCase):
    def move(self, source, target):
        (self.dir / target).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / source).rename(self.dir / target)

    def test_perfs_cache_outlives_a_rebuild(self):
        self.let_perf_cache()
        self.build("-static")
        self.record_graph("--buildid-all")
        self.build(*ANOTHER_BUILD)
        self.assert_true_stacks()
        self.assertNotIn("build id", self.warnings())

    def test_a_rebuilt_file_is_refused_and_both_ids_are_named(self):
        recorded = self.build_id(self.build())
        self.record_graph()
        rebuilt = self.build_id(self.build(*ANOTHER_BUILD))
        self.assert_unnamed()
        self.assertIn(f"has build id {rebuilt} instead of {recorded}", self.warnings())

    def test_a_cache_entry_that_was_overwritten_through_its_hard_link_is_refused(self):
        self.let_perf_cache()
        self.build("-static")
        self.record_graph("--buildid-all")
        other = self.build(*ANOTHER_BUILD, output="other").read_bytes()
        for path in (self.dir / "app", *self.dir.glob(".debug/**/app/*/elf")):
            path.write_bytes(other)
        self.assert_unnamed()

    def test_with_no_recorded_id_a_file_newer_than_the_recording_is_refused(self):
        program = self.build()
        recording = self.record_graph("-B", "-N")
        self.assert_true_stacks()
        os.utime(program, (0, recording.stat().st_mtime + 5))
        self.assert_unnamed()
        self.assertIn("modified after the recording", self.warnings())
        self.assert_true_stacks("--binary-dir", ".")

    def test_system_debug_directories_are_searched_by_ids_of_any_size(self):
        for style in ("md5", "0x" + "5a" * 8):
            with self.subTest(style):
                build_id = self.build_id(self.build(f"-Wl,--build-id={style}"))
                debug_file = f"root/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
                self.split_off_debug_file(debug_file=debug_file)
                self.record_graph()
                self.assert_true_stacks("--symfs", "root")

    def test_a_path_that_is_no_longer_a_regular_file_is_not_read(self):
        program = self.build()
        self.record_graph()
        program.unlink()
        for make, remove in ((os.mkfifo, os.unlink), (os.mkdir, os.rmdir),
                             (lambda path: os.symlink("/dev/zero", path), os.unlink)):
            make(program)
            self.assert_unnamed()
            self.assertIn("not an ELF file", self.perfconv("perf.data").stderr)
            remove(program)

    def test_symfs_stands_for_the_root(self):
        self.build()
        self.record_graph()
        self.move("app", f"root{self.dir}/app")
        self.assert_unnamed()
        self.assertIn("--symfs", self.perfconv("perf.data").stderr)
        self.assert_true_stacks("--symfs", "root")

    def test_binary_directories_are_searched_by_build_id_at_any_depth(self):
        self.build()
        self.record_graph()
        self.move("app", "second/deep/down/renamed")
        self.move(self.build(*ANOTHER_BUILD), "first/app")
        self.assert_true_stacks("--binary-dir", "first", "--binary-dir", "second")

    def test_binary_directories_are_searched_by_name_for_files_with_no_id(self):
        self.build("-Wl,--build-id=none")
        self.record_graph()
        self.move("app", "kept/app")
        self.assert_true_stacks("--binary-dir", "kept")

    def test_debuglinks_are_followed_past_a_stripped_copy_in_the_cache(self):
        self.let_perf_cache()
        self.build("-static")
        self.split_off_debug_file()
        self.command("objcopy", "--add-gnu-debuglink=app.debug", "app")
        self.move("app.debug", "held")
        (self.dir / "root").mkdir()
        self.record_graph("--buildid-all")
        self.assert_unnamed()
        self.assertIn("stripped", self.perfconv("perf.data").stderr)
        for place in ("app.debug", ".debug/app.debug", f"root/usr/lib/debug{self.dir}/app.debug"):
            with self.subTest(place):
                self.move("held", place)
                self.assert_true_stacks("--symfs", "root")
                self.move(place, "held")

    def test_a_linked_debug_file_of_another_build_is_refused(self):
        self.build(*ANOTHER_BUILD, output="app.debug")
        self.build()
        self.command("objcopy", "--strip-debug", "--add-gnu-debuglink=app.debug", "app")
        self.record_graph()
        self.assert_true_stacks_without_inlines()
        self.assertIn("app.debug has build id", self.warnings())

    def test_without_build_ids_a_debuglink_is_checked_by_its_checksum(self):
        self.build("-Wl,--build-id=none", *ANOTHER_BUILD, output="other")
        self.build("-Wl,--build-id=none")
        self.split_off_debug_file()
        self.command("objcopy", "--add-gnu-debuglink=app.debug", "app")
        self.record_graph()
        self.assert_true_stacks()
        self.move("other", "app.debug")
        self.assert_unnamed()
        self.assertIn("checksum", self.perfconv("perf.data").stderr)

    def test_two_programs_that_ran_at_one_path_keep_their_own_names(self):
        self.move(self.build(), "kept/first")
        self.move(self.build(*ANOTHER_BUILD), "kept/second")
        script = self.dir / "both"
        script.write_text("#!/bin/sh\nfor each in kept/*; do rm -f app; cp $each app; ./app; done\n")
        script.chmod(0o755)
        self.record_graph("-N", "--buildid-mmap", program=script)
        stacks = self.stacks("--binary-dir", "kept")
        self.assertEqual(stacks["main;cloned;leaf;touch"], 7)
        self.assertEqual(stacks["main;cloned;impostor;touch"], 7)

    def test_a_stripped_function_is_not_billed_to_the_export_before_it(self):
        self.build("-shared", "-fPIC", "-s", sources=[LIBRARY], output="plugin.so")
        self.build('-DLOADED_LIBRARY="./plugin.so"', sources=[MAIN])
        self.record_graph()
        self.assertEqual(self.stacks(leaves=["[plugin.so]"])["main;library_entry;[plugin.so]"], 11)

    @needs("xz")
    def test_mini_debug_info_is_merged_with_the_exports(self):
        self.build("-rdynamic")
        self.split_off_debug_file(debug_file="mini")
        self.command("objcopy", "--strip-debug", "-N", "main", "-N", "library_entry", "mini")
        self.command("xz", "mini")
        self.command("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "app")
        self.record_graph()
        self.assert_true_stacks_without_inlines()

    def serve(self, directory, build_id):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        server = subprocess.Popen(["debuginfod", "-F", "-d", ":memory:", "-p", str(port), directory],
                                  cwd=self.dir, env=self.env, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        url = f"http://127.0.0.1:{port}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(1200):
            try:
                for part in ("debuginfo", "executable"):
                    direct.open(f"{url}/buildid/{build_id}/{part}").close()
                return url
            except OSError:
                self.assertIsNone(server.poll())
                time.sleep(0.1)
        self.fail("debuginfod never served the files")

    @needs("debuginfod")
    def test_debuginfod_is_asked_only_on_request(self):
        build_id = self.build_id(self.build())
        self.split_off_debug_file(debug_file="served/app.debug")
        self.record_graph(call_graph="dwarf")
        shutil.move(self.dir / "app", self.dir / "served")
        if "not part of this build" in (warnings := self.warnings("--debuginfod")):
            self.skipTest("built without libdebuginfod")
        self.assertIn("DEBUGINFOD_URLS", warnings)
        self.env.update(DEBUGINFOD_URLS=self.serve("served", build_id), no_proxy="127.0.0.1",
                        DEBUGINFOD_CACHE_PATH=str(self.dir / "fetched"))
        self.assert_unnamed()
        self.assertFalse((self.dir / "fetched").exists())
        self.assert_true_stacks("--debuginfod")
