"""No frame is made up, none is dropped in silence, and an incomplete stack gets a cure that works."""

from harness import needs
from perf_data import USER, Event, Recording
from production import DWARF, FP, SOURCES, ProductionCase

RAN_OUT = ("truncated_copy", "truncated_unreadable")


class Unmapped(ProductionCase):
    def test_a_run_of_unmapped_addresses_is_one_frame_and_no_truncation(self):
        recording = Recording(Event(max_stack=8))
        recording.mmap(0x1000, 0x1000, "/missing/app")
        recording.sample([USER, 0x1010, 0x900000, 0x900010, 0x1020, *range(0x800000, 0x800004)])
        recording.sample([USER, *range(0x700000, 0x700003)])
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.user_stacks(),
                         {("[unknown]", "[app]", "[unknown]", "[app]"): 1, ("[unknown]",): 1})
        summary = self.summary()
        self.assertEqual((summary["broken_stacks"], summary["truncated_stacks"]), (2, 0))


@needs("gcc")
class OddStacks(ProductionCase):
    def run_case(self, call_graph, case, *flags):
        self.command("gcc", "-O1", "-g", "-fno-omit-frame-pointer", *flags, SOURCES / "odd_stacks.c",
                     SOURCES / "frameless.s", "-o", "odd")
        self.record(*call_graph, "./odd", case)

    def share(self, *codes):
        findings = self.summary()["findings"]
        return sum(finding["percent"] for finding in findings if finding["code"] in codes)

    def test_a_fiber_is_whole_at_its_first_frame(self):
        for call_graph in (DWARF, FP):
            self.run_case(call_graph, "fiber")
            self.assertRegex(";".join(self.hottest()), r"^(__start_context|\[libc.so.6\]);fiber_body;spin$")
            self.assertLess(self.share("broken_chain", "broken_unwinding", *RAN_OUT), 20)

    def test_a_handler_on_a_stack_of_its_own_is_explained_and_cured(self):
        self.run_case(DWARF, "handler")
        self.assertEqual((self.hottest()[0], self.hottest()[-2:]), ("[truncated]", ("handler", "spin")))
        self.assertGreater(self.share("truncated_signal"), 80)
        self.assertLess(self.share(*RAN_OUT), 20)
        self.run_case(FP, "handler")
        self.assertIn("main", self.hottest())
        self.assertNotIn("truncated_signal", self.codes())

    def test_an_assembly_leaf_gets_its_caller(self):
        for call_graph in (DWARF, FP):
            self.run_case(call_graph, "bare")
            self.assertEqual(self.hottest()[-3:], ("main", "calls_bare", "bare_loop"))

    def test_one_that_moves_the_stack_is_unproven_until_it_has_a_table(self):
        self.run_case(DWARF, "pushing")
        self.assertGreater(self.share("caller_undescribed"), 80)
        self.run_case(DWARF, "pushing", "-Wa,--defsym,DESCRIBED=1")
        self.assertEqual(self.hottest()[-3:], ("main", "calls_pushing", "pushing_loop"))
        self.assertLess(self.share("caller_undescribed"), 20)
