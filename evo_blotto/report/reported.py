"""A run as users get it, which can also show itself."""

from typing import Any

from evo_blotto.report.showing import Illustrated, Replays, in_a_notebook
from evo_blotto.report.summary import about, as_text, summary
from evo_blotto.runs.run import Run
from evo_blotto.settings import InputError, checked, choice
from evo_blotto.views.blocks import Block, Film, Picture
from evo_blotto.views.replay import Replay
from evo_blotto.wording import counted


class ReportedRun(Run, Illustrated):
    def verdict(self) -> str:
        """The verdict as the command line prints it."""
        return "\n\n".join("\n".join(as_text(summary(self, side))) for side in range(self.sides))

    def pictures(self) -> dict[str, Picture]:
        from evo_blotto.report.comparison import Comparison
        from evo_blotto.report.figures import named
        from evo_blotto.report.plots import fitness
        from evo_blotto.report.run_page import report_blocks

        if self.can_play:
            return named(report_blocks(self))
        # Without the script nothing can be played, which leaves the curves of the logbook.
        return Comparison({"this run": self}).pictures() | {"fitness": fitness(self)}

    def _main_picture(self) -> Picture:
        """The one that says most about progress."""
        from evo_blotto.report import extras, plots

        if not self.can_play:
            return super()._main_picture()
        audit = self.audits[0]
        if self.has_mixture and audit.exploits:
            picture = plots.exploitability(self, 0)
        elif audit.deviation:
            picture = extras.earnings_and_deviation(self, 0)
        elif audit.scores:
            picture = plots.fixed_opponents(self, 0)
        else:
            return super()._main_picture()
        if self.sides > 1:
            return picture._replace(title=f"{picture.title}, for the {self.game.view.side_name(0)}")
        return picture

    def replays(self) -> Replays:
        """The report's replays, which play in a notebook."""
        moving = self._moving()
        if not moving:
            raise InputError(
                "this run has no replays. Pong, tanks and the dilemma's grid have some"
            )
        return Replays(moving)

    def _moving(self) -> list[Block]:
        return [each for each in self.game.view.opening(self) if isinstance(each, Replay | Film)]

    def to_pandas(self, table: str = "logbook") -> Any:
        """The logbook or the champions as a DataFrame, with a row for each generation and side."""
        import pandas

        if checked("table", table, choice(["logbook", "champions"])) == "logbook":
            return pandas.DataFrame(list(self.logbook), columns=list(self.columns))
        rows = []
        for place, champion in enumerate(self.champions):
            generation, side = divmod(place, self.sides)
            which = {"generation": generation} | ({"side": side} if self.sides > 1 else {})
            rows.append(which | champion._asdict())
        return pandas.DataFrame(rows)

    def __repr__(self) -> str:
        length = counted(self.last.number, "generation")
        return f"<Run of {self.game.view.title}: {length}, seed {self.setup['seed']}>"

    def _repr_html_(self) -> str:
        lead = [summary(self, side) for side in range(self.sides)]
        return in_a_notebook(lead, about(self), [self._main_picture(), *self._moving()[-1:]])
