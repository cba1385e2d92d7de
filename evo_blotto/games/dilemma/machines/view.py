"""This is how bred machines appear in reports, among themselves or against a field."""

from functools import partial

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.dilemma import strategies
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.field import Field, playing_like
from evo_blotto.games.dilemma.genome import D, minimised, states
from evo_blotto.games.dilemma.machines import SAMPLE, built_in_payouts, held_out_scores
from evo_blotto.games.dilemma.pictures import cooperation, trend
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.games.dilemma.strategies import BUILT_IN, BY_NAME
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Finding, Table
from evo_blotto.views.charts import about_smoothing, draw_lines, on_one_axes, over_time
from evo_blotto.wording import counted, listing


class MachinesView(View):
    title = "dilemma"
    genome_word = "machine"
    matches_word = "games"
    about_points = "A machine's payout per game, summed over its opponents."
    curves: tuple[tuple[str, str], ...] = (
        ("cooperation", "Cooperation"),
        ("vs_built_in", "Champion against the built-in strategies"),
    )
    #: What the eight strategies behind `vs_built_in` have to do with training.
    in_training = "which take no part in training"
    rules: Rules

    def __init__(self, rules: Rules, states: int) -> None:
        super().__init__(rules)
        self.states = states

    def describe(self) -> str:
        states = counted(self.states, "state")
        games = counted(self.rules.games, "game")
        return f"Machines of {states} meet in matches of {games}. {self.rules}"

    def show(self, genome: Genome, side: int) -> str:
        return strategies.show(genome, self.rules.noise)

    def explain(self, genome: Genome, side: int) -> str:
        return strategies.explain(genome, self.rules.noise)

    def verdict(self, log: RunLog, side: int) -> list[str]:
        _, earned = log.series("vs_built_in")
        scores = {
            name: built_in_payouts(self.rules, list(machine))[:, 0].mean()
            for name, machine in BUILT_IN.items()
        }
        best = max(scores, key=lambda name: scores[name])
        standing = (
            f"Against the built-in strategies, the eight without chance, {self.in_training}, "
            f"the first champion earns {earned[0]:z.2f} a game and the last {earned[-1]:z.2f}. "
            f"The best of them, {best}, earns {scores[best]:z.2f} against the same eight."
        )
        if self.rules.noise:
            standing += f" Under noise these are estimates, from {SAMPLE} matches each."
        return [standing]

    def findings(self, log: RunLog, side: int) -> list[Finding]:
        per_game = "The payout per game of each generation's fittest machine, against those eight."
        sample = "The share of moves that cooperate, in a sample of matches among the machines."
        return [
            trend(log, "vs_built_in", "Champion against the built-in strategies", per_game),
            trend(log, "cooperation", "Cooperation", sample),
        ]

    def opening(self, log: RunLog) -> list[Block]:
        lines = {"": log.series("vs_built_in")}
        caption = (
            "Each champion's mean payout against the eight built-in strategies without chance, "
            f"{self.in_training}."
        )
        scores = over_time("Against the built-in strategies", caption, lines, "payout per game")
        return [cooperation(log, sampled=True), scores]

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        earned = built_in_payouts(self.rules, log.champion)
        return [_machine_table(log.champion), _matches_table(list(BUILT_IN), earned)]


class FieldView(MachinesView):
    """With nothing held out, it can only speak of the built-in strategies, as its parent does."""

    def __init__(self, rules: Rules, states: int, field: Field) -> None:
        super().__init__(rules, states)
        self.field = field
        met = playing_like(BUILT_IN, field.opponents)
        if met:
            self.in_training = f"of which the field has {listing(met)}"
        if field.held_out:
            self.curves = (*self.curves, ("vs_held_out", "Champion against those held out"))

    def describe(self) -> str:
        field = counted(len(self.field.opponents), "strategy", "strategies")
        if self.field.relatives:
            field += f", with {counted(self.field.relatives, 'relative')} of each,"
        return (
            f"Machines of {counted(self.states, 'state')} meet a field of {field} "
            f"in matches of {counted(self.rules.games, 'game')}. {self.rules}"
        )

    def _best_built_in(self) -> tuple[str, float]:
        scores = held_out_scores(self.rules, self.field, list(BY_NAME.values()))
        return max(zip(BY_NAME, scores), key=lambda entry: entry[1])

    def verdict(self, log: RunLog, side: int) -> list[str]:
        if not self.field.held_out:
            lead = "Nothing was held out, so no figure here is against strangers."
            return [lead, *super().verdict(log, side)]
        _, to_beat = self._best_built_in()
        earned = log.row(-1)["vs_held_out"]
        how = "more than every" if earned > to_beat else "less than the best"
        if earned == to_beat:
            how = "as much as the best"
        return [
            f"Against opponents that it never met, the last champion earns {how} built-in strategy."
        ]

    def findings(self, log: RunLog, side: int) -> list[Finding]:
        def first_and_last(column: str) -> str:
            last = f"{log.row(-1)[column]:z.3f}"
            return f"{log.row(0)[column]:z.3f} → {last}" if log.last.number else last

        whose = "the first champion and the last" if log.last.number else "the champion"
        meaning = f"The payout per game of {whose}, in one match with each training opponent."
        rows = [Finding("Against the field", first_and_last("best"), meaning)]
        if self.field.held_out:
            held_out = counted(len(self.field.held_out), "strategy", "strategies")
            meaning = f"The same against {held_out} kept out of training, as an exact expectation."
            rows.append(Finding("Against those held out", first_and_last("vs_held_out"), meaning))
            best, to_beat = self._best_built_in()
            meaning = f"What {best} earns against those held out. No built-in strategy earns more."
            rows.append(Finding("Best built-in strategy", f"{to_beat:z.3f}", meaning))
        return rows

    def opening(self, log: RunLog) -> list[Block]:
        if not self.field.held_out:
            return super().opening(log)
        best, to_beat = self._best_built_in()
        generations, earned = log.series("vs_held_out")
        lines = {
            "the champion": (generations, earned),
            best: (generations[[0, -1]], np.full(2, to_beat)),
        }
        caption = (
            "What each champion can expect against the strategies that are held out, "
            "beside the built-in strategy that does best against them."
        )
        # Its axis needn't reach 0, which would hide the gap between the two.
        plot = partial(draw_lines, lines=lines, label="payout per game")
        return [on_one_axes("Against those held out", caption + about_smoothing(lines), plot)]

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        opponents = self.field.held_out or BUILT_IN
        (earned,) = expected_payouts(self.rules, [log.champion], list(opponents.values()))
        return [_machine_table(log.champion), _matches_table(list(opponents), earned)]


def _machine_table(genome: Genome) -> Table:
    rows = []
    for state, (move, successors) in enumerate(states(minimised(genome))):
        verb = "defect" if move == D else "cooperate"
        rows.append([state, verb, *successors[:2]])
    caption = "The smallest machine that plays the same. It starts in state 0."
    columns = ["state", "move", "next, if the opponent cooperates", "if it defects"]
    return Table("The last champion", caption, columns, rows)


def _matches_table(opponents: list[str], earned: Array) -> Table:
    rows = [
        [name, f"{ours:z.2f}", f"{theirs:z.2f}"] for name, (ours, theirs) in zip(opponents, earned)
    ]
    columns = ["opponent", "the champion earns", "the opponent earns"]
    return Table("Its matches", "Payouts per game.", columns, rows)
