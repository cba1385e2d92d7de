"""All that is needed to open the folders of earlier releases."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from evo_blotto.runs import seals
from evo_blotto.runs.folder import FITNESS, REPORT, RUN

OLD_RELEASES = ("0.1.", "0.2.", "0.3.", "0.4.")
#: Before 0.6.0, fictitious play went on with a long history just as with a short one.
ONE_TUNING = (*OLD_RELEASES, "0.5.")
LONG_HISTORY = 2**14
OLD_SELECT = "own_selection"
#: Up to 0.4.0 a report had no seal, and this near its start.
OLD_OPENING = b'initial-scale=1">\n<title>Evolving '


def brought_up_to_date(setup: dict[str, Any]) -> dict[str, Any]:
    """An earlier setup.json in the terms of this release, to compare it with a new one."""
    # Up to 0.4.0, this name stood for the usual selection of a plain toolbox.
    operators = {alias: name for alias, name in setup["operators"].items() if name != OLD_SELECT}
    return setup | {"operators": operators}


def columns_left_out(columns: Collection[str]) -> set[str]:
    """Up to 0.4.0, the logbook of a plain toolbox had no diversity. It can't gain a column."""
    return {"diversity"}.difference(columns)


def may_breed_otherwise(setup: dict[str, Any], version: str, generations: int) -> bool:
    """Whether this release breeds such a run in another way than that one did."""
    method = setup["method"]
    is_long = generations * method.get("winners", 1) >= LONG_HISTORY
    if method.get("evaluation") == "fictitious-play" and version.startswith(ONE_TUNING) and is_long:
        return True
    return setup["game"] in ("own", "plain") and version.startswith(OLD_RELEASES)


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
