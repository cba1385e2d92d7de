"""A scoring rule says what a side collects in a war. The victory rule then compares the scores."""

import re
from fractions import Fraction
from os import PathLike
from typing import Any, NamedTuple

from evo_blotto.games.blotto.own_score import OwnScore
from evo_blotto.settings import Kind, exactly, plainly
from evo_blotto.wording import counted

PLAIN, FIRST_TO, IN_A_ROW, OWN = range(4)


class Scoring(NamedTuple):
    """It describes a scoring rule. Each fast path asks for the property that it relies on."""

    kernel: int
    #: The score that stops the war, or the run of wins that takes the rest.
    goal: Fraction = Fraction(0)
    #: The score is a sum over the battles, in any order.
    is_additive: bool = False
    #: A better outcome in one battle never lowers a side's score, nor raises the enemy's.
    is_monotone: bool = False
    #: It never turns the higher score into the lower one.
    keeps_the_lead: bool = False

    def sentence(self, most_score: Fraction, battles: int) -> str:
        if self.kernel == FIRST_TO:
            text = f"The war stops once a side has scored {plainly(self.goal)} or more"
            is_out_of_reach = self.goal > most_score
        else:
            run = counted(int(self.goal), "battle")
            text = f"Whoever first wins {run} in a row takes all later ones too"
            is_out_of_reach = self.goal > battles
        return f"{text}, which no side can do here." if is_out_of_reach else f"{text}."


def scoring_of(value: str | OwnScore | None) -> Scoring:
    """Return the rule for a value of the `scoring` setting."""
    if value is None:
        return Scoring(PLAIN, is_additive=True, is_monotone=True, keeps_the_lead=True)
    if isinstance(value, OwnScore):
        return Scoring(OWN)
    if value.startswith("first-to-"):
        # Winning one more early battle can stop the war sooner, at a lower score.
        return Scoring(FIRST_TO, exactly(value.removeprefix("first-to-")), keeps_the_lead=True)
    run = exactly(value.removesuffix("-in-a-row"))
    return Scoring(IN_A_ROW, run, is_monotone=True, keeps_the_lead=True)


def _read(value: Any) -> str | OwnScore | None:
    if isinstance(value, OwnScore):
        return value
    if callable(value):
        return OwnScore.of_function(value)
    if isinstance(value, PathLike) or is_a_file_name(value):
        return OwnScore.of_file(value)
    text = re.sub(r"[\s_]+", "-", str(value).strip().lower())
    if text == "plain":
        return None
    first_to = re.fullmatch(r"first-to-([\d./]+)", text)
    if first_to and exactly(first_to[1]) > 0:
        return f"first-to-{plainly(exactly(first_to[1]))}"
    in_a_row = re.fullmatch(r"0*([1-9]\d{0,8})-in-a-row", text)
    if in_a_row:
        return f"{in_a_row[1]}-in-a-row"
    raise ValueError(value)


def is_a_file_name(value: Any) -> bool:
    return isinstance(value, str) and value.lower().endswith(".py")


def _as_typed(text: str) -> str | OwnScore:
    return OwnScore.of_file(text) if is_a_file_name(text) else text


SCORING = Kind(
    "plain, first-to-N, N-in-a-row, or a FILE.py that defines score(mine, theirs)", _read, _as_typed
)
