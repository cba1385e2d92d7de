"""A `Game` that a user writes gets all that a built-in one does."""

from dataclasses import dataclass

import numpy as np
import pytest
from plain_games import tables

import evo_blotto
from evo_blotto import InputError, check_game, evolve, load, resume
from evo_blotto.core.game import Game
from evo_blotto.settings import Settings, setting, whole
from setups import SETUPS


@dataclass(frozen=True)
class Rules(Settings):
    most: int = setting(9, "The largest number.", whole(1, 99))


class Larger(Game):
    name = "larger"

    def random_genome(self, side):
        return np.random.randint(self.rules.most + 1, size=3).tolist()

    def repair(self, individual):
        individual[:] = np.clip(individual, 0, self.rules.most).tolist()

    def earnings(self, first, second, pairs, seed):
        lead = np.sign(first[pairs[0]].sum(axis=1) - second[pairs[1]].sum(axis=1))
        return np.column_stack([1 + lead, 1 - lead]), len(lead)


def test_it_evolves_loads_resumes_plays_and_is_rated(cli):
    game = Larger(Rules())
    run = evolve(game, 20, 40, 1, "whole", algorithm="hall-of-fame")
    assert run.champion == [9, 9, 9] == load("whole").champion == load("whole", game).champion
    assert (run.findings()["progress"], load("whole").findings()) == ("improved", run.findings())
    evolve(game, 20, 5, 1, "parts", algorithm="hall-of-fame", report=False)
    resume("parts", 40, toolbox=game, report=False)
    assert tables("parts") == tables("whole")
    cli("compare whole parts --out both.html")
    assert evo_blotto.play(game, "whole", [1, 2, 3]) == (2, 0)
    assert evo_blotto.tournament(game, ["whole@0", run, [0, 0, 0]], matches=10).ranks == [2, 1, 3]
    with pytest.raises(InputError, match="another game"):
        load("whole", Larger(Rules(5)))


@pytest.mark.parametrize("name", [name for name in SETUPS if name.endswith("-ga")])
def test_the_built_in_games_keep_the_contract(name):
    assert check_game(SETUPS[name]().game) is None


def test_a_broken_contract_is_named():
    class Unseeded(Larger):
        def earnings(self, first, second, pairs, seed):
            return np.random.random((pairs.shape[1], 2)), 1

    with pytest.raises(InputError, match="same seed"):
        check_game(Unseeded(Rules()))
