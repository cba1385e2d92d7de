"""A strategy of the dilemma is written as a name, a machine, or Python code."""

import os
from typing import Any

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Notation
from evo_blotto.games.dilemma.machinefile import parse, read_machine
from evo_blotto.games.dilemma.programs.reading import read_program
from evo_blotto.games.dilemma.strategies import BY_NAME
from evo_blotto.games.dilemma.textbook import TEXTBOOK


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
