"""A new measure: the share of its own generation that beats the champion."""

import numpy as np

from evo_blotto.extend import MEASURING, Finding, Measure, genomes, over_time


class Upsets(Measure):
    name = "upsets"
    needs = (MEASURING,)  # A zero-sum game.

    def columns(self, run, moment):
        everyone = [genomes(population) for population in moment.generation.populations]
        rows = []
        for side, champion in enumerate(moment.champions):
            payoffs = run.game.replies.table(side, np.array([champion]), everyone, seed=0)
            rows.append({"upsets": float(np.mean(payoffs < 0))})
        return rows

    def conclude(self, run):
        return self.columns(run, run.last_moment())

    def findings(self, run, side):
        return run.concluded(self.name)[side]

    def rows(self, run, side):
        share = self.findings(run, side)["upsets"]
        return [Finding("Upsets", f"{share:.0%}", "The share of the last generation that beats its champion.")]

    def blocks(self, run, side):
        lines = {"upsets": run.series("upsets", side)}
        return [over_time("Upsets", "The share of each generation that beats its champion.", lines, "share")]
