"""Print the generated example field: 100 soldiers, and battles worth 1 to 10. No person entered any of it."""

import random

from evo_blotto.games.blotto.operators import apportion


def shares():
    """Spread by worth, or aim at battles worth just over half of all, with or without guards on the rest."""
    battles = range(1, 11)
    if random.random() < 0.3:
        return [worth * random.uniform(0.5, 1.5) for worth in battles]
    targets, guard = [], random.choice([0, 0.3, 0.8])
    for worth in random.sample(battles, 10):
        if sum(targets) < 28:
            targets.append(worth)
    return [worth * random.uniform(0.8, 1.2) if worth in targets else guard for worth in battles]


if __name__ == "__main__":
    random.seed(1)
    print("Generated example field: made by a program and entered by nobody")
    print("name", *(f"battle {battle}" for battle in range(1, 11)), sep=",")
    for number in range(1, 121):
        print(f"generated {number}", *apportion(shares(), 100), sep=",")
