"""Reads the table of a text report."""

import re

HEADER = re.compile(r" *Total  .*(Function|Parent)$")


def parse_report(text):
    """{function: {title: cell}} in the report's order. "Self Weight" is the weight that follows "Self"."""
    lines = text.split("\n")
    start = next((index for index, line in enumerate(lines) if HEADER.match(line)), None)
    if start is None:
        return {}
    titles, rows, share = [], {}, ""
    for title in re.split(" {2,}", lines[start].strip()):
        share = title if title in ("Total", "Self") else share
        titles.append(f"{share} {title}" if title in ("Weight", "Base", "Now", "Noise") else title)
    for line in lines[start + 1:]:
        cells = re.split(" {2,}", line.strip(), maxsplit=len(titles) - 1)
        if len(cells) == len(titles):
            row = rows[cells[-1]] = {**dict(zip(titles, cells)), "chains": []}
        elif len(cells) == 2:
            row["chains"].append(tuple(cells))
    return rows


def report_rows(text):
    """The rows of the first table, whatever its keys, as lists of cells."""
    lines = text.split("\n")
    start = next(index for index, line in enumerate(lines) if re.match(r" *Total  ", line))
    rows = [re.split(" {2,}", line.strip()) for line in lines[start:]]
    return [row for row in rows[1:] if len(row) == len(rows[0])]
