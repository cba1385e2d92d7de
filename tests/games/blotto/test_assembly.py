"""The literal registrations of Blotto's toolbox are the menu's defaults."""

from evo_blotto import evolve
from evo_blotto.engine.assembly import choose
from evo_blotto.games import blotto


def history(toolbox):
    run = evolve(toolbox, size=30, generations=15, seed=1)
    return list(run.logbook), [champion.strategy for champion in run.champions]


def test_the_registrations_give_the_run_of_the_defaults_given_explicitly():
    defaults = choose(blotto.MENU, {}).values
    assert {"selection", "tournament_size", "crossover", "mutation", "elitism", "mutation_rate"} <= defaults.keys()
    assert history(blotto.toolbox()) == history(blotto.toolbox(**defaults))
