"""A view says how a game appears in the terminal and in reports. It never changes a run."""

from collections.abc import Mapping
from typing import Any

from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.run_log import RunLog
from evo_blotto.settings import Settings
from evo_blotto.views.blocks import Block, Finding, Picture

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


class View:
    """Every member has a default, so a game overrides only what it can say better."""

    #: As in "Evolving ...".
    title = "a game"
    genome_word = "strategy"
    match_word = "match"
    #: The unit of the logbook's `played`.
    matches_word = "matches"
    #: What the numbers of a payoff mean, as in "the mean payoff (...)".
    about_scale = "a win is +1, a loss -1"
    #: The caption of the fitness plot for a round robin, where its points need explaining.
    about_points = ""
    about_population = "The population is played as a mixture, with each member equally likely."
    #: What each fixed opponent does, as the rest of a sentence that starts with its name.
    opponents: Mapping[str, str] = {"uniform": "plays strategies that are drawn at random"}
    #: The game's own logbook columns that `compare` plots, each with its title.
    curves: tuple[tuple[str, str], ...] = ()
    #: Each side's colour in plots, where the sides go by their colours.
    colours: tuple[str, ...] = ()
    #: Whether runs log every individual, so that the report can draw the champion's ancestry.
    keeps_lineage = False

    def __init__(self, rules: Settings) -> None:
        self.rules = rules

    def describe(self) -> str:
        """Describe the rules in force, in a sentence or two."""
        return "Its rules are in its class." if type(self.rules) is Settings else str(self.rules)

    def side_name(self, side: int) -> str:
        if side < len(ORDINALS):
            return f"{ORDINALS[side]} side"
        return f"side with the number {side + 1}"

    def show(self, genome: Genome, side: int) -> str:
        """Return a genome in a line of text."""
        return ",".join(f"{gene:z.3g}" if isinstance(gene, float) else str(gene) for gene in genome)

    def as_json(self, genome: Genome, side: int) -> list[Any]:
        """Return a genome as users write it in JSON."""
        return genome

    def explain(self, genome: Genome, side: int) -> str:
        """Say what a genome does, in words."""
        return ""

    def verdict(self, log: RunLog, side: int) -> list[str]:
        """Return the game's sentences on a run. Without measures, the first leads the verdict."""
        return []

    def findings(self, log: RunLog, side: int) -> list[Finding]:
        """Return the game's rows of the verdict's table. Those of the measures follow them."""
        return []

    def advice(self) -> str:
        """Say what to try next, where a run's champion is easily beaten."""
        return ""

    def opening(self, log: RunLog) -> list[Block]:
        """Return what the report shows first, such as replays."""
        return []

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        """Return the game's own pictures of a side."""
        return []

    def mixture_pictures(self, mixture: Mixture, side: int) -> list[Picture]:
        return []
