"""The referee plays single matches, for `play` and `tournament`."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from evo_blotto.core.notation import Player, PlayerError
from evo_blotto.core.referee import TALLY, Batch, BuiltInReferee, Story, shares
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.game import Dilemma
from evo_blotto.games.dilemma.genome import C, D, has_chance
from evo_blotto.games.dilemma.limits import MOST_GAMES, check_count
from evo_blotto.games.dilemma.machinefile import read_machine
from evo_blotto.games.dilemma.notation import read_wrapper
from evo_blotto.games.dilemma.programs import hosts
from evo_blotto.games.dilemma.programs.match import STARTING, Fault, Match
from evo_blotto.games.dilemma.programs.program import MatchAttributes, Program, PythonFile
from evo_blotto.games.dilemma.rules import MATCH_RULES, PAYOFFS, PRESETS, MatchRules, Rules
from evo_blotto.games.dilemma.strategies import BY_NAME
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

VERBS = {C: "cooperates", D: "defects"}
#: Each move of a program gets a copy of all before it, so time is quadratic in a match's length.
LONGEST_PROGRAM_MATCH = 10_000
MOST_PROGRAM_MATCHES = 10**6
MOST_PROGRAM_GAMES = 10**9


class Referee(BuiltInReferee):
    game: Dilemma
    rules: MatchRules
    # A run's preset is not taken over, since its payoffs are. No code is run that a file names.
    implied = (
        "preset",
        "wrapper",
        *(name for name, *_ in Rules.declared() if name not in MATCH_RULES),
    )
    shorthands = ("preset",)
    keys = (*TALLY[:3], "first_score", "second_score")

    @staticmethod
    def overruled(given: Mapping[str, Any]) -> tuple[str, ...]:
        return ("games",) if given.get("end_chance") else ()

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        self.rules = MatchRules.of(rules)
        self.wrapper = read_wrapper(self.rules.wrapper) if self.rules.wrapper else None
        self.seat(Dilemma(self.rules), [player.or_built_in(BY_NAME) for player in players])
        self.runs_code = any(map(_is_program, self.players))
        if self.runs_code:
            self.usual_matches = 20
        # No number of equal matches would prove that a program leaves nothing to chance.
        self.luck = bool(self.rules.noise or self.rules.end_chance) or self.runs_code
        for player in self.players:
            assert player.mixture
            _check_preset(self.rules, player)
            if not _is_program(player):
                for genome in player.mixture.genomes:
                    self.luck |= has_chance(read_machine(genome, player.label))

    def describe(self) -> str:
        if self.rules.end_chance:
            first = f", from game {self.rules.games:,} on" if self.rules.games > 1 else ""
            return (
                f"A match ends with probability {self.rules.end_chance:g} after each game{first}, "
                f"so its mean length is {self.rules.mean_games:,.6g}. {self.rules}"
            )
        return f"A match of {counted(self.rules.games, 'game')}. {self.rules}"

    @contextmanager
    def in_session(self) -> Iterator[None]:
        try:
            yield
        finally:
            hosts.close()

    def outcomes(self, batch: Batch) -> Array:
        if not self.runs_code:
            return super().outcomes(batch)
        lengths = self.game.lengths(batch.lineups.shape[1], batch.seed)
        genomes = batch.in_seat(0), batch.in_seat(1)
        played = self._games_played(genomes, lengths, batch.seed)
        counts = np.array([np.bincount(games, minlength=4) for games in played])
        payoffs = kernel.terms(self.rules).payoffs
        seen_by_the_second = payoffs[[0, 2, 1, 3]]
        return np.column_stack([counts @ payoffs, counts @ seen_by_the_second]) / self.rules.unit

    def _games_played(
        self, genomes: tuple[Array, Array], lengths: Array, seed: int, shows_output: bool = False
    ) -> list[Array]:
        """Return each game of programs' matches as 2 × the first side's move + the second's."""
        rules = self.rules
        terms = MatchAttributes(
            rules.payoffs, rules.noise, math.inf if rules.end_chance else rules.games
        )
        seeds = np.random.default_rng([seed, 1]).integers(2**62, size=len(lengths))
        matches = [
            Match((self._side(first), self._side(second)), terms, int(length), int(its_seed))
            for first, second, length, its_seed in zip(*genomes, lengths, seeds)
        ]
        results = hosts.played(matches, shows_output)
        if isinstance(results, Fault):
            raise self._error(results)
        return [np.frombuffer(games, np.uint8) for games in results]

    def _side(self, genome: Array) -> Any:
        if isinstance(genome[0], PythonFile):
            return replace(genome[0], wrapper=self.wrapper)
        return genome[0] if isinstance(genome[0], Program) else tuple(genome.tolist())

    def _error(self, fault: Fault) -> InputError:
        if fault.is_the_wrappers:
            return InputError(f"the wrapper {fault.description}")
        reason = fault.description
        if fault.game != STARTING:
            reason += f", in game {fault.game:,} against {self.players[1 - fault.seat].label}"
        return PlayerError(self.players[fault.seat].label, fault.seat, reason)

    def figures(self, batch: Batch) -> Array:
        return _figures(self.outcomes(batch).T)

    def check_size(self, matches: int) -> None:
        games = self.rules.mean_games
        if self.runs_code:
            whose = "the limit for strategies in Python"
            check_count(games, "games in a match", LONGEST_PROGRAM_MATCH, whose)
            check_count(matches, "matches", MOST_PROGRAM_MATCHES, whose)
            check_count(matches * games, "games", MOST_PROGRAM_GAMES, whose)
        check_count(round(matches * games), "games", MOST_GAMES)

    def _moves(self, first: Array, second: Array, seed: int) -> Array:
        """Return the moves of one match, by game and seat."""
        lengths = self.game.lengths(1, seed)
        if self.runs_code:
            self.check_size(1)
            genomes = first[None], second[None]
            (games,) = self._games_played(genomes, lengths, seed, shows_output=True)
            return np.column_stack(np.divmod(games, 2))
        moves = np.empty((lengths[0], 2), np.uint8)
        one = kernel.machines(first[None])
        other = kernel.machines(second[None])
        only = np.zeros(1, np.int64)
        kernel.matches(self.rules, one, other, only, only, seed, moves, lengths)
        return moves

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        terms = kernel.terms(self.rules)
        moves = self._moves(first, second, seed)
        replies = np.fliplr(moves)
        payoffs = terms.payoffs[2 * moves + replies]
        totals = payoffs.cumsum(axis=0) / self.rules.unit

        rows = []
        for game, (move, reply) in enumerate(moves.tolist()):
            ours, theirs = totals[game].tolist()
            rows.append([str(game + 1), VERBS[move], VERBS[reply], f"{ours:.12g} : {theirs:.12g}"])
        ours, theirs = totals[-1].tolist()
        ending = f"The first side scores {ours:,.12g}, and the second {theirs:,.12g}."
        return Story(["game", "first", "second", "score"], rows, ending, _figures(totals[-1]))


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


def _figures(scores: Array) -> Array:
    wins_ties_losses = shares(scores[0] - scores[1])[:3]
    return np.concatenate([wins_ties_losses, scores])


def _is_program(player: Player) -> bool:
    return player.mixture is not None and isinstance(player.mixture.genomes[0, 0], Program)
