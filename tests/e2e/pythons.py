"""The CPythons that are installed: the system's, and those of pyenv."""

import functools
import re
from pathlib import Path


@functools.cache
def installed():
    """{minor version: path}"""
    paths = [*Path.home().glob(".pyenv/versions/*/bin/python3.*"), *Path("/usr/bin").glob("python3.*")]
    return {int(match[1]): str(path) for path in paths
            if (match := re.fullmatch(r"python3\.(\d+)", path.name))}


def python_from(minor):
    """The oldest that is no older than that, or None."""
    return next((path for version, path in sorted(installed().items()) if version >= minor), None)


def python_before(minor):
    """The newest that is older than that, or None."""
    return next((path for version, path in sorted(installed().items())[::-1] if version < minor), None)
