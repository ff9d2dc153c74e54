"""--browse, driven through tmux."""

import os
import re
import signal

import pprof_file
from harness import FIXTURES, Case, needs
from named_stacks import HOSTILE_NAMES, NamedStacks, write_stacks
from tmux import Tmux

STACKS = {"main;a;a;a": 10, "main;a;b;a;b": 20, "main;c>inlined": 30, "main;c;b": 35, "main": 5}


def shares(text):
    """Of each row: its percentages, and its last cell without the mark of a tree."""
    rows = [re.split(" {2,}", line) for line in re.findall(r"^ *([-+]?[\d.]+%  .*)", text, re.M)]
    return [(*(cell for cell in cells if cell.endswith("%")), re.sub("^[-+] ", "", name))
            for *cells, name in rows]


def names(text):
    return [row[-1] for row in shares(text)]


@needs("tmux")
class BrowserCase(Case):
    def write(self, stacks, name="in.pb", **options):
        (self.dir / name).write_bytes(pprof_file.build(stacks, **options))
        return name

    def browse(self, arguments, **options):
        self.tmux = Tmux(self, **options)
        self.tmux.enter(f"perfconv --browse {arguments}")
        self.tmux.until("^Functions by")
        return self.tmux

    def printed(self):
        """What the command line that the browser prints gives, as a shell reads it."""
        self.tmux.keys("P")
        lines = self.tmux.until("^perfconv ").split("\n")
        start = max(index for index, line in enumerate(lines) if line.startswith("perfconv "))
        command = "".join(line.ljust(80) for line in lines[start:])
        self.tmux.keys("F12")
        return self.command("bash", "-c", command).stdout

    def expect(self, *rows):
        """The screen has these, and so does the report, though it may have more branches open."""
        self.tmux.shows(shares, list(rows))
        reported = shares(self.printed())
        rest = iter(reported)
        self.assertEqual([row for row in rows if row in rest], list(rows), reported)
        return reported


