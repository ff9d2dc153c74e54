"""The page on a comparison of several runs, and on functions that share a name."""

import re

import pprof_file
from harness import needs
from page import InBrowser, plain
from perf_data import USER, Recording

# Samples in each run. "shaky" grew by more than "grower" on average, but is all over the place.
BASE = {"main;steady": [5000] * 3, "main;grower": [1000, 1010, 990], "main;shaky": [1000, 4000, 1000]}
NOW = {"main;steady": [5000] * 4, "main;grower": [2000, 2010, 1990, 2000],
       "main;shaky": [500, 6000, 1500, 6000]}


class Comparison(InBrowser):
    def runs(self, name, stacks):
        for run, counts in enumerate(zip(*stacks.values())):
            (self.dir / f"{name}{run}.pb").write_bytes(pprof_file.build(dict(zip(stacks, counts))))
            yield f"{name}{run}.pb"

    def test_changes_have_the_reports_noise_and_means_until_the_profile_is_narrowed(self):
        options = [*self.runs("now", NOW), *(f"--base={name}" for name in self.runs("base", BASE))]
        heading, verdict, changes, faint, inspector, narrowed, notes, later_verdict, alone = self.use(
            options, ["text", "comparison"], ["texts", ".verdict > *"], ["tables"], ["texts", "td.faint"],
            ["row", "shaky"], ["inspector"], ["act", "grower", "Drop its samples"], ["tables"],
            ["texts", "#pane > .note"], ["texts", ".verdict"], ["text", "comparison"])
        text = self.perfconv("-f", "report", *options).stdout
        report = self.report(*options)
        margin = re.search(r"Change: \+31.25% ± (\S+%)", text)[1]
        self.assertEqual(heading, f"Compared with the base: 8.00 s → 10.50 s, +31.25% ±{margin}"
                                  " (amounts are means: 3 runs of the base, 4 now)")
        self.assertEqual([[plain(row[title]) for title in ("Function", "Self", "Noise", "Base", "Now")]
                          for row in changes["Grew"]],
                         [["shaky", "+18.75%", report["shaky"]["Self Noise"], "2.00 s", "3.50 s"],
                          ["grower", "+12.50%", report["grower"]["Self Noise"], "1.00 s", "2.00 s"]])
        self.assertEqual(faint, ["+18.75%"])
        self.assertEqual(inspector["everywhere"]["Noise"], [report["shaky"]["Total Noise"]])
        self.assertRegex(" ".join(verdict), "^A function grew by more than .* grower")
        self.assertNotIn("Noise", narrowed["Grew"][0])
        self.assertIn("known only for the whole profile", notes[0])
        self.assertEqual([later_verdict, "±" in alone], [[], False])

    @needs("gcc", "nm")
    def test_namesakes_in_two_modules_or_two_files_are_rows_of_their_own(self):
        for name in "a", "b":
            self.source(f"{name}.c", f"static void step(void) {{}}\nvoid (*{name})(void) = step;\n")
        steps = []
        for index, (module, *files) in enumerate([("one.so", "a.c", "b.c"), ("two.so", "a.c")], 1):
            self.command("gcc", "-g", "-shared", "-fPIC", *files, "-o", module)
            symbols = self.command("nm", "-n", module).stdout
            steps += [(index << 20) + int(address, 16) for address in re.findall(r"(\w+) t step", symbols)]
        for name, weights in ("base.data", (10, 20, 70)), ("perf.data", (40, 15, 71)):
            recording = Recording()
            for index, module in enumerate(["one.so", "two.so"], 1):
                recording.mmap(index << 20, 0x2000, str(self.dir / module))
            for address, weight in zip(steps, weights, strict=True):
                recording.sample([USER, address], period=weight)
            recording.write(self.dir / name)
        [tables] = self.use(["--base", "base.data"], ["button", "Functions"], ["tables"])
        rows = [(row["Function"], row["Module"], row["Self change"]) for row in tables["Functions"]]
        self.assertEqual(rows, [("step", "two.so", "+1.00%"), ("step (a.c)", "one.so", "+30.00%"),
                                ("step (b.c)", "one.so", "-5.00%")])
