"""What importing evo_blotto does under SCOOP's own launcher, if the hook didn't replace that."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import scoop
from scoop import _control, futures

from evo_blotto.parallel import workarounds
from evo_blotto.parallel.parcel import Parcel
from evo_blotto.parallel.pool import answer, pack_call, unpack_answer
from evo_blotto_hook import SWITCH, switched_off


def stop_unless_wanted() -> None:
    if switched_off():
        workarounds.use_one_thread()
        workarounds.trust_slow_tasks()
        return
    # A worker that is still importing the script leaves the message to the script itself.
    if _control.execQueue is not None:
        print(
            "Error: this script uses evo_blotto under SCOOP's own launcher, "
            "whose open ports let anyone run code as you. "
            "Put `evo-blotto cluster` in place of `python -m scoop`, with the same options:\n"
            f"    evo-blotto cluster -n {scoop.SIZE or 2} {scoop.MAIN_MODULE}\n"
            f"To use SCOOP's launcher all the same, set {SWITCH}=1 on every host.",
            file=sys.stderr,
            flush=True,
        )
        sys.stdout.flush()
        _control.execQueue.shutdown()
    os._exit(2)  # The script could catch an exception.


def map_on_futures(function: Parcel, tasks: list[Any]) -> Iterator[Any]:
    """Run our tasks as plain SCOOP futures. They don't survive the loss of a worker."""
    calls = [pack_call(function, task) for task in tasks]
    for result, trace in futures.map(answer, calls):
        yield unpack_answer(result, trace, "a worker")