class Views(BrowserCase):
    def test_the_table_is_sorted_focused_thinned_and_undone_as_the_report_would(self):
        tmux = self.browse(self.write(STACKS))
        by_self = [("55.00%", "55.00%", "b"), ("30.00%", "30.00%", "inlined"), ("30.00%", "10.00%", "a"),
                   ("100.00%", "5.00%", "main"), ("65.00%", "0.00%", "c")]
        self.assertEqual(self.expect(*by_self), by_self)
        tmux.keys("G", "f")
        focused = [("53.85%", "53.85%", "b"), ("46.15%", "46.15%", "inlined"), ("100.00%", "0.00%", "c"),
                   ("100.00%", "0.00%", "main")]
        self.assertEqual(self.expect(*focused), focused)
        tmux.selects(" c$")
        tmux.keys("g", "x", "s")
        thinned = [("100.00%", "53.85%", "c"), ("100.00%", "0.00%", "main"), ("46.15%", "46.15%", "inlined")]
        self.assertEqual(self.expect(*thinned), thinned)
        tmux.keys(*"s" * 12, *"u" * 15)
        self.expect(*by_self)
        tmux.keys("u")
        tmux.until("nothing to undo")

    def test_the_table_opens_at_the_function_chosen_in_the_tree_or_else_at_its_top(self):
        tmux = self.browse(self.write(STACKS))
        for keys, function in ((("2", "1"), "b"), (("2", "j", "1"), "c")):
            tmux.keys(*keys)
            tmux.until("^Functions by")
            tmux.selects(f"[%] .* {function}$")

    def test_stacks_of_which_all_is_hidden_keep_their_weight(self):
        self.browse(self.write({"main": 3, "main;a": 1})).keys("x")
        self.expect(("75.00%", "75.00%", "[hidden]"), ("25.00%", "25.00%", "a"))

    def test_trees_open_and_close(self):
        tmux = self.browse(self.write(STACKS))
        tmux.keys("Tab", "C")
        self.expect(("100.00%", "5.00%", "main"))
        tmux.keys("Enter", "j", "Right")
        self.expect(("100.00%", "5.00%", "main"), ("65.00%", "0.00%", "c"), ("35.00%", "35.00%", "b"),
                    ("30.00%", "30.00%", "inlined"), ("30.00%", "0.00%", "a"))
        tmux.keys("Left")
        tmux.shows(names, ["main", "c", "a"])
        tmux.keys("i", "Enter")
        self.expect(("55.00%", "b"), ("35.00%", "c"), ("20.00%", "a"), ("30.00%", "inlined"), ("10.00%", "a"),
                    ("5.00%", "main"))

    def test_callers_and_callees_count_a_recursive_function_once(self):
        tmux = self.browse(self.write(STACKS))
        tmux.keys("Enter")
        self.expect(("55.00%", "b"), ("35.00%", "c"), ("20.00%", "a"))
        tmux.keys("G", "e")
        self.expect(("30.00%", "0.00%", "a"), ("20.00%", "0.00%", "b"), ("10.00%", "0.00%", "a"))

    def test_the_flame_graph_has_widths_by_weight_and_zooms(self):
        tmux = self.browse(self.write(STACKS), columns=100)

        def widths(screen):
            return [[(box.strip(), len(box) + 1) for box in line.split("|")[1:-1]]
                    for line in screen.split("\n") if line.count("|") > 1][:2]

        tmux.keys("4")
        tmux.shows(widths, [[("c", 65)], [("b", 35), ("inlined", 30), ("b", 20)]])
        tmux.keys("Down", "Down", "Right", "Enter")
        tmux.shows(widths, [[("b", 67)], [("a", 67)]])
        tmux.shows(shares, [("30.00%", "0.00%", "a")])
        tmux.keys("Escape")
        tmux.until(r"^\|c {63}\|a")
        self.printed()
        self.assertIn("inlined", (self.dir / "flame.svg").read_text())

    def test_a_search_goes_to_the_heaviest_match_first_and_tells_a_bad_expression(self):
        tmux = self.browse(self.write({**STACKS, "main;x;y;z;malloc(int)": 1, "main;w;malloc(int)": 2}))
        tmux.keys("2", "C")
        tmux.enter("/malloc(")
        tmux.until("Match 1 of 2")
        tmux.selects(r"^1.94%.* malloc\(int\)$")
        tmux.keys("n")
        tmux.selects(r"^0.97%.* malloc\(int\)$")
        tmux.keys("4", "n", "n")
        tmux.selects(r"^\|malloc")
        tmux.shows(shares, [("0.97%", "0.97%", "malloc(int)")])
        tmux.keys("1")
        tmux.enter("/^(c|w)$")
        tmux.selects(" c$")
        tmux.enter("/(free")
        tmux.until("bad expression")

    def test_a_label_and_a_metric_are_chosen(self):
        stacks = [("main;a", (1, 30), [("route", "/it's")]), ("main;b", (3, 10), [("route", "/it's")]),
                  ("main;c", (9, 90), [("route", "/")])]
        tmux = self.browse(self.write(stacks, types=(("objects", "count"), ("space", "bytes"))) + " -e space")
        tmux.keys("p")
        tmux.shows(shares, [("100.00%", "every sample"), ("69.23%", "/"), ("30.77%", "/it's")])
        tmux.keys("G", "Enter")
        self.expect(("75.00%", "75.00%", "a"), ("25.00%", "25.00%", "b"), ("100.00%", "0.00%", "main"))
        tmux.keys("m")
        tmux.enter("/objects")
        tmux.keys("Enter")
        self.expect(("75.00%", "75.00%", "b"), ("25.00%", "25.00%", "a"), ("100.00%", "0.00%", "main"))

    def test_a_thread_is_chosen(self):
        recording = NamedStacks()
        recording.stack("main;a", 3)
        recording.stack("main;b", 1, tid=101)
        recording.write(self.dir / "perf.data")
        self.browse("").keys("t", "G", "Enter")
        self.expect(("100.00%", "100.00%", "b"), ("100.00%", "0.00%", "main"))

    def test_a_comparison_shows_changes_and_is_narrowed_on_both_sides(self):
        self.write({"main;a": 50, "main;b;gone": 10, "main;b": 40}, "base.pb")
        tmux = self.browse(self.write({"main;a": 80, "main;b": 60}) + " --base base.pb")
        self.expect(("+30.00%", "+30.00%", "a"), ("+10.00%", "+20.00%", "b"), ("-10.00%", "-10.00%", "gone"),
                    ("+40.00%", "+0.00%", "main"))
        tmux.keys("j", "f", "2")
        self.expect(("+20.00%", "+0.00%", "main"), ("+20.00%", "+40.00%", "b"),
                    ("-20.00%", "-20.00%", "gone"))

    def test_source_and_instructions_open_at_the_hottest_and_equal_the_report(self):
        arm64 = FIXTURES / "arm64"
        for name in ("fp.data", "symfs", "alpha.c"):
            (self.dir / name).symlink_to(arm64 / name)
        tmux = self.browse("fp.data --symfs symfs --source-dir .", lines=50)
        tmux.enter("/^shared_leaf")
        for key, title in (("l", "Source"), ("a", "Instructions")):
            tmux.keys(key)
            tmux.until(f"{title} of shared_leaf")
            reported = [row[0] for row in shares(self.printed())]
            self.assertGreater(len(reported), 0)
            tmux.shows(lambda screen: [row[0] for row in shares(screen)], reported)
            tmux.selects(f"^{max(reported, key=lambda share: float(share[:-1]))}")


