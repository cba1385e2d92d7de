"""A grid's settings can change as it runs, and its squares be painted, as on the live page.

The run's `changes` setting lists them, so its folder opens and goes on like any other. An entry is
{"turn": 5, "set": {"noise": 0.1}, "paint": {"defector": [12, 13]}}, where either of the last two
may be left out. That turn's grid is painted first, and then plays and learns by the new settings.
"""

from dataclasses import dataclass, field
from typing import Any

from evo_blotto.core.toolbox import Toolbox
from evo_blotto.games.dilemma.menu import LEARNER, MATCHER, MENU, ONCE_EACH
from evo_blotto.games.dilemma.rules import MOST_SIDE, PAYOFFS, Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, Kind, Setting, checked, refuse_unknown, whole

MOST_CHANGES = 1000
MOST_PAINTED = 1_000_000
#: What can change: some of the rules, and the method's settings.
RULES = (*PAYOFFS, "noise", "games", "rounds")
ALWAYS_READ = ("matcher", "learner", "mutation_rate")
OF_PIECES = ("radius", "bias", "self_play", "intensity", "beta", "updates")
_DECLARED = {setting.name: setting for setting in [*MENU.all_settings(), *Rules.declared()]}
CHANGEABLE = {name: _DECLARED[name] for name in (*RULES, *ALWAYS_READ, *OF_PIECES)}

Values = dict[str, Any]
Change = dict[str, Any]


def values_of(toolbox: Toolbox) -> Values:
    """Return all that can change. What no piece reads now has its starting value."""
    known = toolbox.method.defaults | toolbox.method.values | toolbox.game.rules.pick(*RULES)
    return {name: read(name, known.get(name, each.default)) for name, each in CHANGEABLE.items()}


def read(name: str, value: Any) -> Any:
    return checked(name, value, CHANGEABLE[name].kind)


def in_effect(values: Values) -> Values:
    """Return the values without those that the chosen matcher and learner don't read."""
    matcher = MATCHER.options[values["matcher"]]
    learner = LEARNER.options[values["learner"]]
    idle = set(OF_PIECES).difference(matcher.settings, learner.settings)
    if values["matcher"] in ONCE_EACH:
        idle.add("games")
    return {name: value for name, value in values.items() if name not in idle}


def _read_changes(entries: Any) -> list[Change]:
    changes = [_read_change(dict(entry)) for entry in entries]
    turns = [change["turn"] for change in changes]
    if turns != sorted(set(turns)):
        raise ValueError(turns)
    if len(changes) > MOST_CHANGES:
        raise InputError(f"a run can have changes in at most {MOST_CHANGES:,} turns")
    if sum(map(painted_in, changes)) > MOST_PAINTED:
        raise InputError(f"at most {MOST_PAINTED:,} squares can be painted in a run")
    return [change for change in changes if "set" in change or "paint" in change]


def _read_change(entry: Change) -> Change:
    refuse_unknown(entry, ["turn", "set", "paint"])
    change = {"turn": whole(0, 10**7).read(entry["turn"])}
    if entry.get("set"):
        refuse_unknown(entry["set"], list(CHANGEABLE))
        change["set"] = {name: read(name, value) for name, value in dict(entry["set"]).items()}
    if entry.get("paint"):
        strokes = dict(entry["paint"]).items()
        change["paint"] = {name: _read_squares(squares) for name, squares in strokes}
    return change


def _read_squares(squares: Any) -> list[int]:
    if not all(type(square) is int and 0 <= square < MOST_SIDE**2 for square in squares):
        raise ValueError(squares)
    return list(squares)


def painted_in(change: Change) -> int:
    return sum(map(len, change.get("paint", {}).values()))


CHANGES = Setting(
    "changes",
    None,
    "What is set and painted along the way.",
    Kind('a list of entries with "turn", "set" and "paint", in the order of turns', _read_changes),
)


@dataclass
class Timeline:
    #: By each turn in which settings change, the toolbox that has the new ones.
    toolboxes: dict[int, Toolbox] = field(default_factory=dict)
    #: By turn and strategy, the squares that are painted.
    paint: dict[int, dict[int, list[int]]] = field(default_factory=dict)

    def in_force(self, turn: int, first: Toolbox) -> Toolbox:
        begun = [since for since in self.toolboxes if since <= turn]
        return self.toolboxes[max(begun)] if begun else first

    def painted(self, turn: int, strategies: Array) -> Array:
        if turn not in self.paint:
            return strategies
        strategies = strategies.copy()
        for strategy, squares in self.paint[turn].items():
            strategies[squares] = strategy
        strategies.flags.writeable = False
        return strategies


def timeline_of(toolbox: Toolbox) -> Timeline:
    return getattr(toolbox.game, "timeline", None) or Timeline()
