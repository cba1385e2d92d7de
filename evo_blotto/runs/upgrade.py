"""All that is needed to open the folders of earlier releases."""

import sys
from pathlib import Path

from evo_blotto.runs import seals
from evo_blotto.runs.folder import FITNESS, REPORT, RUN

#: Up to 0.4.0 a report had no seal, and this near its start.
OLD_OPENING = b'initial-scale=1">\n<title>Evolving '


def unsealed_report(out: Path) -> list[Path]:
    """The report and the plot of a release without seals. Nothing shows if they were edited."""
    if not (out / REPORT).is_file():
        return []
    page = (out / REPORT).read_bytes().replace(b"\r\n", b"\n")
    if OLD_OPENING not in page[:200] or seals.SEAL in page:
        return []
    plot = out / FITNESS
    if plot.is_file() and not seals.is_ours(plot, RUN):
        return [plot, out / REPORT]
    return [out / REPORT]


def set_aside(paths: list[Path]) -> None:
    """Give each file a name that is free, such as report-earlier-1.html."""
    for path in paths:
        number = 1
        while (kept := path.with_stem(f"{path.stem}-earlier-{number}")).exists():
            number += 1
        path.rename(kept)
        print(f"{path} is from an earlier release, and is kept as {kept}.", file=sys.stderr)