class Terminal(BrowserCase):
    MANY = {f"main;f{n:03}": 200 - n for n in range(100)}

    def test_it_scrolls_and_follows_a_resize_down_to_nothing(self):
        tmux = self.browse(self.write(self.MANY))
        tmux.shows(names, [f"f{n:03}" for n in range(19)])
        tmux.keys("Space")
        tmux.shows(names, [f"f{n:03}" for n in range(19, 38)])
        for view in "1234w":
            tmux.keys(view)
            tmux.run("resize-window", "-x", 3, "-y", 2, ";", "send-keys", "j")
            tmux.run("resize-window", "-x", 50, "-y", 12)
        tmux.keys("1", "G")
        tmux.shows(names, [*(f"f{n:03}" for n in range(94, 100)), "main"])

    def test_help_fits_and_q_closes_it_before_it_quits(self):
        tmux = self.browse(self.write(STACKS))
        tmux.keys("?")
        tmux.until(r"^q +Quit, and print the command line$")
        tmux.keys("q", "2", "q")
        tmux.until(r"^perfconv in.pb --tree\n\$")

    def test_names_stay_text_and_the_printed_command_has_them_whole(self):
        write_stacks(self.dir / "perf.data",
                     {(b"main", name): 50 - n for n, name in enumerate(HOSTILE_NAMES)})
        tmux = self.browse("")
        tmux.until(r"\\x1b\[31mred\\x07$")
        tmux.until("größe→$")
        for n, name in enumerate(HOSTILE_NAMES):
            tmux.keys("g", *"j" * n, "f")
            tmux.until("; through ")
            self.assertIn(f": {50 - n} ns", self.printed().split("\n")[0], name)
            tmux.keys("u")
            tmux.until("by self$")

    def test_it_needs_no_colour_or_utf8_and_reads_a_pipe(self):
        self.tmux = tmux = Tmux(self, LC_ALL="C", TERM="vt100")
        tmux.enter(r"printf 'main;gr\303\266\303\237e 3\nmain;b 1\n' | perfconv - --browse")
        tmux.shows(names, ["gr??e", "b", "main"])
        tmux.keys("4", "j", "j")
        tmux.selects(r"^\|gr\?\?e")
        self.assertNotRegex(tmux.screen("-e"), r"\x1b\[[34][0-8][;m]")

    def test_loss_is_told_on_the_first_screen(self):
        recording = NamedStacks()
        recording.stack("main", 1)
        recording.lost(77)
        recording.write(self.dir / "perf.data")
        self.browse("").until("77")

    def test_the_terminal_is_restored_however_it_ends(self):
        tmux = Tmux(self)
        self.write(STACKS)
        for ending in ("q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGABRT):
            # A shell that edits lines would put the modes right by itself.
            tmux.enter("clear; sh -c 'trap : INT; stty -g >before; sh -c \"echo \\$\\$ >pid; "
                       "exec perfconv --browse in.pb\"; stty -g >after; echo ended'")
            tmux.until(r"\? keys")
            if isinstance(ending, str):
                tmux.keys(ending)
            else:
                os.kill(int((self.dir / "pid").read_text()), ending)
            tmux.until(r"ended\n\$")
            self.assertEqual((self.dir / "after").read_text(), (self.dir / "before").read_text())
            self.assertEqual(tmux.run("display", "-p", "#{alternate_on} #{cursor_flag}"), "0 1\n")

    def test_without_a_terminal_nothing_is_run(self):
        result = self.perfconv("--browse", "--record", "--", "touch", "ran", status=2)
        self.assertIn("--browse needs a terminal", result.stderr)
        tmux = Tmux(self, TERM="dumb")
        tmux.enter("perfconv --browse --record -- touch ran; echo status $?")
        self.assertIn("TERM=xterm", tmux.until("^status 2", "-J"))
        self.assertFalse((self.dir / "ran").exists())

    @needs("perf")
    def test_it_records_writes_its_outputs_and_then_browses(self):
        tmux = self.browse("--record -e page-faults -o kept.pb.gz -- ls /")
        self.assertEqual(names(tmux.screen())[:3],
                         names(self.perfconv("kept.pb.gz", "--sort", "self").stdout)[:3])
        tmux.keys("q")
        tmux.until("^perfconv --record --event page-faults --sort self -- ls /$")


class FirstScreen(BrowserCase):
    def test_the_report_its_heading_and_the_summary_fit_and_loss_is_never_folded(self):
        recording = NamedStacks()
        for n in range(60):
            recording.stack(f"main;caller{n % 7};f{n % 40}", 100 + n)
        for n in range(3):
            recording.mmap(0x10000 * (n + 1), 0x1000, f"/absent/lib{n}.so")
            recording.sample([0x10000 * (n + 1)], period=500)
        recording.lost(77)
        recording.write(self.dir / "perf.data")
        tmux = Tmux(self)
        for options in ("", "--sort total", "--tree", "--callers", "--base perf.data --time 0,"):
            tmux.enter(f"clear; perfconv {options}")
            screen = tmux.until(r"(more|lesser) warnings; -v prints them\n\$\s*\Z")
            self.assertRegex(screen, r"\Acpu: ", options)
            self.assertRegex(screen, "perfconv: .*77")
        tmux.enter("clear; perfconv -v")
        tmux.until("(?s)lib0.so.*lib1.so.*lib2.so.* took ", "-S", "-50", "-J")
