"""A small toolbox for every game and algorithm. As a script it runs them all, into the folder that it is given."""

import random
import sys
from functools import partial
from itertools import product
from pathlib import Path

from evo_blotto import evolve
from evo_blotto.games import blotto, dilemma, own, party, pong, tanks

SIZE = 16


def undercut(first, second):
    (mine,), (theirs,) = first, second
    return (mine + theirs) * (theirs - mine) if abs(mine - theirs) == 1 else mine - theirs


def duel(first, second):
    """Whoever fires earlier hits less often, and after a miss is sure to be hit."""
    if first == second:
        return 0
    return (1 if first < second else -1) * (1 if random.random() < min(first + second) else -1)


def named(make, rules, methods):
    game = make.__module__.split(".")[2]
    return {
        "-".join([game, str(number), *(value for value in method.values() if isinstance(value, str))]): partial(
            make, *each, **method
        )
        for (number, each), method in product(enumerate(rules, 1), methods)
    }


SMALL = {"hall-of-fame": {"archive": 3}, "nash-memory": {"archive": 3}}
GENERAL = [{"algorithm": name} | SMALL.get(name, {}) for name in blotto.MENU.algorithms() if name != "pareto"]
PARETO = [{"algorithm": "pareto"}]
REAL = [{"algorithm": "pso"}, {"algorithm": "cma-es"}, {"algorithm": "sep-cma-es"}, {"algorithm": "mirrored-es"}]
SETUPS = (
    named(blotto.toolbox, [[blotto.Rules(15, 3)], [blotto.Rules(15, 3, "margin", "rising", "1/3", 17)]], GENERAL)
    | named(blotto.toolbox, [[blotto.Rules(15, 3, enemy_soldiers=17)]], PARETO)
    | named(blotto.toolbox, [[blotto.Rules(15, 3)]], [{"selection": "lexicase"}])
    | named(party.toolbox, [[party.Rules("2:3,1:2", "1:2,1:2,1:1")]], PARETO)
    | named(
        party.toolbox,
        [[party.Rules("2:3,1:2")], [party.Rules("2:3,1:2", "1:2,1:2,1:1", simultaneous=True)]],
        [*(method | {"series": 100} for method in GENERAL), *REAL, {"evaluation": "baseline"}],
    )
    | named(
        pong.toolbox,
        [[pong.Rules(points=2, rally_ticks=120, layers="8-2-1")]],
        [*GENERAL, *REAL, {"algorithm": "ga", "crossover": "sbx", "mutation": "polynomial"}],
    )
    | named(
        dilemma.toolbox,
        [[dilemma.Rules(noise=0.05)]],
        [{"algorithm": "grid"}, {"matcher": "random", "learner": "overall"}, *GENERAL[:2], GENERAL[3], GENERAL[-1]],
    )
    | named(
        dilemma.toolbox,
        [[dilemma.Rules(strategies="joss,zd-extort-2,random", sucker=-3, punishment=-2)]],
        [{"learner": "local-moran", "updates": 8}],
    )
    | named(tanks.toolbox, [[tanks.Rules(ticks=60, hidden=2)]], [*GENERAL, *PARETO, *REAL, {"algorithm": "roaming"}])
    | named(
        tanks.toolbox, [[tanks.Rules(ticks=160, hidden=2)]], [{"algorithm": "sparring"}, {"algorithm": "self-play"}]
    )
    | named(own.toolbox, [[own.Rules([(1, 5)], stakes=9), undercut], [own.Rules([(0, 0.9)], luck=1), duel]], GENERAL)
)


def in_pieces(name):
    """Its toolbox, with round robins cut so small that even these runs have tasks to spread."""
    toolbox = SETUPS[name]()
    toolbox.game.payoffs.block = 5
    return toolbox


def contents(folder):
    files = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def run_all(folder, **plan):
    for name in SETUPS:
        evolve(in_pieces(name), SIZE, 3, 1, Path(folder, name), report=False, effort=0, **plan)


if __name__ == "__main__":
    run_all(sys.argv[1])
