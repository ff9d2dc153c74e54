"""Runs perfconv with a terminal for its standard output."""

import fcntl
import os
import pty
import struct
import subprocess
import termios


def on_terminal(case, *arguments, columns=100, lines=24, with_summary=False, **environment):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))
    plain = {key: value for key, value in case.env.items() if key not in ("NO_COLOR", "COLUMNS")}
    case.perfconv(*arguments, stdout=theirs, stderr=theirs if with_summary else subprocess.PIPE,
                  env={**plain, "TERM": "xterm", **environment})
    os.write(theirs, b"\0")
    text = b""
    while not text.endswith(b"\0"):
        text += os.read(ours, 1 << 16)
    os.close(theirs)
    os.close(ours)
    return text[:-1].decode().replace("\r\n", "\n")
