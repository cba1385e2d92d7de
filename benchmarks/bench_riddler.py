"""How far fictitious play comes in ten minutes on the Riddler's game, with all cores."""

from evo_blotto import evolve
from evo_blotto.games import blotto


def riddler_in_ten_minutes(seconds=600):
    """The judge is a search that training never uses, with four times the report's effort."""
    toolbox = blotto.toolbox(blotto.Rules(100, 10, weights="rising"), algorithm="fictitious-play")
    run = evolve(toolbox, seed=101, time_limit=seconds)
    game, mixture = run.result()
    reply = game.measuring.best_reply(0, mixture, 2**31, effort=32)
    print(
        f"exploitability at least {reply.payoff:.4f}, after {run.last.number:,} generations; "
        f"{len(mixture.genomes):,} allocations"
    )


BENCHMARKS = [riddler_in_ten_minutes]
