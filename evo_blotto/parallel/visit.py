"""The launcher's first visit to a host.

It reports the host's versions and cores, and makes a private folder for the sockets.
The folder is removed when the input ends, which it does however the launcher ends.
"""

import json
import re
import signal
import sys
import tempfile
from importlib.metadata import version

from evo_blotto.parallel import cores

#: Sets the report apart from whatever a login script prints.
MARK = "evo-blotto host: "


def versions() -> dict[str, str]:
    return {
        "evo-blotto": version("evo-blotto"),
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }


def exit_on_signals() -> None:
    """Leave by an exception, so that cleaning up still happens."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))


def main() -> None:
    exit_on_signals()
    parent = tempfile.gettempdir()
    # A socket's path must stay under about 100 bytes, and ssh gives some signs in it a meaning.
    if not re.fullmatch(r"[\w/.-]{1,64}", parent, re.ASCII):
        parent = "/tmp"
    with tempfile.TemporaryDirectory(prefix="evo-blotto-", dir=parent) as folder:
        print(f"\n{MARK}{json.dumps([folder, versions(), cores()])}", flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
