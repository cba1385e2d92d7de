"""Matches in which a side is a program, as the referee asks for them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from evo_blotto.core.player import Player, PlayerError
from evo_blotto.games.dilemma.programs import hosts
from evo_blotto.games.dilemma.programs.match import STARTING, Fault, Match
from evo_blotto.games.dilemma.programs.program import Program, PythonFile, Terms
from evo_blotto.games.dilemma.rules import MatchRules
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

USUAL_MATCHES = 20
#: Each move gets a copy of all before it, so a match's time grows with the square of its length.
LONGEST_MATCH = 10_000
MOST_MATCHES = 10**6
MOST_GAMES = 10**9


def is_program(player: Player) -> bool:
    return player.mixture is not None and isinstance(player.mixture.genomes[0, 0], Program)


def check_size(rules: MatchRules, matches: int) -> None:
    for count, what, limit in [
        (rules.mean_games, "games in a match", LONGEST_MATCH),
        (matches, "matches", MOST_MATCHES),
        (matches * rules.mean_games, "games", MOST_GAMES),
    ]:
        if count > limit:
            raise InputError(
                f"that makes {count:,.0f} {what}, and the limit for strategies in Python "
                f"is {limit:,}"
            )


def matches(
    rules: MatchRules,
    wrapper: PythonFile | None,
    genomes: tuple[Array, Array],
    lengths: Array,
    seed: int,
) -> list[Match]:
    """Return a match for each row of the two sides' genomes."""
    terms = Terms(rules.payoffs, rules.noise, math.inf if rules.end_chance else rules.games)
    seeds = np.random.default_rng([seed, 1]).integers(2**62, size=len(lengths))
    return [
        Match((_side(first, wrapper), _side(second, wrapper)), terms, int(length), int(its_seed))
        for first, second, length, its_seed in zip(*genomes, lengths, seeds)
    ]


def games_played(matches: list[Match], players: list[Player], is_heard: bool) -> list[Array]:
    """Return each game of each match as 2 × the first side's move + the second's."""
    results = hosts.played(matches, is_heard)
    if isinstance(results, Fault):
        raise _error(results, players)
    return [np.frombuffer(games, np.uint8) for games in results]


def _side(genome: Array, wrapper: PythonFile | None) -> Any:
    if isinstance(genome[0], PythonFile):
        return replace(genome[0], wrapper=wrapper)
    return genome[0] if isinstance(genome[0], Program) else tuple(genome.tolist())


def _error(fault: Fault, players: list[Player]) -> InputError:
    if fault.is_the_wrappers:
        return InputError(f"the wrapper {fault.deed}")
    reason = fault.deed
    if fault.game != STARTING:
        reason += f", in game {fault.game:,} against {players[1 - fault.seat].label}"
    return PlayerError(players[fault.seat].label, fault.seat, reason)
