"""The tables of a run's report."""

import pytest
from many_games import error, species

from evo_blotto import evolve
from evo_blotto.games import blotto
from evo_blotto.report.run.page import champions, report_blocks


@pytest.mark.parametrize("rules", [blotto.Rules(), blotto.Rules(100, 10)])
def test_every_winner_of_200_generations_is_printed(rules):
    table = champions(evolve(blotto.toolbox(rules), 10, 200, 1, effort=0), 0)
    assert set(table.printed) == set(range(len(table.rows))) > set(range(100))


def test_a_cooperative_report_names_no_winner_and_no_enemy():
    run = evolve(species(), 4, 2, 1, play=error, cooperative=True)
    *_, best, _, settings = report_blocks(run)
    assert "winning" not in best.title
    names = [name for name, _ in settings.rows if name.startswith("mate")]
    assert names == ["mate operator", "mate operator of the second side", "mate operator of the third side"]
