"""These checks find luck and state in a plain toolbox that the run's seed doesn't reach."""

import os
import weakref
from functools import partial
from typing import Any

from evo_blotto.core.seeds import seeded
from evo_blotto.core.simulation import OR_UNREPEATABLE
from evo_blotto.core.toolbox import bare
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.players import PlainPlayers
from evo_blotto.settings import InputError

#: So many children are bred, and so many matches played, in each of two processes.
CHILDREN = 200
MATCHES = 10
#: By their ids, the objects whose `update` a run has called.
_trained: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def check_state(matches: Matches) -> None:
    players = matches.players
    assert isinstance(players, PlainPlayers)
    if any(id(_owner(each.update)) in _trained for each in players.operators if each.update):
        raise InputError(
            "update has learned from an earlier run, so this one would start where that ended. "
            f"Make its strategy anew, and register that. {OR_UNREPEATABLE}"
        )
    if any(codec.storage.has_sets for codec in players.codecs) and not players.generated:
        _check_the_order_of_sets(matches, players)


def note_trained(update: Any) -> None:
    owner = _owner(update)
    _trained[id(owner)] = owner if hasattr(owner, "__weakref__") else update


def _owner(update: Any) -> Any:
    """Return the object whose method was registered, or else the registration itself."""
    return getattr(bare(update), "__self__", update)


def _check_the_order_of_sets(matches: Matches, players: PlainPlayers) -> None:
    """Python hashes text differently in each process, so another one must do the same as this."""
    from evo_blotto.parallel.guards import Guard
    from evo_blotto.parallel.parcel import Parcel

    children = _children(players)
    if not any(codec.storage.has_sets_of_text for codec in players.codecs):
        return
    count = MATCHES if matches.play and matches.simulator.simulation.plays_tests else 0
    try:
        parcel = Parcel(partial(_behaviour, matches)).content
    except InputError:  # The check for the same run remains, once it is continued.
        return
    other_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    guard = Guard(parcel, {"PYTHONHASHSEED": other_seed})
    try:
        elsewhere = guard.call(count, None)
    finally:
        guard.end()
    if elsewhere != (children, _results(matches, count)):
        raise InputError(
            "the script depends on the order of a set of strings, which is another in each "
            f"process. Go through sorted(the_set), and not pop() or list(). {OR_UNREPEATABLE}"
        )


def _behaviour(matches: Matches, count: int) -> tuple[list[str], list[Any]]:
    assert isinstance(matches.players, PlainPlayers)
    return _children(matches.players), _results(matches, count)


def _results(matches: Matches, count: int) -> list[Any]:
    return matches.test_matches(count)[0].round(9).tolist() if count else []


def _children(players: PlainPlayers) -> list[str]:
    children = []
    with seeded("order", turn=PLAYING):
        for side in range(len(players.operators)):
            for _ in range(CHILDREN):
                parents = [players.random_genome(side) for _ in range(2)]
                child = players.mutated(players.mated(parents, side), side)
                children.append(str(child[0]))
    return children
