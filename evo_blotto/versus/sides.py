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
from evo_blotto.core.referee import Player, Referee
from evo_blotto.settings import InputError, checked, whole
from evo_blotto.text import read_text, small_enough
from evo_blotto.wording import counted


class Side(NamedTuple):
    """How a side plays in each seat. Only a run with two populations has two different ways."""

    first: Player
    second: Player

    @classmethod
    def always(cls, player: Player) -> "Side":
        return cls(player, player)


class Folder(NamedTuple):
    #: The paths of the files that hold a strategy.
    players: list[str]
    #: The paths of all else in it, each with why it is no player.
    left_out: list[tuple[str, str]]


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
        program = self.referee.program(text, text)
        if program:
            return Side.always(Player(text, program))
        if self.is_folder_of_players(text):
            files = self.unfolded(text).players
            if len(files) != 1:
                raise InputError(
                    f"{text} holds {counted(len(files), 'strategy', 'strategies')}. "
                    "Name one file, or give the folder to tournament"
                )
            return self.read(files[0])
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

    def is_folder_of_players(self, given: Any) -> bool:
        """A run folder is none. People share those, so no code in one is ever run."""
        if not self.referee.suffixes or not isinstance(given, str | os.PathLike):
            return False
        is_a_name = os.fspath(given).lower() in self.referee.names
        is_a_run = os.path.lexists(Path(given, "setup.json"))
        return os.path.isdir(given) and not is_a_name and not is_a_run

    def unfolded(self, folder: str | os.PathLike[str]) -> Folder:
        """A file that can't be read is left out, so that the others can still play."""
        found = Folder([], [])
        for path in sorted(Path(folder).iterdir()):
            if path.name.startswith((".", "__")):
                continue
            if path.is_dir():
                found.left_out.append((str(path), "is a folder within the folder"))
            elif path.suffix.lower() not in self.referee.suffixes:
                endings = " or ".join(self.referee.suffixes)
                found.left_out.append((str(path), f"doesn't end in {endings}"))
            else:
                try:
                    self.read(str(path))
                    found.players.append(str(path))
                except (InputError, OSError) as error:
                    found.left_out.append((str(path), f"can't be read: {error}"))
        return found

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
    players: list[Player], rules: dict[str, Any], referee: type[Referee]
) -> dict[str, Any]:
    """The rules that the players were made under, for whatever the user left open."""
    inherited: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for player in players:
        for name, value in (player.rules or {}).items():
            if name in rules or name in referee.implied or name in referee.overruled(rules):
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
