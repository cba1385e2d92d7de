"""All that is needed to open the folders of earlier releases."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from evo_blotto.runs import seals
from evo_blotto.runs.folder import FITNESS, REPORT, RUN

#: In 0.7.0 these came to breed differently, and a script's own operators came to run as written.
REDESIGNED = ("fictitious-play", "cma-es", "sep-cma-es", "mirrored-es")
BEFORE_THE_REDESIGN = ("0.1.", "0.2.", "0.3.", "0.4.", "0.5.", "0.6.")
#: Up to 0.4.0 a report had no seal, and this near its start.
OLD_OPENING = b'initial-scale=1">\n<title>Evolving '


def brought_up_to_date(setup: dict[str, Any]) -> dict[str, Any]:
    """Return an earlier setup.json in the terms of this release, to compare it with a new one."""
    if not setup["versions"]["evo-blotto"].startswith(BEFORE_THE_REDESIGN):
        return setup
    # It names the engine's wrappers around a script's operators, which `registered` has themselves.
    return setup | {"operators": {}}


def columns_left_out(columns: Collection[str]) -> set[str]:
    """Up to 0.4.0, the logbook of a plain toolbox had no diversity. It can't gain a column."""
    return {"diversity"}.difference(columns)


def may_breed_otherwise(setup: dict[str, Any], version: str) -> bool:
    """Tell whether this release may breed such a run in another way than that one did."""
    parts = [setup["method"].get(part) for part in ("evaluation", "breeding")]
    is_touched = setup["registered"] or any(part in REDESIGNED for part in parts)
    return bool(is_touched) and version.startswith(BEFORE_THE_REDESIGN)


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
