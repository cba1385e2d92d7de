"""The dilemma's rules are the payoffs, the length of a turn, and the first grid."""

import math
import os
import re
import reprlib
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from evo_blotto.games.dilemma.genome import Machine
from evo_blotto.games.dilemma.gridfile import read_grid
from evo_blotto.games.dilemma.strategies import (
    BY_NAME,
    Strategy,
    machine_of,
    name_of,
    read_strategies,
)
from evo_blotto.settings import (
    SHARE,
    InputError,
    Kind,
    Settings,
    choice,
    plainly,
    real,
    setting,
    whole,
)

#: A payoff is exact if it is a fraction with at most this denominator. Others keep six decimals.
MOST_DENOMINATOR = 10_000
#: In `Rules.unit`s, no payoff is larger, so that a turn's scores fit 64 bits.
MOST_UNITS = 9 * 10**10
MOST_SIDE = 1000
PAYOFFS = ("reward", "temptation", "sucker", "punishment")
#: The rules of a single match, which has no grid.
MATCH_RULES = ("preset", *PAYOFFS, "noise", "games")
STARTS = ("mix", "lone-defector")
#: In a stored grid, a square is one of these letters: the first for the first strategy, and so on.
DIGITS = "0123456789ab"

USUAL: dict[str, Any] = {
    "reward": 3.0,
    "temptation": 5.0,
    "sucker": 0.0,
    "punishment": 1.0,
    "strategies": ("cooperator", "tit-for-tat", "defector"),
}


def _preset(*payoffs: float) -> dict[str, Any]:
    return dict(zip(PAYOFFS, payoffs)) | {"strategies": ("cooperator", "defector")}


PRESETS = {
    "nowak-may": _preset(1.0, 1.9, 0.0, 0.0),
    "stag-hunt": _preset(4.0, 3.0, 0.0, 2.0),
    # A cleared road is worth 4 to each driver, and those who dig share a cost of 2.
    "snowdrift": _preset(3.0, 4.0, 2.0, 0.0),
}
NOWAK_MAY_MIX = {"cooperator": 9.0, "defector": 1.0}


def exact_payoff(value: float | Fraction) -> Fraction:
    """Return the simple fraction that the number stands for, as 1.6666666666666667 does for 5/3."""
    simple = Fraction(value).limit_denominator(MOST_DENOMINATOR)
    return simple if abs(simple - Fraction(value)) < 1e-12 else round(Fraction(value), 6)


def payoff_text(value: float) -> str:
    """Write a payoff so that it can be typed again."""
    return str(plainly(exact_payoff(value)))


def _read_payoff(value: Any) -> float:
    """Read a payoff, whose minus sign may have been copied from a book."""
    text = str(value).replace("−", "-").replace("–", "-")
    return float(exact_payoff(real(-1000, 1000, Fraction).read(text)))


PAYOFF = Kind("a number from -1,000 to 1,000", _read_payoff)


def _read_shares(value: Any) -> tuple[float, ...]:
    items = re.split(r"[,:\s]+", value.strip()) if isinstance(value, str) else value
    shares = tuple(real(0, 10**6).read(item) for item in items)
    if not sum(shares):
        raise ValueError(value)
    return shares


def _read_start(value: Any) -> str | tuple[str, ...]:
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
        return text.lower() if text.lower() in STARTS else text
    rows = tuple(_read_row(row) for row in value)
    if not rows or any(len(row) != len(rows) for row in rows):
        raise ValueError(value)
    return rows


def _read_row(row: Any) -> str:
    """Return a row of a grid as it is stored, from that form or from strategies' numbers."""
    if isinstance(row, str):
        return row
    number = whole(0, len(DIGITS) - 1)
    return "".join(DIGITS[number.read(cell)] for cell in row)


