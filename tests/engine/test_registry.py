"""Every evaluation with every breeding on every game."""

import pickle
import re
import runpy
from functools import partial
from itertools import product

import deap.base
import pytest
from deap import creator
from matplotlib.figure import Figure
from plain_games import reals

from evo_blotto import InputError, evolve, games, load, resume
from evo_blotto.core.pieces import TWO_POPULATIONS
from evo_blotto.engine import registry
from evo_blotto.engine.assembly import why_not_together
from evo_blotto.games import blotto, dilemma, own, party, pong, tanks
from evo_blotto.toolboxes import runnable
from places import ROOT
from setups import contents, duel, undercut

GENERAL = ["ga", "hall-of-fame", "fitness-sharing", "nash-memory", "fictitious-play", "league"]
REAL = ["pso", "cma-es", "sep-cma-es", "mirrored-es"]


def plain_toolbox(**settings):
    user = reals(creator.Bits)
    user.register("enemy_individual", user.individual)
    if settings.get("evaluation") == "best-partners":
        return runnable(user, settings | {"cooperative": True})
    opponents = {"middle": [0.5] * 4}
    return runnable(user, settings | {"opponents": opponents, "enemy_opponents": opponents})


SMALL = {
    "blotto": partial(blotto.toolbox, blotto.Rules(8, 3, enemy_soldiers=7)),
    "party": partial(party.toolbox, party.Rules("2:3,1:2"), series=20),
    "pong": partial(pong.toolbox, pong.Rules(points=1, rallies=2, rally_ticks=90, layers="8-1")),
    "tanks": partial(tanks.toolbox, tanks.Rules(ticks=12, hidden=1, mountains=0)),
    "dilemma": dilemma.toolbox,
    "own": partial(
        own.toolbox, own.Rules([(0.0, 1.0), (-50.0, 50.0)], opponents={"middle": [0.5, 0]}), lambda a, b: a[0] - b[0]
    ),
    "plain": plain_toolbox,
}


def pairs(game):
    """Those that the game's menu offers. Some go only with the pieces that are made for them."""
    menu = games.package(game).MENU
    offered = product(menu.fitting("evaluation").values(), menu.fitting("breeding").values())
    has_one_side = SMALL[game]().game.sides == 1
    found = []
    for one, other in offered:
        if not why_not_together(one, other) and not (has_one_side and TWO_POPULATIONS in one.needs):
            # make test tries each evaluation and each breeding once, with the usual other part.
            is_quick = game == "plain" or (game == "blotto" and other.name == "generational")
            is_quick &= other.name in ("generational", "pareto") or one.name == "round-robin"
            found.append(pytest.param(game, one.name, other.name, marks=[] if is_quick else pytest.mark.slow))
    return [pair for pair in found if pair.values[2] != "generate-update"]  # That one takes a toolbox of its own.


@pytest.fixture
def quick_figures(monkeypatch):
    """Figures are drawn but not rendered, which is what takes the time."""
    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)


def as_if_by_processes(function, tasks):
    return [pickle.loads(pickle.dumps(function))(task) for task in tasks]


def with_a_map(game, evaluation):
    toolbox = SMALL[game](evaluation=evaluation, breeding="map-elites", cells=[(-1, 1, 6), (0, 4, 4)])
    for alias in ("behaviour", "enemy_behaviour")[: toolbox.game.sides]:
        toolbox.register(alias, lambda individual: individual[:2])
    return toolbox


def check_pair(game, evaluation, breeding):
    make = partial(SMALL[game], evaluation=evaluation, breeding=breeding)
    if breeding == "map-elites":
        make = partial(with_a_map, game, evaluation)
    assert isinstance(make(), deap.base.Toolbox)
    whole = evolve(make(), 16, 5, 1, "whole", effort=0, report=False)
    first_part = make()
    first_part.register("map", as_if_by_processes)
    evolve(first_part, 16, 2, 1, "parts", effort=0, report=False)
    if game in games.OWN_GAMES or breeding == "map-elites":
        evolve(make(), 16, 5, 1, "parts", effort=0)
    else:
        resume("parts", 5)

    resumed = contents("parts")
    assert re.search(rb'class="lead">\w', resumed.pop("report.html"))
    assert contents("whole").items() <= resumed.items()
    assert load("parts").logbook == whole.logbook
    assert (whole.setup["method"]["evaluation"], whole.setup["method"]["breeding"]) == (evaluation, breeding)
    assert 0 < whole.logbook[0]["played"] < whole.logbook[-1]["played"]


@pytest.mark.parametrize(("game", "evaluation", "breeding"), [pair for game in SMALL for pair in pairs(game)])
@pytest.mark.slow
def test_every_fitting_pair_evolves_reports_and_resumes_to_the_same_bytes(game, evaluation, breeding, quick_figures):
    check_pair(game, evaluation, breeding)


