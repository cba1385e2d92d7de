"""`counter --next-round`: pooling, and a backtest that never sees the round it is placed in."""

from pathlib import Path

import numpy as np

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


def test_the_entry_is_the_best_reply_to_the_rounds_pooled(cli):
    save("1.csv")
    save("2.csv", 25)
    line = "1.csv 2.csv --weights rising --json"
    proved = cli(f"counter {line}")
    entry = ",".join(map(str, cli(f"counter {line} --next-round")["allocation"]))
    Path("both.csv").write_text(Path("1.csv").read_text() + Path("2.csv").read_text())
    (candidate,) = cli(f"rank both.csv --weights rising --entry {entry} --json")["candidates"]
    assert (proved["proved"], proved["points"]) == (True, candidate["points"])
