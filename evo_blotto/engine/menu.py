"""A menu lists what a game offers for evolving it: operators, schemes and defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evo_blotto.core.pieces import Breeding, Choice, Evaluation, Need, Piece, Scheme
from evo_blotto.engine.registry import SCHEMES
from evo_blotto.engine.selection import SELECTION
from evo_blotto.settings import Kind, Setting, choice

#: For any game that doesn't say otherwise.
USUAL: dict[str, Any] = {
    "algorithm": "ga",
    "evaluation": "round-robin",
    "breeding": "generational",
    "size": 50,
    "generations": 200,
    "effort": 1,
}
#: The two parts of an algorithm: the kind of each, and its alias on the toolbox.
PARTS: dict[str, tuple[type[Scheme], str]] = {
    "evaluation": (Evaluation, "evaluate"),
    "breeding": (Breeding, "breed"),
}
HELP = {
    "algorithm": "A preset for the evaluation, the breeding or both.",
    "evaluation": "Whom an individual meets, and how that becomes fitness.",
    "breeding": "How the next population comes about.",
}


class Defaults:
    """These are a game's defaults. With `when`, they hold only beside those choices."""

    def __init__(self, when: Mapping[str, str | tuple[str, ...]] | None = None, **values: Any):
        self.when = when or {}
        self.values = values

    def apply(self, known: dict[str, Any]) -> bool:
        for name, wanted in self.when.items():
            choices = (wanted,) if isinstance(wanted, str) else wanted
            if str(known.get(name)).lower() not in choices:
                return False
        return True


@dataclass(frozen=True)
class Menu:
    """It is plain data, so that the command line can list the options without loading the game."""

    #: By alias, the game's operators: at least `mate` and `mutate`.
    operators: Mapping[str, Piece | Choice]
    #: The abilities that the game has, at least under some rules.
    abilities: tuple[Need, ...] = ()
    #: Later ones override earlier ones.
    defaults: tuple[Defaults, ...] = ()
    #: The settings that the game itself reads.
    settings: tuple[Setting, ...] = ()
    #: The game's own evaluations and breedings, and its own presets with the parts that they fix.
    schemes: tuple[Scheme, ...] = ()
    presets: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: Pieces that no setting chooses, but that `resume` may register again.
    by_hand: tuple[Piece, ...] = ()

    def all_schemes(self, part: str) -> dict[str, Scheme]:
        """Return all evaluations or all breedings by name, whether they fit or not."""
        kind, _ = PARTS[part]
        schemes = [*SCHEMES, *self.schemes]
        return {scheme.name: scheme for scheme in schemes if isinstance(scheme, kind)}

    def fitting(self, part: str) -> dict[str, Scheme]:
        schemes = self.all_schemes(part).values()
        return {each.name: each for each in schemes if set(each.needs) <= set(self.abilities)}

    def all_algorithms(self) -> dict[str, Mapping[str, str]]:
        """Return by name the parts that each preset fixes. The game's defaults fill in the rest."""
        algorithms: dict[str, Mapping[str, str]] = {"ga": {}}
        for part in PARTS:
            for name, scheme in self.all_schemes(part).items():
                if scheme.is_algorithm:
                    algorithms[name] = {**algorithms.get(name, {}), part: name}
        return algorithms | dict(self.presets)

    def algorithms(self) -> list[str]:
        """Return the presets that fit."""
        return [
            algorithm
            for algorithm, parts in self.all_algorithms().items()
            if all(name in self.fitting(part) for part, name in parts.items())
        ]

    def choice_of(self, name: str) -> Setting:
        """The setting for the algorithm or a part. It also takes names that don't fit the game, so
        that those can be refused with their reason."""
        if name == "algorithm":
            listed = choice(self.algorithms())
            taken = choice(self.all_algorithms())
        else:
            listed = choice(self.fitting(name))
            taken = choice(self.all_schemes(name))
        return Setting(name, USUAL[name], HELP[name], Kind(listed.range, taken.read))

    def operator(self, alias: str) -> Piece | Choice:
        return {"select": SELECTION, **self.operators}[alias]

    def settings_of(self, piece: Piece) -> dict[str, Setting]:
        """Return by keyword the piece's settings that this game has."""
        needs = piece.only_with if isinstance(piece, Scheme) else {}
        return {
            keyword: setting
            for keyword, setting in piece.settings.items()
            if keyword not in needs or needs[keyword] in self.abilities
        }

    def all_settings(self) -> list[Setting]:
        """Return every setting that some fitting method reads. Several may share a name."""
        settings = [self.choice_of(name) for name in HELP]
        for part in PARTS:
            for scheme in self.fitting(part).values():
                settings += self.settings_of(scheme).values()
                for alias in scheme.uses:
                    operator = self.operator(alias)
                    if isinstance(operator, Choice):
                        settings.append(operator.setting)
                    for piece in options_of(operator):
                        settings += piece.settings.values()
        return [*settings, *self.settings]

    def all_pieces(self) -> list[Piece]:
        schemes = [*SCHEMES, *self.schemes]
        pieces: list[Piece] = [*schemes, *self.by_hand]
        for scheme in schemes:
            pieces += scheme.brings.values()
        for operator in (SELECTION, *self.operators.values()):
            pieces += options_of(operator)
        return pieces

    def defaults_beside(self, chosen: dict[str, Any]) -> dict[str, Any]:
        """Return the game's own defaults, where those settings are chosen."""
        values: dict[str, Any] = {}
        for defaults in self.defaults:
            if defaults.apply(USUAL | values | chosen):
                values |= defaults.values
        return values


def options_of(operator: Piece | Choice) -> list[Piece]:
    return list(operator.options.values()) if isinstance(operator, Choice) else [operator]