def test_the_algorithms_of_each_game():
    offered = {game: games.package(game).MENU.algorithms() for game in games.GAMES}
    assert offered == {
        "blotto": [*GENERAL, "pareto"],
        "party": [*GENERAL, "pareto", *REAL],
        "pong": [*GENERAL, *REAL],
        "tanks": [*GENERAL, "pareto", "sparring", "self-play", *REAL, "roaming"],
        "dilemma": ["ga", "hall-of-fame", "nash-memory", "league", "grid"],
    }


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("blotto --algorithm pso", "a swarm needs real genes"),
        ("blotto --breeding CMA-ES", "CMA-ES needs real genes"),
        ("dilemma --algorithm fictitious-play", "fictitious play needs zero-sum payoffs"),
        ("dilemma --evaluation fitness-sharing", "fitness sharing needs zero-sum payoffs"),
        ("dilemma --algorithm ga --evaluation grid", "needs a grid of players"),
        ("dilemma --algorithm grid --breeding generational", "means breeding imitation"),
        ("pong --algorithm nash-memory --evaluation hall-of-fame", "means evaluation nash-memory"),
        ("pong --algorithm cma-es --elitism 0.1", "elitism would have no effect"),
        ("blotto --algorithm pareto", "needs two populations"),
        ("blotto --enemy-soldiers 9 --breeding pareto", "Give the algorithm pareto"),
        ("blotto --enemy-soldiers 9 --evaluation pareto --breeding crowding", "Give the algorithm pareto"),
        ("blotto --breeding map-elites", "needs a script"),
        ("blotto --breeding map-elites --evaluation sampled", "on the same opponents"),
        ("tanks --shaping 4", "shaping would have no effect"),
        ("tanks --algorithm hall-of-fame --deals 2", "deals would have no effect"),
        ("blotto --field example --evaluation hall-of-fame", "--field is the only opponent"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(line, reason, cli):
    assert reason in cli(f"evolve {line}", code=2)


def test_a_game_of_ones_own_gets_what_fits_its_genes():
    with pytest.raises(InputError, match="a swarm needs real genes"):
        own.toolbox(own.Rules([(1, 5)], stakes=9), undercut, algorithm="pso")
    assert own.toolbox(own.Rules([(0, 0.9)], luck=1), duel, algorithm="pso").method.breeding.name == "pso"


@pytest.mark.parametrize("algorithm", [name for name in own.MENU.algorithms() if name != "pareto"])
def test_each_algorithm_learns_genes_of_any_scale(algorithm):
    def miss(genome):
        return abs(genome[0] - 0.0007) / 0.001 + abs(genome[1] - 3e5) / 1e6

    rules = own.Rules([(0.0, 0.001), (0.0, 1e6)], stakes=2)
    toolbox = own.toolbox(rules, lambda first, second: miss(second) - miss(first), algorithm=algorithm)
    run = evolve(toolbox, 16, 40, 1, effort=0)
    # Fictitious play restarts each winner, so its champion is only the latest challenger.
    limit = 0.05 if algorithm == "fictitious-play" else 0.01
    assert miss(run.champion) < limit < miss(run.champions[0].strategy)


@pytest.mark.slow
def test_a_preset_goes_with_the_other_part(cli):
    cli("evolve pong --algorithm cma-es --evaluation hall-of-fame --layers 8-1 --size 6 --generations 1 --out run")
    operators = load("run").setup["operators"]
    assert (operators["evaluate"], operators["breed"]) == ("hall_of_fame", "cma_es")


def test_a_folder_is_not_continued_under_another_part():
    evolve(blotto.toolbox(), 8, 0, 1, "run", report=False)
    with pytest.raises(InputError, match="its breeding is generational, not steady-state"):
        evolve(blotto.toolbox(breeding="steady-state"), 8, 3, 1, "run")


@pytest.fixture
def extended(monkeypatch):
    """The registry with the manual's new evaluation."""
    example = runpy.run_path(str(ROOT / "examples/king_of_the_hill.py"))
    registry.SCHEMES.append(example["KING_OF_THE_HILL"])


@pytest.mark.parametrize("game", SMALL)
@pytest.mark.slow
def test_a_new_evaluation_works_everywhere_after_one_line(game, extended, quick_figures):
    check_pair(game, "king-of-the-hill", "generational")


def test_a_new_evaluation_gets_its_options(extended, cli):
    assert "--kings" in cli("evolve party --help")
    cli("evolve --algorithm king-of-the-hill --kings 2 --size 10 --generations 4 --out run")
    assert load("run").logbook.select("played") == [10, 30, 50, 70, 90]
    assert "kings would have no effect" in cli("evolve --kings 2", code=2)


def test_the_manual_lists_the_schemes_and_shows_the_example():
    page = "".join(
        (ROOT / "docs" / name).read_text("utf-8") for name in ("how-to/operators.md", "games/dilemma-machines.md")
    )
    for game in games.GAMES:
        for scheme in (*registry.SCHEMES, *games.package(game).MENU.schemes):
            assert f"| `{scheme.name}` | {scheme.about} |" in page
    example = (ROOT / "examples/king_of_the_hill.py").read_text("utf-8")
    assert example in (ROOT / "docs/how-to/extending.md").read_text("utf-8")


def test_a_run_of_a_scripts_own_scheme_opens_without_the_script():
    example = runpy.run_path(str(ROOT / "examples/king_of_the_hill.py"))
    registry.SCHEMES.append(example["KING_OF_THE_HILL"])
    run = evolve(blotto.toolbox(algorithm="king-of-the-hill"), 6, 2, 1, "run", report=False)
    registry.SCHEMES.pop()
    assert load("run").champions == run.champions
    with pytest.raises(InputError, match="run its script again"):
        resume("run", 4)
