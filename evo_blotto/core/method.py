"""The pieces that were chosen for a run, and the values of their settings."""

from collections.abc import Collection
from typing import Any

from evo_blotto.core.pieces import Breeding, Evaluation, Need, Piece
from evo_blotto.settings import InputError, Setting, checked

#: Stands for the game among the readers of a setting.
GAME = "game"


class Method:
    """A setting counts once something reads it. So nobody keeps a list of those without effect."""

    def __init__(
        self,
        algorithm: str,
        evaluation: Evaluation,
        breeding: Breeding,
        given: dict[str, Any],
        defaults: dict[str, Any],
    ) -> None:
        self.algorithm = algorithm
        self.evaluation = evaluation
        self.breeding = breeding
        self.given = given
        #: The defaults for this game and these pieces. They come before a setting's own.
        self.defaults = defaults
        #: By alias, each piece with the values of its keywords.
        self.pieces: dict[str, tuple[Piece, dict[str, Any]]] = {}
        #: The settings that have been read, and for each the aliases that read it.
        self.values: dict[str, Any] = {}
        self.readers: dict[str, set[str]] = {}
        #: All pieces of the game's menu, chosen or not.
        self.known: list[Piece] = []

    def read(self, setting: Setting, reader: str = GAME) -> Any:
        name = setting.name
        value = self.given.get(name, self.defaults.get(name, setting.default))
        self.values[name] = checked(name, value, setting.kind)
        self.readers.setdefault(name, set()).add(reader)
        return self.values[name]

    def needs(self, need: Need) -> bool:
        return need in self.evaluation.needs or need in self.breeding.needs

    def refuse_unread(self) -> None:
        for name in sorted(self.given.keys() - self.values.keys()):
            raise InputError(
                f"{name} would have no effect with evaluation {self.evaluation.name}, "
                f"breeding {self.breeding.name} and the other settings"
            )

    def in_force(self, replaced: Collection[str]) -> dict[str, Any]:
        """The settings that still count after the user has replaced the pieces of those aliases."""
        values = {}
        for name, value in self.values.items():
            # The choice of a scheme also decides other defaults, so a user's own choice is kept.
            is_chosen = name in ("algorithm", "evaluation", "breeding") and name in self.given
            readers = self.readers[name]
            if readers.difference(replaced) or (readers and is_chosen):
                values[name] = value
        return values
