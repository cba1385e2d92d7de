"""The measures of a user's game play within a budget, which is counted in calls of `play`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Unaffordable(Exception):
    """A measure is left out, since it needs more matches than are left, or most of them fail."""


@dataclass
class Account:
    limit: float
    spent: int = 0


#: Each lies within the ones before it. Evolution plays outside them all.
_accounts: ContextVar[tuple[Account, ...]] = ContextVar("accounts", default=())


@contextmanager
def at_most(matches: float) -> Iterator[Account]:
    """Within this block, a batch that would take the matches past that many is not played."""
    account = Account(matches)
    token = _accounts.set((*_accounts.get(), account))
    try:
        yield account
    finally:
        _accounts.reset(token)


def is_measuring() -> bool:
    return bool(_accounts.get())


def left() -> float:
    return min((max(0, each.limit - each.spent) for each in _accounts.get()), default=math.inf)


def spend(matches: int) -> None:
    if matches > left():
        raise Unaffordable
    for account in _accounts.get():
        account.spent += matches
