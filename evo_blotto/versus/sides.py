"""Reading a side of any game: a name, a strategy, a run, a run folder or a file."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo_blotto import api, games
from evo_blotto.core.game import STRATEGY_KEYS, Game
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Notation, Player
from evo_blotto.core.seeds import seeded
from evo_blotto.games.own.notation import OwnNotation
from evo_blotto.runs.folder import SETUP
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import InputError, checked, whole
from evo_blotto.text import read_text, small_enough
from evo_blotto.wording import counted


class Folder(NamedTuple):
    #: The paths of the files that hold a strategy.
    players: list[str]
    #: The paths of all else in it, each with why it is no player.
    left_out: list[tuple[str, str]]


class SideReader:
    def __init__(self, game: str | Game) -> None:
        """A built-in game may be given by its name, since its rules may come from the sides."""
        self.game = game if isinstance(game, str) else game.name
        self.notation: Notation
        if isinstance(game, str) or game.name in games.GAMES:
            self.notation = games.package(self.game).NOTATION
        else:
            self.notation = OwnNotation(game)
        # A tournament may name one folder many times, with a generation each.
        self.load = cache(api.load)

    def read(self, given: Any, side: int, label: str = "") -> Player:
        """Return how it plays on that side of the game."""
        if isinstance(given, RecordedRun):
            return self._from_run(given, None, side, label)
        if isinstance(given, str | os.PathLike):
            read = self._from_text if isinstance(given, str) else self._from_path
            player = read(os.fspath(given), side)
            return player._replace(label=label) if label and self.is_submission(given) else player
        program = self.notation.program(given, label)
        return Player(label, program or self.notation.from_python(given, side, label))

    def _from_text(self, text: str, side: int) -> Player:
        """Read it as a name, a typed strategy or a path, in that order."""
        named = self.notation.named(text, side)
        if named:
            return named
        typed = self.typed(text)
        return Player(text, typed) if typed else self._from_path(text, side)

    def _from_path(self, text: str, side: int) -> Player:
        program = self.notation.program(text, text)
        if program:
            return Player(text, program)
        if self.is_folder_of_players(text):
            files = self.list_folder(text).players
            if len(files) != 1:
                raise InputError(
                    f"{text} holds {counted(len(files), 'strategy', 'strategies')}. "
                    "Name one file, or give the folder to tournament"
                )
            return self._from_path(files[0], side)

        folder, generation = run_folder_in(text)
        if folder:
            return self._from_run(self.load(folder), generation, side, text)
        if os.path.exists(text) and not self.notation.has_files:
            raise InputError(f"{text} is not a run folder: it has no {SETUP}")
        if os.path.exists(text):
            return self._from_file(text, side)
        names = ", ".join(self.notation.names_for(side))
        ending = f", and none of {names}" if names else ""
        raise InputError(f"{text:.200} is no strategy, file or run folder{ending}")

    def typed(self, text: str) -> Mixture | None:
        """Return None if it is no typed strategy. One that is typed wrongly is an error."""
        try:
            return self.notation.typed(text)
        except InputError:
            raise
        except (ValueError, ArithmeticError):
            return None

    def is_submission(self, given: Any) -> bool:
        """Tell whether it is a file of the kind that a folder of players holds."""
        is_file = isinstance(given, str | os.PathLike) and os.path.isfile(given)
        return is_file and Path(given).suffix.lower() in self.notation.suffixes

    def is_folder_of_players(self, given: Any) -> bool:
        """A run folder is none. People share those, so no code in one is ever run."""
        if not self.notation.suffixes or not isinstance(given, str | os.PathLike):
            return False
        is_a_name = os.fspath(given).lower() in self.notation.names
        is_a_run = os.path.lexists(Path(given, SETUP))
        return os.path.isdir(given) and not is_a_name and not is_a_run

    def list_folder(self, folder: str | os.PathLike[str]) -> Folder:
        """A file that can't be read is left out, so that the others can still play."""
        found = Folder([], [])
        for path in sorted(Path(folder).iterdir()):
            if path.name.startswith((".", "__")):
                continue
            if path.is_dir():
                found.left_out.append((str(path), "is a folder within the folder"))
            elif path.suffix.lower() not in self.notation.suffixes:
                endings = " or ".join(self.notation.suffixes)
                found.left_out.append((str(path), f"doesn't end in {endings}"))
            else:
                try:
                    self.read(path, 0)
                    found.players.append(str(path))
                except (InputError, OSError) as error:
                    found.left_out.append((str(path), f"can't be read: {error}"))
        return found

    def _from_run(self, run: RecordedRun, generation: str | None, side: int, label: str) -> Player:
        """Take its result, or else its champion of that generation."""
        self._check_game(run.game.name, label)
        if self.notation.sides not in (None, run.sides):
            raise InputError(f"{label} is a run of another game than this toolbox's")
        side = min(side, run.sides - 1)
        if generation is None:
            game, mixture = run.found(side)
        else:
            number = checked(f"the generation in {label}", generation, whole(0, run.last.number))
            game = run.game
            mixture = Mixture.of(run.champions_of(side, [number]).tolist())
        mixture = self.notation.from_run(mixture, side, label)
        return Player(label, mixture, game.shuffled, game.rules.asdict())

    def _from_file(self, text: str, side: int) -> Player:
        """A file holds the game's own format, one typed strategy, or a saved mixture."""
        path = Path(text)
        if path.is_dir():
            path = path / "strategy.json"
            if not path.exists():
                raise InputError(f"{text} holds no run or solution. Name the files in it instead")
        content = read_text(small_enough(path, megabytes=200))
        mixture = self.notation.document(content, text)
        if not mixture and not content.lstrip().startswith("{"):
            try:
                mixture = self.typed(content)
            except InputError as error:
                raise InputError(f"{text} holds no strategy: {error}") from None
        if mixture:
            return Player(text, mixture)
        try:
            document = dict(json.loads(content))
        except (ValueError, TypeError):
            raise InputError(f"{text} holds neither one strategy nor a saved mixture") from None
        self._check_game(document.get("game", self.game), text)
        if "strategy" not in document:
            raise InputError(f"{text} holds neither one strategy nor a saved mixture")
        return _saved_player(text, document, STRATEGY_KEYS[side])

    def _check_game(self, game: Any, label: str) -> None:
        if game == self.game:
            return
        if self.game not in games.GAMES:
            raise InputError(f"{label} is a run of another game than this toolbox's")
        if game in games.GAMES:
            raise InputError(f"{label} is for {game}, not {self.game}")
        raise InputError(
            f"{label} is for a game of your own. "
            "In Python, give evo_blotto.play or evo_blotto.tournament its toolbox"
        )


