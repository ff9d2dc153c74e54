"""The summary says what matters, once."""

from harness import FIXTURES, Case
from perf_data import USER, Recording

ALPHA = FIXTURES / "arm64/symfs/opt/demo/alpha"


class Summary(Case):
    def write(self, counts, lost=0, name="perf.data"):
        """`counts` is {chain: samples}. Code at 0x5000 has a name; that at 0x1000 is of a refused file."""
        recording = Recording()
        recording.mmap(0x1000, 0x1000, str(ALPHA), build_id=b"\1" * 20)
        recording.mmap(0x3000, 0x1000, "/missing/rare.so")
        recording.mmap(0x5000, 0x1000, "//anon")
        self.source("perf-100.map", "5000 1000 named\n")
        for chain, count in counts.items():
            for _ in range(count):
                recording.sample([USER, *chain])
        if lost:
            recording.lost(lost)
        return recording.write(self.dir / name)

    def told(self, *options):
        return self.perfconv("--binary-dir", ".", *options).stderr

    def test_what_touches_less_than_one_percent_is_left_to_verbose_but_not_loss_or_refusal(self):
        self.write({(0x5010,): 997, (0x3010,): 1, (0x1010,): 1, (0x5010, 0x900000): 1}, lost=1)
        for words, is_told in (("rare.so", False), ("broken off", False), ("lost", True), ("build id", True)):
            self.assertEqual(words in self.told(), is_told, words)
            self.assertIn(words, self.told("-v"))
            self.assertIn(words, str(self.summary("--binary-dir", ".")["findings"]))
        self.write({(0x5010,): 98, (0x3010,): 1, (0x5010, 0x900000): 1})
        self.assertRegex(self.told(), "(?s)rare.so.*broken off")

    def test_a_refusal_is_said_once_and_unnamed_callers_are_explained(self):
        self.write({(0x5010, 0x1010): 83, (0x1010,): 16, (0x5010,): 1})
        for told in (self.told(), self.told("-v")):
            self.assertEqual(told.count("has build id"), 1)
            self.assertIn("84.0% named", told)
            self.assertIn("99.0% of the profile passes through unnamed code in alpha", told)

    def test_among_several_inputs_damage_names_its_own(self):
        whole = self.write({(0x5010,): 100}).read_bytes()
        (self.dir / "cut.data").write_bytes(whole[:len(whole) // 2])
        self.assertRegex(self.told("perf.data", "cut.data"), "cut short.* of cut.data")
