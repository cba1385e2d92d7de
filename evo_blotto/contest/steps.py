"""Replies in tenths, or any other step. The search sees a game with one soldier for each step."""

from dataclasses import replace
from fractions import Fraction

from evo_blotto.contest.field import Field
from evo_blotto.games.blotto.records import whole_numbers
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, exactly, plainly

MOST_STEPS = 10**9


class Steps:
    def __init__(self, rules: Rules, step: float | Fraction) -> None:
        self.step = exactly(step)
        self.rules = rules if self.step == 1 else self._counted_in_steps(rules)

    def _counted_in_steps(self, rules: Rules) -> Rules:
        step = plainly(self.step)
        soldiers = rules.soldiers / self.step
        if soldiers.denominator != 1:
            raise InputError(f"steps of {step} don't add up to {rules.soldiers:,} soldiers")
        if soldiers > MOST_STEPS:
            raise InputError(f"the soldiers may make up at most {MOST_STEPS:,} steps")
        caps = [cap // self.step for cap in rules.most_troops] if rules.caps else None
        scoring = rules.own.varied(self.step, is_rough=False) if rules.own else rules.scoring
        try:
            return replace(rules, soldiers=int(soldiers), caps=caps, scoring=scoring)
        except InputError as error:
            raise InputError(f"counted in steps of {step}, {error}") from None

    def troops_of(self, field: Field) -> tuple[Array, int]:
        """The entries, counted in 1/scale of a step, and that scale."""
        if self.step == 1:
            return field.scaled
        rows = [[troops / self.step for troops in entry.troops] for entry in field.entries]
        return whole_numbers(rows)

    def as_soldiers(self, reply: Array) -> list[Fraction]:
        return [steps * self.step for steps in reply.tolist()]
