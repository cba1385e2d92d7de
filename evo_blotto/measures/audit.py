"""The last measurements of one side, in the form that experiments read."""

from typing import NamedTuple

from evo_blotto.measures.deviation import Deviation, last_deviation
from evo_blotto.measures.exploitability import last_exploits
from evo_blotto.measures.measure import MeasuredRun
from evo_blotto.measures.opponents import FixedOpponents
from evo_blotto.measures.replies import Exploit


class Audit(NamedTuple):
    #: The champion's mean payoff against each fixed opponent.
    scores: dict[str, float]
    #: Of the "champion", of the "population" played as a mixture, and of a resulting "mixture".
    exploits: dict[str, Exploit]
    #: In place of those, where both players can gain.
    deviation: Deviation | None = None

    @property
    def of_result(self) -> Exploit | None:
        """Return the exploit of the run's mixture, or else of the champion."""
        return self.exploits.get("mixture", self.exploits.get("champion"))


def audit(run: MeasuredRun, side: int) -> Audit:
    opponents = run.concluded(FixedOpponents.name)
    scores = opponents[side]["champion"] if opponents else {}
    return Audit(scores, last_exploits(run, side), last_deviation(run, side))