def run_folder_in(text: str) -> tuple[str | None, str | None]:
    """Return the run folder that FOLDER or FOLDER@N names, if there is one, and N."""
    if os.path.exists(Path(text, SETUP)):
        return text, None
    folder, _, generation = text.rpartition("@")
    if folder and os.path.exists(Path(folder, SETUP)):
        return folder, generation
    return None, None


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


def genomes_in(game: Game, text: str, side: int) -> list[Any]:
    """Return each strategy of a side as `play` takes it, or those in a file that lists several."""
    reader = SideReader(game)
    with seeded("sample"):
        genes = len(game.random_genome(min(side, game.sides - 1)))
    given: str | Path = text
    if os.path.isfile(text):
        given = Path(text)
        content = read_text(small_enough(given, megabytes=100))
        try:
            document = json.loads(content)
        except (ValueError, RecursionError):
            document = None
        if document and isinstance(document, list):
            return [document] if _is_one_genome(document, genes) else document
        if not isinstance(document, dict):
            return _on_each_line(reader, content, text)
    elif not reader.typed(text) and not run_folder_in(text)[0]:
        raise InputError(f"{text[:60]} is no genome, file or run folder")

    mixture = reader.read(given, side).mixture
    assert mixture
    individuals = []
    for strategy in mixture.genomes:
        individuals += reader.notation.individuals(strategy, genes)
    return individuals


def _on_each_line(reader: SideReader, content: str, file: str) -> list[Any]:
    genomes = []
    for number, line in enumerate(content.splitlines(), 1):
        if line.strip():
            typed = reader.typed(line)
            if not typed:
                raise InputError(f"line {number:,} of {file} is no genome")
            genomes.append(typed.genomes[0])
    if not genomes:
        raise InputError(f"{file} holds no genome")
    return genomes


def _is_one_genome(items: list[Any], genes: int) -> bool:
    """A list of lists is several genomes, unless it has just the genes for one matrix."""
    if not all(isinstance(item, list) for item in items):
        return True
    is_flat = not any(isinstance(gene, list) for item in items for gene in item)
    return len(items) > 1 and is_flat and sum(map(len, items)) == genes
