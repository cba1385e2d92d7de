"""Party combat."""

import numpy as np

import party_oracle
from evo_blotto import evolve
from evo_blotto.games import party
from evo_blotto.games.party.kernel import fight
from evo_blotto.games.party.rules import PRESETS
from timing import race, timed


def battles():
    for preset in PRESETS:
        rules = party.Rules(preset)
        weights = np.random.default_rng(1).integers(1, 100, (100, *rules.shape(0)))
        pairs = np.column_stack([np.arange(20_000) % 100, np.arange(20_000) // 200, np.arange(20_000), [0] * 20_000])
        flat, matrices = weights.reshape(100, -1), weights.tolist()

        def in_python(rules=rules, matrices=matrices):
            for n in range(2000):
                party_oracle.battle(rules.parties, (matrices[n % 100], matrices[n // 20]), n % 2)

        ours, theirs = race(lambda: fight(rules, flat, flat, pairs, 50), in_python)  # noqa: B023
        ours, theirs = 10**6 / ours, 2000 / theirs
        _, seconds = timed(evolve, party.toolbox(rules), seed=1)
        print(
            f"{preset}: {ours / 1e6:.1f} M battles/s, plain Python {theirs / 1e3:.1f} k: {ours / theirs:,.0f}×; "
            f"2,000 generations with the measures in {seconds:.1f} s"
        )


BENCHMARKS = [battles]
