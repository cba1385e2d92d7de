"""How Blotto appears in reports."""

from functools import cached_property

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.blotto import pictures
from evo_blotto.games.blotto.opponents import sampled
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.views.blocks import Block, Picture
from evo_blotto.wording import counted

OPPONENTS = {
    "uniform": "plays any allocation, each equally likely",
    "even": "spreads its soldiers by what each battle is worth",
    "focused": "puts all on random battles worth just over half",
}

MIXTURES = "A mixture is harder to exploit than one allocation."


class BlottoView(View):
    title = "blotto"
    genome_word = "allocation"
    match_word = "war"
    matches_word = "wars"
    rules: Rules

    def __init__(self, rules: Rules, shuffled: bool) -> None:
        super().__init__(rules)
        self.shuffled = shuffled
        if rules.victory == "margin":
            self.about_scale = "the worth of the battles won less those lost, as a share of all"

    @cached_property
    def opponents(self) -> dict[str, str]:  # type: ignore[override]
        about = dict(OPPONENTS)
        for name, draws in sampled(self.rules).items():
            about[name] += f", and its figure is an estimate from {draws:,} draws"
        return about

    def side_name(self, side: int) -> str:
        return f"side with {counted(self.rules.budgets[side], 'soldier')}"

    def advice(self) -> str:
        rules = self.rules
        # Nash memory is far quicker, but only where it can play allocations in a random order.
        is_small = rules.battles <= 6 and max(rules.budgets) <= 100
        algorithm = "nash-memory" if is_small and not rules.order_matters else "fictitious-play"
        if rules.own:  # A report doesn't say where the user's code is.
            return f"{MIXTURES} To evolve one, run this again with the algorithm {algorithm}."
        command = f"evo-blotto evolve --algorithm {algorithm}"
        usual = Rules().asdict()
        for name, value in rules.asdict().items():
            if value != usual[name]:
                text = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
                command += f" --{name.replace('_', '-')} {text}"
        return f"{MIXTURES} To evolve one: {command}"

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        generations = log.sample(1000)  # No plot is wider in pixels.
        return [pictures.allocations_over_time(generations, log.champions_of(side, generations))]

    def mixture_pictures(self, mixture: Mixture, side: int) -> list[Picture]:
        return [pictures.marginals(mixture, self.shuffled)]
