"""A strategy of the dilemma is written as a name, a machine, or Python code. None is run here."""

import inspect
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Notation
from evo_blotto.games.dilemma.machinefile import parse, read_machine
from evo_blotto.games.dilemma.programs.program import AxelrodPlayer, Function, Program, PythonFile
from evo_blotto.games.dilemma.strategies import BY_NAME, MEGABYTES
from evo_blotto.games.dilemma.textbook import TEXTBOOK
from evo_blotto.parallel.parcel import Parcel
from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough


class DilemmaNotation(Notation):
    suffixes = (".py", ".json")

    def program(self, given: Any, label: str) -> Mixture | None:
        program = read_program(given, label)
        return Mixture.of([[program]]) if program else None

    def typed(self, text: str) -> Mixture:
        if text.lower() in TEXTBOOK and not os.path.exists(text):
            return Mixture.of([TEXTBOOK[text.lower()]])
        if not text.lstrip().startswith(("{", "[")):
            raise ValueError(text)
        found = parse(text, "the machine")
        return Mixture.of([read_machine(found, "the machine")])

    def document(self, content: str, label: str) -> Mixture | None:
        found = parse(content, label)
        is_saved = isinstance(found, dict) and "strategy" in found and "states" not in found
        return None if is_saved else Mixture.of([read_machine(found, label)])


NOTATION = DilemmaNotation(BY_NAME)


def read_program(given: Any, label: str) -> Program | None:
    """Return the program, if this is a Python file, a function or an Axelrod player."""
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        if path.suffix.lower() != ".py" or not os.path.isfile(path):
            return None
        source = read_text(small_enough(path, MEGABYTES))
        return PythonFile(os.fspath(given), str(path.absolute()), source)

    axelrod = sys.modules.get("axelrod")  # Whoever has one of its players has imported it.
    its_class: Any = given if inspect.isclass(given) else type(given)
    if axelrod and issubclass(its_class, axelrod.Player):
        arguments = {} if given is its_class else given.init_kwargs
        _unshare_arguments(its_class)
        return AxelrodPlayer(label, _packed(partial(its_class, **arguments), label))
    return Function(label, _packed(given, label)) if callable(given) else None


def _unshare_arguments(player_class: type) -> None:
    """Unpickling an Axelrod transformer adds to its arguments, which its strategy also holds."""
    for each in player_class.mro():
        transformer: Any = vars(each).get("decorator")
        if hasattr(transformer, "kwargs"):
            transformer.kwargs = dict(transformer.kwargs)


def _packed(function: Any, label: str) -> bytes:
    try:
        return Parcel(function).content
    except InputError as error:
        raise InputError(
            f"{label} can't be copied to the process that plays its matches: {error.__context__}"
        ) from None


def read_wrapper(path: str) -> PythonFile:
    wrapper = read_program(path, path)
    if not isinstance(wrapper, PythonFile):
        raise InputError(f"the wrapper must be a Python file, and {path} is none")
    return wrapper
