#!/usr/bin/env python3
"""How much faster a compiler makes real programs from perfconv's profile, and from its own instrumentation.

The builds and recordings stay in DIR. A later run compiles only where the profile has changed, and times all.
It needs perf, the compilers with their profiling runtimes, duktape-dev, libstb-dev and nlohmann-json3-dev.
"""

import argparse
import filecmp
import random
import resource
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from timing import print_heading, print_row

SOURCES = Path(__file__).resolve().parent / "optimized"
# A timed run is one round, which takes a tenth of a second or less.
TIMED_ROUNDS, COUNTED_ROUNDS, RECORDED_ROUNDS = 1, 3, 60
# Where code falls in the cache lines, and which samples were taken, each move a speed by about 0.02.
LAYOUTS, SAMPLED = 4, ("sampled-1", "sampled-2", "sampled-3")


@dataclass
class Program:
    source: str
    flags: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()


PROGRAMS = {
    "duktape": Program("duktape_host.c", ("-I/usr/share/duktape",), (f"{SOURCES}/duktape_work.js",)),
    "stb": Program("images.c"),
    "json": Program("documents.cpp"),
}


@dataclass
class Trial:
    program: Program
    compiler: str
    folder: Path

    @property
    def is_clang(self) -> bool:
        return "clang" in self.compiler

    def run(self, *words: str) -> bytes:
        return subprocess.check_output(words, cwd=self.folder)

    def command(self, build: str, rounds: int, layout: int = 0) -> list[str]:
        return [f"./{build}.{layout}", *self.program.arguments, str(rounds)]

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def compile(self, build: str, *flags: str) -> None:
        compiler = self.compiler
        if self.program.source.endswith(".cpp"):
            compiler = compiler.replace("clang", "clang++").replace("gcc", "g++")
        # gcc names its counts after the output, so every build has the same name at first.
        self.run(compiler, "-O2", "-g", *["-fdebug-info-for-profiling"] * self.is_clang, *flags,
                 *self.program.flags, "-c", "-o", "program.o", str(SOURCES / self.program.source))
        for layout in range(LAYOUTS):
            (self.folder / "padding.s").write_text(
                f'.section .note.GNU-stack, ""\n.section .text.unlikely, "ax"\n.fill {layout * 1040}\n')
            self.run(compiler, *flags, "-o", f"{build}.{layout}", "padding.s", "program.o", "-lm")

    def build_instrumented(self) -> None:
        self.compile("counting", "-fprofile-generate=counts")
        self.run(*self.command("counting", COUNTED_ROUNDS))
        if self.is_clang:
            merger = self.run(self.compiler, "-print-prog-name=llvm-profdata").decode().strip()
            self.run(merger, "merge", "-o", "counts/default.profdata", "counts")
        self.compile("instrumented", "-fprofile-use=counts")

    def build_sampled(self, build: str, perfconv: str, has_chains: bool) -> None:
        if not self.has(f"{build}.data"):
            # A short copy of the stack is enough to show each sample's caller.
            chains = ("--call-graph", "dwarf,1024", "-m", "16M") if has_chains else ()
            self.run("perf", "record", "-q", "-e", "cpu-clock", "-F", "10000", *chains, "-o", f"{build}.data",
                     *self.command("plain", RECORDED_ROUNDS))
        self.run(perfconv, f"{build}.data", "-f", "llvm" if self.is_clang else "gcc", "-o", "new.profile")
        new, used = self.folder / "new.profile", self.folder / f"{build}.profile"
        if not used.exists() or not filecmp.cmp(new, used):
            option = "-fprofile-sample-use" if self.is_clang else "-fauto-profile"
            self.compile(build, f"{option}=new.profile")
            new.rename(used)

    def build(self, perfconv: str, has_chains: bool) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self.has("plain.0"):
            self.compile("plain")
        if not self.has("instrumented.0"):
            self.build_instrumented()
        for build in SAMPLED:
            self.build_sampled(build, perfconv, has_chains)

    def cpu_seconds(self, build: str, layout: int, expected: bytes) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        if self.run(*self.command(build, TIMED_ROUNDS, layout)) != expected:
            raise SystemExit(f"{self.folder / build} gives another answer")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def speeds(self, builds: list[str], runs: int) -> list[float]:
        """Medians of the ratios to the plain build within a turn, over which the machine's speed holds."""
        expected = self.run(*self.command("plain", TIMED_ROUNDS))
        everyone = ["plain", *builds]
        turns = [{build: self.cpu_seconds(build, turn % LAYOUTS, expected)
                  for build in random.sample(everyone, len(everyone))} for turn in range(runs)]
        return [statistics.median(turn["plain"] / turn[build] for turn in turns) for build in builds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", metavar="DIR", type=Path)
    parser.add_argument("--perfconv", type=Path, default=SOURCES.parents[2] / "build/perfconv")
    parser.add_argument("--compilers", nargs="+", default=["clang-19", "gcc"])
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--runs", type=int, default=240, help="turns; with 0 it only builds")
    parser.add_argument("--time-only", action="store_true", help="time the builds that DIR has")
    parser.add_argument("--no-chains", action="store_true", help="record without call chains, in a new DIR")
    options = parser.parse_args()

    if options.runs:
        print_heading("Program", "Compiler", "With instrumentation", "With perfconv", "Worst and best",
                      "Share of the gain")
    for compiler in options.compilers:
        for name in options.programs:
            trial = Trial(PROGRAMS[name], compiler, options.directory / f"{name}-{Path(compiler).name}")
            if not options.time_only:
                trial.build(str(options.perfconv.resolve()), not options.no_chains)
            if options.runs:
                exact, *each = trial.speeds(["instrumented", *SAMPLED], options.runs)
                ours = statistics.mean(each)
                share = f"{(ours - 1) / (exact - 1):.0%}" if exact >= 1.02 else "no gain to share"
                print_row(name, Path(compiler).name, f"{exact:.2f}x", f"{ours:.2f}x",
                          f"{min(each):.2f}x to {max(each):.2f}x", share)


if __name__ == "__main__":
    main()
