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
from evo_blotto.games.tanks.training import MILESTONES, MOST
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.wording import counted, percent

#: The games from which a report picks a replay.
TAKES = 8
OPPONENTS = {
    "idle": "stands still, and fires at what crosses its line",
    "scripted": "knows the map, and takes the shortest way to the enemy base",
}


class TanksView(View):
    title = "tanks"
    genome_word = "weights"
    match_word = "game"
    matches_word = "ticks"
    opponents = OPPONENTS
    about_population = "The population is dealt into teams, which are played as a mixture."
    colours = pictures.PAINTS
    curves = (("mean", "Mean fitness"), ("closed", "Tanks that came most of the way"))
    rules: Rules

    def side_name(self, side: int) -> str:
        return f"{COLOURS[side]} team"

    def show(self, genome: Genome, side: int) -> str:
        return f"{TEAM} tanks of {show_weights(genome, genes(self.rules))}"

    def findings(self, log: RunLog, side: int) -> list[Finding]:
        # Only evaluation in teams keeps these columns, and has an absolute fitness.
        findings = _deeds(log, side) if "closed" in log.columns else []
        rivals = {"idle": "which stands still"}
        if trained_on(log.last.memory):
            rivals["scripted"] = "which they trained against"
            rivals["flanking"] = "which goes round the midfield, and which they never met"
        team = log.last_champion(side).strategy
        for rival, who in rivals.items():
            wins, _, _ = trial(self.rules.on(NEW), team, rival, count=100)
            meaning = f"The last champions, on 100 unseen maps, against the {rival} team, {who}."
            findings.append(Finding(f"Wins against {rival} on new maps", f"{wins:.0%}", meaning))
        return findings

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


def _deeds(log: RunLog, side: int) -> list[Finding]:
    first = log.row(side)
    last = log.row(side - 2)
    findings = []
    if log.last.number:
        change = f"{first['mean']:.3g} → {last['mean']:.3g}"
        findings.append(Finding("Mean fitness", change, "In generation 0, and in the last."))
    enemy = COLOURS[1 - side]
    meaning = f"The last generation's tanks that came {MOST:.0%} of the way to the {enemy} base."
    findings.append(Finding("Came most of the way", percent(last["closed"]), meaning))
    games = counted(sum(last[f"ended_{way}"] for way in kernel.ENDINGS), "game")
    meaning = f"How often the {enemy} base fell in the last generation's {games}."
    findings.append(Finding("Bases destroyed", f"{last['bases_destroyed']:,}", meaning))
    return findings
