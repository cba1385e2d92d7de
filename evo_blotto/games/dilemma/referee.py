"""Single matches, for `play`."""

import os
from typing import Any

import numpy as np

from evo_blotto.core import referee
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import TALLY, Player, Story, shares
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.genome import C, D, has_chance
from evo_blotto.games.dilemma.limits import MOST_GAMES
from evo_blotto.games.dilemma.machinefile import parse, read_machine
from evo_blotto.games.dilemma.rules import MATCH_RULES, PAYOFFS, PRESETS, UNIT, Rules
from evo_blotto.games.dilemma.strategies import BY_NAME
from evo_blotto.games.dilemma.textbook import TEXTBOOK
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

VERBS = {C: "cooperates", D: "defects"}


class Referee(referee.Referee):
    rules: Rules
    names = tuple(BY_NAME)
    # A run's preset is not taken over, since its payoffs are.
    implied = ("preset", *(name for name, *_ in Rules.declared() if name not in MATCH_RULES))
    keys = (*TALLY[:3], "first_score", "second_score")

    @staticmethod
    def literal(text: str) -> Mixture:
        if text.lower() in TEXTBOOK and not os.path.exists(text):
            return Mixture.of([TEXTBOOK[text.lower()]])
        if not text.lstrip().startswith(("{", "[")):
            raise ValueError(text)
        found = parse(text, "the machine")
        return Mixture.of([read_machine(found, "the machine")])

    @staticmethod
    def document(content: str, label: str) -> Mixture | None:
        found = parse(content, label)
        saved = isinstance(found, dict) and "strategy" in found and "states" not in found
        if saved:
            return None
        return Mixture.of([read_machine(found, label)])

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        self.rules = Rules.of(rules)
        self.players = [player.or_built_in(BY_NAME) for player in players]
        self.luck = bool(self.rules.noise)
        for player in self.players:
            assert player.mixture
            _check_preset(self.rules, player)
            for genome in player.mixture.genomes:
                self.luck |= has_chance(read_machine(genome, player.label))

    def describe(self) -> str:
        return f"A match of {counted(self.rules.games, 'game')}. {self.rules}"

    def outcomes(self, first: Array, second: Array, seed: int) -> Array:
        each = np.arange(len(first))
        results = kernel.matches(
            self.rules, kernel.machines(first), kernel.machines(second), each, each, seed
        )
        return _outcomes(results[:, : kernel.DEFECTIONS].T / UNIT)

    def check_size(self, matches: int) -> None:
        if matches * self.rules.games > MOST_GAMES:
            raise InputError(
                f"that makes {matches * self.rules.games:,} games, and the limit is {MOST_GAMES:,}"
            )

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        terms = kernel.terms(self.rules)
        moves = np.empty((self.rules.games, 2), np.uint8)
        one = kernel.machines(first[None])
        other = kernel.machines(second[None])
        only = np.zeros(1, np.int64)
        kernel.matches(self.rules, one, other, only, only, seed, moves)
        replies = np.fliplr(moves)
        payoffs = terms.payoffs[2 * moves + replies]
        totals = payoffs.cumsum(axis=0) / UNIT

        rows = []
        for game, (move, reply) in enumerate(moves.tolist()):
            ours, theirs = totals[game].tolist()
            rows.append([str(game + 1), VERBS[move], VERBS[reply], f"{ours:.12g} : {theirs:.12g}"])
        ours, theirs = totals[-1].tolist()
        ending = f"The first side scores {ours:,.12g}, and the second {theirs:,.12g}."
        return Story(["game", "first", "second", "score"], rows, ending, _outcomes(totals[-1]))


def _check_preset(rules: Rules, player: Player) -> None:
    """A run's payoffs count as given, and would override the preset's in silence."""
    if not rules.preset or not player.rules:
        return
    for name in PAYOFFS:
        if player.rules.get(name) == getattr(rules, name) != PRESETS[rules.preset][name]:
            options = " ".join(f"--{each} {PRESETS[rules.preset][each]:g}" for each in PAYOFFS)
            raise InputError(
                f"{player.label} brings payoffs of its own. In place of the preset, give {options}"
            )


def _outcomes(scores: Array) -> Array:
    wins_ties_losses = shares(scores[0] - scores[1])[:3]
    return np.concatenate([wins_ties_losses, scores])
