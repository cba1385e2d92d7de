"""Playing sides from Python, which serves a user's game too, since the commands lack its rules."""

import copy
import inspect
import os
from contextlib import suppress
from functools import cache, partial
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from deap import base

from evo_blotto import api, games, toolboxes
from evo_blotto.core.game import Game
from evo_blotto.core.individual import Individual
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import Meeting, Player
from evo_blotto.core.seeds import seed_or_new, seeded
from evo_blotto.games.own.matches import PLAYING, Matches
from evo_blotto.games.own.measuring import OwnMeasuring
from evo_blotto.games.own.play import players_taken
from evo_blotto.games.own.players import shown
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.runs.folder import SETUP, read_setup
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import SEED, InputError, checked, whole
from evo_blotto.versus.built_in import BuiltInEntrants
from evo_blotto.versus.entrants import Entrants, drawn, fingerprint
from evo_blotto.versus.showing import present


def play(
    toolbox: Any,
    first: Any,
    second: Any,
    *others: Any,
    matches: int = 1,
    seed: int | None = None,
    show: bool = True,
    **settings: Any,
) -> float | tuple[float, ...]:
    """Play these sides in these seats, and return the mean of what the game's `play` returns.

    For a `Game`, that is the first side's payoff if it is zero-sum, and else what each earns.

    Args:
        toolbox: A game's toolbox, a plain DEAP toolbox, a list of those, or a `Game` of your own.
        first: A genome, a function, a fixed opponent's name, a run or a run folder. A run gives its
            last champion, or a draw from its mixture for each match. FOLDER@N gives the champion
            of generation N.
        second: The same for the second seat.
        *others: The same for each further seat.
        matches: How many matches the mean is over.
        seed: It settles their luck, and is drawn at random unless given.
        show: Whether a single match is shown, where the toolbox has a `show`. It is printed, or
            in a notebook gets a player.
        **settings: For plain toolboxes, `play`, `seats` and `cooperative`, as for `evolve`.
    """
    sides = [first, second, *others]
    if any(isinstance(side, Number) for side in others):
        raise InputError("a number is no side. Give matches= and seed= by name")
    if isinstance(toolbox, base.Toolbox) and not hasattr(toolbox, "enemy_individual") and others:
        settings.setdefault("players", len(sides))
    game = toolboxes.runnable(toolbox, settings).game
    if len(sides) != len(game.seats):
        raise InputError(f"this game has {len(game.seats)} seats, and {len(sides)} sides are given")
    count = checked("matches", matches, whole(1, 10**7))
    seed = checked("seed", seed_or_new(seed), SEED)
    rng = np.random.default_rng(seed)
    if game.name in games.GAMES:
        referee = games.package(game.name).Referee
        if referee.program(first, "the first side") or referee.program(second, "the second side"):
            return _with_code(game, [first, second], count, rng)
    reader = _Reader(game)
    players = [
        reader.player(side, seat, f"the side in seat {seat + 1}") for seat, side in enumerate(sides)
    ]
    draws = [drawn(player, count, rng) for player in players]
    groups = [each.genomes for each in draws]
    lineups = np.array([each.rows for each in draws])
    if isinstance(game.script, Matches):
        results = game.script.seated(groups, lineups, seed)
        if show and count == 1 and game.script.show:
            genomes = [each.genomes[each.rows[0]].tolist() for each in draws]
            present(game.script.shown(genomes, seed))
    else:
        results = game.outcomes(groups, lineups, seed)
        results = results[:, 0] if game.zero_sum else results
    mean = results.mean(axis=0)
    return float(mean) if mean.ndim == 0 else tuple(mean.tolist())


def seating_of(toolbox: Any, sides: list[Any], rules: dict[str, Any]) -> dict[str, Any]:
    """A tournament's `rules` for a plain toolbox, with the seats that go without saying.

    Those are the ones that its `play` names, or else those of the runs among the `sides`.
    """
    if isinstance(toolbox, Game):
        return rules
    if isinstance(rules.get("seats"), Number):
        return rules | {"seats": None, "players": rules["seats"]}
    of_runs = [_rules_of(side) for side in sides]
    found = {
        name: next((each[name] for each in of_runs if each.get(name)), None)
        for name in ("seats", "cooperative")
    }
    function: Any = rules.get("play", getattr(toolbox, "play", None))
    taken = None
    with suppress(TypeError, ValueError):  # It has no signature.
        taken = players_taken(inspect.signature(function))
    if "seats" in rules or hasattr(toolbox, "seats"):
        del found["seats"]
    elif taken and taken >= 2 and taken != len(found["seats"] or ()):
        found |= {"seats": None, "players": taken}
    return found | rules


def _rules_of(side: Any) -> dict[str, Any]:
    if isinstance(side, RecordedRun):
        return side.setup["rules"]
    if isinstance(side, str | PathLike):
        for folder in (os.fspath(side), os.fspath(side).rpartition("@")[0]):
            if folder and os.path.isfile(os.path.join(folder, SETUP)):
                return read_setup(Path(folder))["rules"]
    return {}


def _with_code(
    game: Game, sides: list[Any], count: int, rng: np.random.Generator
) -> tuple[float, ...]:
    """Only the dilemma's referee can play code. Its game counts a payout per game, as this does."""
    rules = game.rules.pick(*game.rules.asdict())
    named = list(zip(["the first side", "the second side"], sides))
    entrants = BuiltInEntrants(game.name, named, {}, rules)
    with entrants.in_session():
        means = entrants.meeting(0, 1).tally(count, rng, lambda _: None)
    return means["first_score"] / rules["games"], means["second_score"] / rules["games"]


