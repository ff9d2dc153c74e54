"""A shell in a tmux server of its own, to type into and to read the screen of."""

import re
import shlex
import time

from harness import PERFCONV


class Tmux:
    def __init__(self, case, columns=80, lines=24, **environment):
        self.case = case
        case.env["PATH"] = f"{PERFCONV.parent}:{case.env['PATH']}"
        settings = {"LC_ALL": "C.UTF-8", "TERM": "screen-256color", "PS1": "$ ", "HISTFILE": "",
                    **environment}
        shell = shlex.join(["env", *(f"{key}={value}" for key, value in settings.items()), "bash", "--norc"])
        self.run("-f", "/dev/null", "new-session", "-d", "-x", columns, "-y", lines, shell)
        case.addCleanup(self.run, "kill-server")
        self.until(r"^\$")

    def run(self, *arguments):
        return self.case.command("tmux", "-u", "-S", self.case.dir / "tmux", *arguments).stdout

    def keys(self, *keys):
        """Each is one key, by tmux's name for it."""
        self.run("send-keys", *keys)

    def enter(self, line):
        self.run("send-keys", "-l", line)
        self.keys("Enter")

    def screen(self, *options):
        return self.run("capture-pane", "-p", *options)

    def wait(self, read, is_done):
        """Reads until the result will do, or patience ends, and returns the last."""
        deadline = time.monotonic() + 60
        while not is_done(result := read()) and time.monotonic() < deadline:
            time.sleep(0.01)
        return result

    def until(self, pattern, *options):
        screen = self.wait(lambda: self.screen(*options), lambda text: re.search(pattern, text, re.M))
        self.case.assertRegex(screen, re.compile(pattern, re.M))
        return screen

    def shows(self, read, expected):
        """Asserts that `read`, a function of the screen, comes to give what is expected."""
        found = self.wait(lambda: read(self.screen()), lambda result: result == expected)
        self.case.assertEqual(found, expected, self.screen())

    def selected(self):
        """The text in reverse video."""
        marked = re.search(r"\x1b\[(?:\d+;)*7m(.*?)(?:\x1b\[0[;m]|$)", self.screen("-e"), re.M)
        return re.sub(r"\x1b\[[\d;]*m", "", marked[1]).strip() if marked else ""

    def selects(self, pattern):
        found = self.wait(self.selected, lambda text: re.search(pattern, text))
        self.case.assertRegex(found, pattern, self.screen())