@dataclass(frozen=True)
class Rules(Settings):
    preset: str | None = setting(
        None,
        "Another game's payoffs, for cooperators and defectors. nowak-may also sets the matcher.",
        choice(PRESETS),
    )
    reward: float = setting(None, "What each gets when both cooperate; 3 unless given.", PAYOFF)
    temptation: float = setting(None, "What a lone defector gets; 5 unless given.", PAYOFF)
    sucker: float = setting(None, "What a lone defector's victim gets; 0 unless given.", PAYOFF)
    punishment: float = setting(None, "What each gets when both defect; 1 unless given.", PAYOFF)
    noise: float = setting(0, "The chance that a move comes out as its opposite.", SHARE)
    games: int = setting(
        15, "The games in a match, or those that each player starts in a round.", whole(1, 100_000)
    )
    rounds: int = setting(1, "The rounds in a turn.", whole(1, 1000))
    side: int | None = setting(
        None, "Squares along the grid's edge: 40, or as --size or --start say.", whole(2, 1000)
    )
    strategies: tuple[Strategy, ...] = setting(
        None,
        "Who is on the grid: cooperator,tit-for-tat,defector. "
        f"Also built in: {', '.join(list(BY_NAME)[3:])}.",
        Kind("built-in names or JSON files, with commas between", read_strategies),
    )
    shares: tuple[float, ...] | None = setting(
        None,
        "Their proportions in a mix; equal unless given.",
        Kind("numbers from 0 to 1,000,000, as in 9,1", _read_shares),
    )
    start: str | tuple[str, ...] = setting(
        "mix",
        "The first grid.",
        Kind("mix, lone-defector, or a square grid in a file", _read_start),
    )

    def __post_init__(self) -> None:
        chosen = self.strategies is not None
        super().__post_init__()
        usual = PRESETS[self.preset] if self.preset else USUAL
        missing = {name: value for name, value in usual.items() if getattr(self, name) is None}
        self._set(**missing)
        if max(map(abs, self.payoffs)) * self.unit > MOST_UNITS:
            raise InputError("these payoffs can't be summed exactly. Give them one denominator")
        shares_are_open = self.start == "mix" and self.shares is None
        is_lattice = self.preset == "nowak-may" and set(self.names) == set(NOWAK_MAY_MIX)
        if is_lattice and shares_are_open:
            self._set(shares=tuple(NOWAK_MAY_MIX[name] for name in self.names))
        if isinstance(self.start, str) and self.start not in STARTS:
            self._read_file(self.start, others=not chosen)
        self._check_start()

    def _set(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _read_file(self, path: str, others: bool) -> None:
        """Keep the grid itself, so that a run folder opens without the file."""
        if not os.path.isfile(path):
            raise InputError(
                "start must be mix, lone-defector or a file, "
                f"and there is no file {reprlib.repr(path)}"
            )
        rows = read_grid(Path(path), self.names, others)
        found = set(chain.from_iterable(rows))
        added = [name for name in BY_NAME if name in found and name not in self.names]
        self._set(strategies=(*self.strategies, *added))
        digits = dict(zip(self.names, DIGITS))
        stored = ["".join(digits[name] for name in row) for row in rows]
        self._set(start=tuple(stored))

    def _check_start(self) -> None:
        if self.shares and self.start != "mix":
            raise InputError("shares would have no effect, since the start is not a mix")
        if self.shares and len(self.shares) != len(self.names):
            raise InputError(
                f"shares needs a number for each of {', '.join(self.names)}, "
                f"and has {len(self.shares)}"
            )
        if self.start == "lone-defector" and ("defector" not in self.names or len(self.names) < 2):
            raise InputError("a lone defector needs defector and one more among the strategies")
        if isinstance(self.start, tuple):
            self._check_grid(self.start)
            self._set(side=len(self.start))

    def _check_grid(self, rows: tuple[str, ...]) -> None:
        side = len(rows)
        if not 2 <= side <= MOST_SIDE:
            raise InputError(
                f"the starting grid's side must be from 2 to {MOST_SIDE:,}, not {side:,}"
            )
        if self.side not in (None, side):
            raise InputError(f"side is {self.side}, but the starting grid is {side} × {side}")
        used = set("".join(rows))
        if not used.issubset(DIGITS[: len(self.names)]):
            raise InputError(
                f"the starting grid must hold strategies' numbers, from 0 to {len(self.names) - 1}"
            )

    @property
    def payoffs(self) -> tuple[float, float, float, float]:
        """Return what a player gets, at 2 × its own move + the opponent's."""
        return self.reward, self.sucker, self.temptation, self.punishment

    @cached_property
    def unit(self) -> int:
        """Payoffs are counted in parts of this many to 1, as whole numbers, so ties stay ties."""
        return math.lcm(*(exact_payoff(payoff).denominator for payoff in self.payoffs))

    @property
    def title(self) -> str:
        """Return the game's name, which follows from the order of its payoffs."""
        if self.temptation > self.reward > self.punishment >= self.sucker:
            return "The prisoner's dilemma"
        if self.reward > self.temptation >= self.punishment > self.sucker:
            return "The stag hunt"
        if self.temptation > self.reward > self.sucker > self.punishment:
            return "The snowdrift game"
        return "A 2 × 2 game"

    @property
    def names(self) -> list[str]:
        return [name_of(strategy) for strategy in self.strategies]

    @property
    def genomes(self) -> list[Machine]:
        return [machine_of(strategy) for strategy in self.strategies]

    def __str__(self) -> str:
        noise = f" A move slips with probability {self.noise:g}." if self.noise else ""
        reward, sucker, temptation, punishment = map(payoff_text, self.payoffs)
        return (
            f"Both cooperate: {reward} each. Both defect: {punishment} each. "
            f"A lone defector gets {temptation}, and its victim {sucker}.{noise}"
        )


@dataclass(frozen=True)
class MatchRules(Rules):
    """These are the rules of `play` and `tournament`, where matches may end by chance."""

    games: int = setting(
        None,
        "The games in a match: 15 unless given. With --end-chance, the fewest.",
        whole(1, 100_000),
    )
    end_chance: float | None = setting(
        None,
        "End a match with this chance after each game, from the last of --games on.",
        real(0.00001, 1)._replace(range="a number from 0.00001 to 1"),
    )
    wrapper: str | None = setting(
        None,
        "Call its move(module, mine, theirs) in place of each Python file's own move.",
        Kind("a Python file", os.fspath),
    )

    def __post_init__(self) -> None:
        if self.games is None:
            self._set(games=1 if self.end_chance else Rules.games)
        super().__post_init__()

    @property
    def mean_games(self) -> float:
        return self.games - 1 + 1 / self.end_chance if self.end_chance else self.games

    def asdict(self) -> dict[str, Any]:
        is_all_chance = self.end_chance and self.games == 1
        return super().asdict() | ({"games": None} if is_all_chance else {})


def changed_rules(rules: Rules) -> list[str]:
    """Return the names of the rules that are not as usual under their preset."""
    usual = Rules(preset=rules.preset).asdict()
    return [name for name, value in rules.asdict().items() if value != usual[name]]


def refuse_grid_rules(rules: Rules, reason: str) -> None:
    for name in changed_rules(rules):
        if name not in MATCH_RULES:
            raise InputError(f"{name} would have no effect: {reason}")
