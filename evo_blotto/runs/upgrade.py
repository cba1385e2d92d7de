"""This module has all that serves only the folders of earlier releases."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from evo_blotto.runs import seals

#: Up to 0.4.0 a report had no seal, and this near its start.
OLD_OPENING = b'initial-scale=1">\n<title>Evolving '


def with_current_calls(setup: dict[str, Any]) -> dict[str, Any]:
    """In 0.1.0 a function had a hash of its bytecode, as the key "code" or after its name."""
    if not setup["versions"]["evo-blotto"].startswith("0.1."):
        return setup
    calls = json.dumps(setup["registered"])
    calls = re.sub(r', "code": "[0-9a-f]{16}"', "", calls)
    calls = re.sub(r'"(\w+) [0-9a-f]{16}"', r'"\1"', calls)
    return setup | {"registered": json.loads(calls)}


def provenance_in(checkpoint: Any) -> list[Any]:
    """Return the fields of its `Provenance`, which are empty in the first folders of 0.1.0."""
    if "provenance" not in checkpoint:
        return [{}, {}]
    return json.loads(checkpoint["provenance"].tobytes())


def unsealed_report(out: Path) -> list[Path]:
    """Return the report and the plot of a release without seals, which may have been edited."""
    report = out / "report.html"
    if not report.is_file():
        return []
    page = report.read_bytes().replace(b"\r\n", b"\n")
    if OLD_OPENING not in page[:200] or seals.SEAL in page:
        return []
    plot = out / "fitness.png"
    if plot.is_file() and not seals.is_ours(plot, "run"):
        return [plot, report]
    return [report]


def set_aside(paths: list[Path]) -> None:
    """Give each file a name that is free, such as report-earlier-1.html."""
    for path in paths:
        number = 1
        while (kept := path.with_stem(f"{path.stem}-earlier-{number}")).exists():
            number += 1
        path.rename(kept)
        print(f"{path} is from an earlier release, and is kept as {kept}.", file=sys.stderr)