class _Reader:
    """Reads the sides that are given in Python."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.load = cache(api.load)
        #: The functions among the sides, in the order in which they were read.
        self.guests: list[Any] = []

    def player(self, side: Any, seat: int, label: str) -> Player:
        """The measures' `uniform` may be a fixed sample. This one draws anew for each match."""
        player = Player(label, self.mixture(side, seat, label))
        comparing = self.game.comparing
        population = self.game.seats[seat]
        is_uniform = isinstance(side, str) and side == "uniform" and not Path(side).exists()
        if not is_uniform or not isinstance(comparing, OwnMeasuring):
            return player
        if not comparing.uniform_is_a_sample(population):
            return player
        return player._replace(sampler=partial(self._random_genomes, population))

    def _random_genomes(self, population: int, count: int, rng: np.random.Generator) -> Array:
        with seeded(rng.integers(2**62), turn=PLAYING):
            return np.array([self.game.random_genome(population) for _ in range(count)])

    def mixture(self, side: Any, seat: int, label: str) -> Mixture:
        seat = self.game.seats[seat]
        if isinstance(side, str) and self.game.comparing:
            opponents = self.game.comparing.fixed_opponents(seat)
            if side in opponents and not Path(side).exists():
                return opponents[side]
        if isinstance(side, str | PathLike):
            folder = os.fspath(side)
            generation = None
            if "@" in folder and not Path(folder).exists():
                folder, _, generation = folder.rpartition("@")
            return self._of_run(self.load(folder), generation, seat, label)
        if isinstance(side, RecordedRun):
            return self._of_run(side, None, seat, label)
        script = self.game.script
        if not isinstance(script, Matches):
            return Mixture.of([self._legal(side, seat, label)])
        if callable(side):
            if side not in self.guests:
                self.guests.append(side)
            return Mixture.of([script.players.named(f"guest {self.guests.index(side)}", side)])
        return Mixture.of([script.players.genome(copy.deepcopy(side), seat)])

    def _legal(self, genome: Any, side: int, label: str) -> list[Any]:
        genes = np.ravel(genome).tolist()
        individual = Individual(genes, side)
        try:
            with seeded("legal"):
                self.game.repair(individual)
        except (ValueError, TypeError) as error:
            raise InputError(f"{label} is no legal genome: {error}") from None
        if individual != genes:
            raise InputError(f"{label} is no legal genome. One like it is {shown(individual)}")
        return list(individual)

    def _of_run(self, run: RecordedRun, generation: str | None, seat: int, label: str) -> Mixture:
        if run.game.name != self.game.name or run.sides != self.game.sides:
            raise InputError(f"{label} is a run of another game than this toolbox's")
        if generation is None:
            return run.found(seat).mixture
        number = checked("the generation", generation, whole(0, run.last.number))
        return Mixture.of(run.champions_of(seat, [number]).tolist())


class GameMeeting(Meeting):
    def __init__(self, game: Game, players: list[Player]) -> None:
        self.game = game
        self.players = players
        self.luck = game.has_luck

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        return self.game.outcomes([first, second], pairs, seed).T


class GameEntrants(Entrants):
    """Those of a game that only Python can name."""

    usual_matches = 1000

    def __init__(self, game: Game, players: list[tuple[str, Any]]) -> None:
        """`players` are names with their sides."""
        self.game = game
        self.title = game.view.title
        self.rules = {}
        is_fast = isinstance(game.script, Matches) and game.script.is_fast
        self.most_listed = 2_000_000 if is_fast else 100_000
        self.is_zero_sum = game.zero_sum is not None
        self.description = "Payoffs are what the script's game gives."
        if any(weight < 0 for side in game.seats for weight in game.weights(side)[:1]):
            self.description += " Where a fitness is minimised, their sign makes more better."

        reader = _Reader(game)
        seated = {}
        # Read by name, so that a function's number doesn't depend on the order of the list.
        for place, (name, side) in sorted(enumerate(players), key=lambda each: each[1][0]):
            by_side = _by_side(name, side, game.sides)
            seated[place] = [
                reader.player(by_side[its_side], seat, name)
                for seat, its_side in enumerate(game.seats)
            ]
        self.seated = [seated[place] for place in range(len(players))]
        self.fingerprints = [fingerprint(each) for each in self.seated]

    def meeting(self, first: int, second: int) -> Meeting:
        players = [self.seated[first][0], self.seated[second][1]]
        return GameMeeting(self.game, players)

    def genomes_by_seat(self) -> list[Array]:
        """For each seat an array, with a row for each player."""
        groups = []
        for players in zip(*self.seated):
            genomes = []
            for player in players:
                assert player.mixture
                if len(player.mixture.genomes) > 1:
                    raise InputError(f"{player.label} is a mixture, which needs a game for two")
                genomes.append(player.mixture.genomes[0])
            groups.append(np.array(genomes))
        return groups


def _by_side(name: str, side: Any, sides: int) -> tuple[Any, ...]:
    if sides == 1 or isinstance(side, str | PathLike | RecordedRun) or callable(side):
        return (side,) * sides
    if isinstance(side, tuple) and len(side) == sides and not isinstance(side[0], Number):
        return side
    raise InputError(
        f"this game has {'two' if sides == 2 else sides} sides, and every player takes each in "
        f"turn. So {name:.40} must be a run, a run folder, or a tuple of what it plays on each side"
    )
