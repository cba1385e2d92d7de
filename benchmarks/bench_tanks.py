"""Tanks. The defaults were tuned on seeds and maps up to 124, so the learning figures take others."""

import numpy as np

import tanks_oracle
from evo_blotto import evolve
from evo_blotto.games import tanks
from evo_blotto.games.tanks import kernel, match, terrain
from timing import race, timed


def tank_ticks():
    """The games of generation 10, whose tanks drive, see and shoot."""
    run = evolve(tanks.toolbox(), generations=10, seed=1, threads=1)
    rules, counts = run.game.rules, [0, 0]
    blue, red = (np.array(population).reshape(25, -1) for population in run.populations)
    start, rocks = match.starts(rules, 25, 1), terrain.mountains(rules.map, rules.mountains).tolist()
    games = list(zip(blue.tolist(), red.tolist(), (3 * start.headings).tolist()))[::5]

    def compiled():
        counts[0] = match.play(rules, blue, red, start).outcomes[:, kernel.TICKS].sum()

    def plain():
        counts[1] = sum(tanks_oracle.game(rocks, *game, rules.ticks, rules.speed, rules.hidden)[2] for game in games)

    ours, theirs = 1 / race(compiled, plain) * counts
    print(f"{ours:,.0f} ticks/s, plain Python {theirs:,.0f}: {ours / theirs:.0f}×")


def gismo():
    for title, maps in (("the default map", [None] * 10), ("a map for each seed", range(1001, 1011))):
        learned = 0
        for seed, map in enumerate(maps, 1001):
            run, seconds = timed(evolve, tanks.toolbox(tanks.Rules(map=map)), seed=seed, threads=1)
            means = np.array([run.series("mean", side)[1][[0, -1]] for side in (0, 1)])
            fallen = run.row(-1)["ended_one_base"] + run.row(-1)["ended_both_bases"]
            learned += fallen > 0 and all(last >= max(30, 2 * first) for first, last in means)
            fitness = " and ".join(f"{first:.0f} to {last:.0f}" for first, last in means)
            print(f"seed {seed}: {seconds:.1f} s; mean fitness {fitness}; a base fell in {fallen} of the last 25 games")
        print(f"On {title}, fitness doubled and reached 30 and bases fell in {learned} of 10 runs")


def roaming(algorithm="roaming", maps=200, **plan):
    for seed in range(1001, 1006):
        run, seconds = timed(evolve, tanks.toolbox(algorithm=algorithm), seed=seed, threads=1, **plan)
        teams = [champion.strategy for champion in run.champions[-2:]]
        wins = {name: [run.game.trial(team, name, count=maps)[0].item() for team in teams] for name in match.BUILT_IN}
        print(f"seed {seed}: {seconds:.0f} s; each team's wins on {maps:,} unseen maps: {wins}")


def sparring():
    roaming("sparring")


def self_play():
    roaming("self-play", maps=1000, time_limit=600)


BENCHMARKS = [tank_ticks, gismo, roaming, sparring, self_play]
