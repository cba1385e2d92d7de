"""`counter --next-round`: the forecast, and a backtest that never sees the round it is placed in."""

from pathlib import Path

import numpy as np

from evo_blotto.games import blotto
from evo_blotto.games.blotto.contest.forecast import Forecaster, Model
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.operators import random_allocation

CAPS = (9, 9, 5, 9)


def save(name, count=30):
    rows = [random_allocation(20, 4, CAPS) for _ in range(count)]
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def test_a_backtest_is_the_entry_from_the_earlier_rounds_placed_in_the_next(cli):
    save("1.csv")
    save("2.csv", 25)
    rules = "--weights rising --caps 9,9,5,9"
    options = f"{rules} --next-round --time-limit 999 --step 0.5"
    first = cli(f"counter 1.csv {options} --json")
    both = cli(f"counter 1.csv 2.csv {options} --json")
    (backtest,) = both["backtests"]
    assert (first["backtests"], backtest["allocation"]) == ([], first["allocation"])
    entry = ",".join(map(str, first["allocation"]))
    (candidate,) = cli(f"rank 2.csv {rules} --entry {entry} --json")["candidates"]
    assert backtest == candidate | {"round": 2, "file": "2.csv", "entries": 26, "top_share": candidate["place"] / 26}
    assert sum(both["allocation"]) == 20
    assert (np.array(both["allocation"]) <= CAPS).all()


def test_one_round_promises_nothing(cli):
    save("1.csv")
    assert "nothing shows how well" in cli("counter 1.csv --next-round --time-limit 0.1")
    assert "from 1 backtest," in cli("counter 1.csv 1.csv --next-round --time-limit 0.1")


def test_the_forecast_is_legal_and_hunts_the_winner():
    rules = blotto.Rules(20, 4, weights="rising", caps=CAPS)
    past = np.array([random_allocation(20, 4, CAPS) for _ in range(60)])
    ranked = past[np.argsort(-blotto.points(rules, past))]

    def forecast(model):
        return Forecaster(rules, "points", 1, model, seed=0).next_field([past, past], ranked, seconds=0.1)

    pooled = forecast(Model(1, 0, 0, 0, 0))
    assert sorted(pooled.tolist()) == sorted(past.tolist() * (len(pooled) // 60))
    field = forecast(Model())
    assert (set(field.sum(axis=1)), field.min(), (field <= CAPS).all()) == ({20}, 0, True)
    winner = ranked[:1]
    assert wars.payoffs(rules, winner, field).mean() < wars.payoffs(rules, winner, pooled).mean() - 0.2
