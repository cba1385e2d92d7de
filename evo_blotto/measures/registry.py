"""The measures of every run, in the report's order. To add one, give it a line here."""

from evo_blotto.measures.advice import Advice
from evo_blotto.measures.deviation import Deviations
from evo_blotto.measures.disengagement import Disengagement, Diversity
from evo_blotto.measures.exploitability import Exploitability
from evo_blotto.measures.history import ChampionAgainstChampion
from evo_blotto.measures.measure import Measure
from evo_blotto.measures.objective import Objective
from evo_blotto.measures.opponents import FixedOpponents
from evo_blotto.measures.progress import Progress
from evo_blotto.measures.team import TeamScore

MEASURES: list[Measure] = [
    Objective(),
    TeamScore(),
    Progress(),
    FixedOpponents(),
    ChampionAgainstChampion(),
    Exploitability(),
    Deviations(),
    Disengagement(),
    Diversity(),
    Advice(),
]
