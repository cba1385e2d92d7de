"""How tanks appear in reports."""

from evo_blotto.core.individual import Genome
from evo_blotto.core.memory import trained_on
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.neural import show_weights
from evo_blotto.games.tanks import kernel, pictures
from evo_blotto.games.tanks.match import genes, trial
from evo_blotto.games.tanks.replay import filmed, replay
from evo_blotto.games.tanks.rules import COLOURS, NEW, TEAM, Rules
from evo_blotto.games.tanks.training import MILESTONES
from evo_blotto.views.blocks import Block
from evo_blotto.wording import counted, percent

#: The games from which a report picks a replay.
TAKES = 8


class TanksView(View):
    title = "tanks"
    genome_word = "weights"
    match_word = "game"
    matches_word = "ticks"
    about_population = "The population is dealt into teams, which are played as a mixture."
    colours = pictures.PAINTS
    curves = (("mean", "Mean fitness"), ("closed", "Tanks that came most of the way"))
    rules: Rules

    def side_name(self, side: int) -> str:
        return f"{COLOURS[side]} team"

    def show(self, genome: Genome, side: int) -> str:
        return f"{TEAM} tanks of {show_weights(genome, genes(self.rules))}"

    def verdict(self, log: RunLog, side: int) -> list[str]:
        first = log.row(side)
        last = log.row(side - 2)
        sentences = []
        if "closed" in last:  # Only evaluation in teams keeps these, and has an absolute fitness.
            if log.last.number:
                sentences.append(
                    f"Mean fitness went from {first['mean']:.3g} to {last['mean']:.3g}."
                )
            games = sum(last[f"ended_{way}"] for way in kernel.ENDINGS)
            sentences.append(
                f"In the last generation {percent(last['closed'])} of its tanks came most of the "
                f"way to the {COLOURS[1 - side]} base, which fell in {last['bases_destroyed']:,} "
                f"of {counted(games, 'game')}."
            )
        team = log.last_champion(side).strategy
        wins, _, _ = trial(self.rules.on(NEW), team, "idle", count=100)
        sentences.append(
            f"Its champions beat the idle team on {wins:.0%} of 100 maps that they never saw."
        )
        if trained_on(log.last.memory):
            scripted, _, _ = trial(self.rules.on(NEW), team, "scripted", count=100)
            flanking, _, _ = trial(self.rules.on(NEW), team, "flanking", count=100)
            sentences.append(
                f"On those maps they beat the scripted team, which they trained against, in "
                f"{scripted:.0%}, and the flanking team, which they never met, in {flanking:.0%}."
            )
        return sentences

    def opening(self, log: RunLog) -> list[Block]:
        last = log.last.number
        earlier = [number for number in MILESTONES if 0 < number < last]
        replays = []
        for number in [*earlier, last]:
            blue = log.champions_of(0, [number])
            red = log.champions_of(1, [number])
            title = f"Generation {number:,}: the fiercest of {TAKES} games between the champions"
            replays.append(replay(filmed(self.rules, blue, red, 0, TAKES))._replace(title=title))
        return [*pictures.paths(log, self.rules), *replays, *pictures.endings(log)]

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        return pictures.deeds(log, side)
