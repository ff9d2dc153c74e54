"""perfconv works once it is installed, whichever way it got there."""

import os
import re
import shutil
import unittest

from graph import FLAGS, LIBRARY, MAIN
from harness import PERFCONV, ROOT, SANITIZED, Case, needs, parse_folded
from perf_data import USER, Recording

BUILD = PERFCONV.parent
FILES = ["bin/perfconv", "bin/perf_to_profile", "share/man/man1/perfconv.1",
         "share/bash-completion/completions/perfconv", "share/doc/perfconv/docs/install.md"]


@unittest.skipIf(SANITIZED, "a sanitized build is not for installing")
class Installed(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.dir / "usr"
        (self.dir / "app.c").write_text("void inner(void) {}\nint main(void) { inner(); return 0; }\n")
        self.command("cc", "-g", "-O0", "-fPIE", "-pie", "app.c", "-o", "app")
        symbols = re.findall(r"^(\w+) T (\w+)$", self.command("nm", "app").stdout, re.M)
        address = {name: 0x400000 + int(value, 16) for value, name in symbols}
        recording = Recording()
        recording.features.pop(6)  # the architecture: whichever this is
        recording.comm("app")
        recording.mmap(0x400000, 0x10000, str(self.dir / "app"))
        recording.sample([USER, address["inner"], address["main"] + 4], period=3_000_000)
        recording.sample([USER, address["main"]], period=1_000_000)
        recording.write(self.dir / "perf.data")

    def install(self):
        self.command("cmake", "--install", BUILD, "--prefix", self.prefix)

    def package(self, generator, pattern):
        config = BUILD / "CPackConfig.cmake"
        self.command("cpack", "--config", config, "-G", generator, "-B", self.dir / "out")
        [package] = (self.dir / "out").glob(pattern)
        return package

    def assert_works(self):
        self.assertEqual([name for name in FILES if not (self.prefix / name).is_file()], [])
        self.assertEqual((self.prefix / "bin/perf_to_profile").resolve(), self.prefix / "bin/perfconv")
        result = self.command(self.prefix / "bin/perfconv", "-f", "folded", "--no-leaf-caller")
        self.assertEqual(parse_folded(result.stdout),
                         {("app", "main", "inner"): 3_000_000, ("app", "main"): 1_000_000})
        if shutil.which("go"):
            self.env["PATH"] = f"{self.prefix}/bin:{self.env['PATH']}"
            top = self.command("go", "tool", "pprof", "-top", "perf.data").stdout
            self.assertRegex(top, r"3ms +75\.00% .* inner\n +1ms +25\.00% .* 4ms +100% +main\n")

    def options(self):
        return set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", self.perfconv("--help").stdout, re.M))

    def complete(self, *words):
        script = ('source "$1"; shift; compopt() { echo "readline:$2"; }; COMP_WORDS=(perfconv "$@"); '
                  'COMP_CWORD=$#; _perfconv; echo "${COMPREPLY[@]}"')
        return self.command("bash", "-c", script, "bash", self.prefix / FILES[3], *words).stdout.split()

    @needs("dpkg-shlibdeps", "file")
    def test_the_deb_works_and_depends_on_each_library_that_it_links(self):
        deb = self.package("DEB", "perfconv_*.deb")
        self.command("dpkg-deb", "--extract", deb, self.dir)
        self.assert_works()
        field = self.command("dpkg-deb", "--field", deb, "Depends").stdout
        depends = {item.split()[0] for item in field.split(",")}
        libraries = re.findall(r"NEEDED +(\S+)", self.command("objdump", "-p", self.prefix / FILES[0]).stdout)
        self.assertIn("libdw.so.1", libraries)
        for library in libraries:
            owners = re.findall(r"^[^:]+", self.command("dpkg", "-S", f"*/{library}").stdout, re.M)
            self.assertTrue(depends & set(owners), f"{library} is not in {depends}")

    def test_the_tarball_works_wherever_it_is_unpacked(self):
        self.prefix.mkdir()
        self.command("tar", "-xf", self.package("TGZ", "*.tar.gz"), "--strip-components=1", "-C", self.prefix)
        self.assert_works()

    @needs("git", "gcc", "unshare", "chroot")
    @unittest.skipUnless((ROOT / ".git").exists(), "not a git checkout")
    def test_tracked_files_build_a_static_archive_that_gives_the_same_bytes_in_an_empty_root(self):
        (self.dir / "source").mkdir()
        self.command("sh", "-c", 'git ls-files -z | xargs -0 cp --parents -d -t "$0"', self.dir / "source",
                     cwd=ROOT)
        self.command("cmake", "-S", "source", "-B", "static", "-DCMAKE_BUILD_TYPE=None",
                     "-DPERFCONV_STATIC=ON", "-DCMAKE_RULE_MESSAGES=OFF")
        self.command("cmake", "--build", "static", "--parallel", os.cpu_count(), "--target", "package",
                     timeout=500)
        root = self.dir / "root"
        root.mkdir()
        self.command("tar", "-xf", *self.dir.glob("static/*-static.tar.gz"), "--strip-components=2", "-C",
                     root, "--wildcards", "*/bin/perfconv")
        self.command("gcc", *FLAGS, "-static", "-gz", "-Dleaf=f\u00e9uille", MAIN, LIBRARY, "-o",
                     root / "app")
        self.record("-c", "1", "--call-graph", "dwarf,1024", root / "app", events=("-e", "page-faults:u"),
                    output=root / "perf.data")
        names = ("out.pb.gz", "out.folded", "out.html", "out.txt")
        options = ("--binary-dir", ".", *(f"-o{name}" for name in names))
        self.perfconv(*options, cwd=root)
        usual = [(root / name).read_bytes() for name in names]
        for name in names:
            (root / name).unlink()
        self.command(*(("unshare", "-r") if os.geteuid() else ()), "chroot", root, "/perfconv", *options)
        self.assertEqual([(root / name).read_bytes() for name in names], usual)
        self.assertIn("main;through_inlines;outer;inner;f\u00e9uille;touch 3\n", usual[1].decode())

    @needs("groff")
    def test_the_man_page_is_well_formed_and_has_every_option(self):
        self.install()
        page = self.command("groff", "-man", "-ww", "-Tascii", "-P-cbou", self.prefix / FILES[2])
        self.assertEqual(page.stderr, "")
        self.assertIn("--fail-above", self.options())
        self.assertEqual(set(re.findall(r"--[a-z][\w-]+", page.stdout)), self.options())
        self.assertRegex(page.stdout, r"chrome +\.json")

    def test_completion_offers_options_choices_and_paths(self):
        self.install()
        self.assertEqual(set(self.complete("--")), self.options())
        self.assertEqual(self.complete("-f", "sp"), ["speedscope"])
        self.assertEqual(self.complete("--group", "=", "t"), ["tid"])
        self.assertEqual(self.complete("--weight", "="), ["period", "samples"])
        self.assertEqual(self.complete("--top", ""), [])
        self.assertEqual(self.complete("--symfs", ""), ["readline:dirnames"])
        self.assertEqual(self.complete("--lines", "pe"), ["readline:default"])
