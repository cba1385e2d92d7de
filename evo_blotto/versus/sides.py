"""Reading a side of a built-in game: a name, a strategy as typed, a run folder or a file."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import evo_blotto
from evo_blotto import games
from evo_blotto.core.game import STRATEGY_KEYS, as_document
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import Player
from evo_blotto.settings import InputError, checked, whole
from evo_blotto.text import read_text, small_enough


class Side(NamedTuple):
    """How a side plays in each seat. Only a run with two populations has two different ways."""

    first: Player
    second: Player

    @classmethod
    def always(cls, player: Player) -> "Side":
        return cls(player, player)


class SideReader:
    def __init__(self, game: str) -> None:
        self.game = game
        self.referee = games.package(game).Referee
        # A tournament may name one folder many times, with a generation each.
        self.load = cache(evo_blotto.load)

    def read(self, text: str) -> Side:
        """As a built-in name, a typed strategy, a run folder or a file, in that order."""
        if text.lower() in self.referee.names:
            return Side.always(Player(text.lower()))
        try:
            return Side.always(Player(text, self.referee.literal(text)))
        except InputError:  # It is a typed strategy, but a wrong one.
            raise
        except (ValueError, ArithmeticError):
            pass

        if os.path.exists(Path(text, "setup.json")):
            return self.saved(text, self.load(text).saved())
        folder, _, generation = text.rpartition("@")
        if folder and os.path.exists(Path(folder, "setup.json")):
            return self.saved(text, self._champions(folder, generation))
        if os.path.exists(text):
            return self._from_file(text)
        names = ", ".join(self.referee.names)
        raise InputError(f"{text} is no strategy, file or run folder, and none of {names}")

    def _champions(self, folder: str, generation: str) -> dict[str, Any]:
        """Each side's champion of that generation, in the form of a saved mixture."""
        run = self.load(folder)
        what = f"the generation in {folder}@{generation}"
        number = checked(what, generation, whole(0, run.last.number))
        mixtures = [Mixture.of(run.champions_of(side, [number])) for side in range(run.game.sides)]
        return as_document(run.game, mixtures)

    def _from_file(self, text: str) -> Side:
        """A file holds the game's own format, one typed strategy, or a saved mixture."""
        path = Path(text)
        if path.is_dir():
            path = path / "strategy.json"
            if not path.exists():
                raise InputError(f"{text} holds no run or solution. Name the files in it instead")
        content = read_text(small_enough(path, megabytes=200))
        mixture = self.referee.document(content, text)
        if mixture:
            return Side.always(Player(text, mixture))
        try:
            if not content.lstrip().startswith("{"):
                return Side.always(Player(text, self.referee.literal(content)))
            document = json.loads(content)
        except (ValueError, ArithmeticError):
            raise InputError(f"{text} holds neither one strategy nor a saved mixture") from None
        return self.saved(text, document)

    def saved(self, label: str, document: dict[str, Any]) -> Side:
        """From a saved mixture, as `Run.saved` gives it."""
        game = document.get("game", self.game)
        if game not in games.GAMES:
            raise InputError(
                f"{label} is for a game of your own. "
                "In Python, give evo_blotto.play or evo_blotto.tournament its toolbox"
            )
        if game != self.game:
            raise InputError(f"{label} is for {game}, not {self.game}")
        return Side(*(_saved_player(label, document, key) for key in STRATEGY_KEYS))


def _saved_player(label: str, document: dict[str, Any], key: str) -> Player:
    try:
        entries = document.get(key) or document["strategy"]
        genomes = np.array([_genome_in(entry) for entry in entries])
        probabilities = np.array([entry["probability"] for entry in entries], float)
        # Written with `not`, so that NaN is refused too.
        if genomes.ndim != 2 or not probabilities.min() >= 0 or abs(probabilities.sum() - 1) > 0.01:
            raise ValueError(
                "the probabilities must sum to 1, and each entry needs a list of numbers"
            )
        mixture = Mixture(genomes, probabilities / probabilities.sum())
        rules = dict(document.get("rules", {}))
        return Player(label, mixture, bool(document.get("shuffled")), rules)
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"{label} is not a saved mixture: {error!r}") from None


def _genome_in(entry: dict[str, Any]) -> Any:
    """Each game has its own word for a genome, so it is whatever is not the probability."""
    return next(value for key, value in entry.items() if key != "probability")


def inherited_rules(
    players: list[Player], rules: dict[str, Any], implied: tuple[str, ...]
) -> dict[str, Any]:
    """The rules that the players were made under, for whatever the user left open."""
    inherited: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for player in players:
        for name, value in (player.rules or {}).items():
            if name in rules or name in implied:
                continue
            earlier = inherited.setdefault(name, value)
            source = sources.setdefault(name, player.label)
            if earlier != value:
                option = "--" + name.replace("_", "-")
                raise InputError(
                    f"{source} and {player.label} were made for {name} {earlier} and {value}. "
                    f"Choose with {option}"
                )
    return inherited
