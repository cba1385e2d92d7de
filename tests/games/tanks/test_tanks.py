import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import tanks_oracle
from evo_blotto import evolve
from evo_blotto.core.individual import Individual
from evo_blotto.games import tanks
from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks import match, terrain, training
from evo_blotto.games.tanks.menu import nudge_weights, swap_half
from evo_blotto.games.tanks.referee import widened
from evo_blotto.games.tanks.replay import record_game

RULES = tanks.Rules(map="new")
BLUE_BASE, RED, RED_BASE = 4, 5, 9
EAST, NORTH, WEST = 0, 30, 60


def tank(drive=-1, turns=(0, 1, 0)):
    """With one hidden neuron and only the outputs' biases set, so it always does the same."""
    return [*[0] * 19, drive, *[0] * 18, *(weight for bias in turns for weight in (0, bias))]


def scene(places, rocks=(), health=None, blue=None, ticks=1):
    """Play from a hand-built position. Every other body waits on the bottom edge, facing off the field."""
    rules = tanks.Rules(map=0, hidden=1, ticks=ticks)
    field = match.field(rules, np.array([blue or tank()]), np.array([tank()]), match.starts(rules, 1, 0))
    bodies = field.bodies[0]
    bodies[:, :3] = [places.get(body, (-450 + 40 * body, -350, 90)) for body in range(10)]
    for body, left in (health or {}).items():
        bodies[body, k.HEALTH] = left
    games = match.finish(field._replace(rocks=np.array(rocks, float).reshape(1, -1, 4)))
    return games, field.movement.values[:17, 0]


def health_after(*arguments, **options):
    return scene(*arguments, **options)[0].bodies[0, :, k.HEALTH].tolist()


@pytest.fixture(scope="module")
def trained():
    return evolve(tanks.toolbox(), seed=1, generations=15, measure_every=100)


def test_the_eight_rays_measure_to_mountains_and_edges_and_turn_with_the_turret():
    rocks, root = [(200, 0, 260, 100), (-60, 180, 20, 240)], math.sqrt(2)
    # East meets the first mountain and north-west the second. The others reach an edge.
    distances = [100, 310 * root, 310, 130 * root, 580, 410 * root, 410, 380 * root]
    for eighth in range(8):
        inputs = scene({0: (100, 50, 15 * eighth)}, rocks)[1]
        assert 500 * inputs[:8] == pytest.approx(np.roll(distances, -eighth), rel=1e-5)


@pytest.mark.parametrize("body", range(1, 10))
def test_each_body_has_an_input_of_its_own(body):
    def seen(place, **options):
        return np.flatnonzero(scene({0: (-400, 0, EAST), body: (*place, NORTH)}, **options)[1][8:]).tolist()

    # The cone reaches 18° to each side, which is 260 px at a distance of 800.
    assert seen((400, 255)) == seen((400, -255)) == [body - 1]
    assert seen((400, 265)) == seen((-460, 0)) == []
    assert seen((400, 0), rocks=[(0, -30, 50, 30)]) == seen((400, 0), health={body: 0}) == []
    assert seen((400, 0), rocks=[(0, 5, 50, 60), (430, -30, 470, 30)]) == [body - 1]


def test_the_cones_very_edge_is_out_of_sight_whichever_way_it_points():
    for quarter, (x, y) in enumerate([(100, 0), (0, 100), (-100, 0), (0, -100)]):
        for degrees, seen in ((-18, 0), (-15, 1), (15, 1), (18, 0)):
            assert scene({0: (0, 0, (30 * quarter + degrees // 3) % 120), 1: (x, y, NORTH)})[1][8] == seen


@pytest.mark.parametrize(
    ("gap", "to_tank", "to_base"),
    [(20, 25, 5), (87, 25, 5), (88, 20, 4), (176, 15, 3), (263, 10, 2), (349, 10, 2), (351, 0, 0)],
)
def test_damage_falls_by_quarter_of_the_range(gap, to_tank, to_base):
    assert health_after({0: (0, 0, EAST), RED: (gap + 10, 0, NORTH)})[RED] == 100 - to_tank
    assert health_after({0: (0, 0, EAST), RED_BASE: (gap + 25, 0, 0)})[RED_BASE] == 100 - to_base


def test_a_shell_needs_a_clear_line_and_a_loaded_gun():
    duel = {0: (0, 0, EAST), RED: (300, 9, NORTH)}
    assert [health_after(duel, ticks=ticks)[RED] for ticks in (1, 10, 11, 21)] == [90, 90, 80, 70]
    assert health_after(duel, [(100, -30, 150, 30)]) == health_after(duel | {RED: (300, 11, NORTH)}) == [100] * 10
    crowded = health_after(duel | {1: (50, 0, NORTH), RED + 1: (200, 0, NORTH)})
    assert (crowded[1], crowded[RED + 1], crowded[RED]) == (100, 85, 100)


@pytest.mark.parametrize(("turns", "heading"), [((1, 0.9, 0), 110), ((0, 1, 0), 0), ((0, 0.9, 1), 10), ((2, 3, 4), 10)])
def test_the_largest_turret_output_wins(turns, heading):
    games = scene({0: (0, 0, EAST)}, blue=tank(turns=turns), ticks=10)[0]
    assert games.bodies[0, 0, :3].tolist() == [0, 0, heading]


def test_what_stops_a_tank_and_what_it_costs():
    def end(places, rocks=()):
        games = scene({0: (0, 0, EAST)} | places, rocks, blue=tank(drive=0.01), ticks=180)[0]
        return games.bodies[0, 0, [k.X, k.BUMPED]].tolist()

    assert (end({}), end({}, [(100, -30, 150, 30)]), end({BLUE_BASE: (100, 0, 0)})) == ([468, 0], [90, 1], [63, 0])


def test_fitness_is_the_share_of_the_way_less_the_penalty():
    games = scene({})[0]
    games.bodies[0, :4, k.CLOSEST], games.bodies[0, :4, k.GAP] = match.START_GAP * [
        [0, 0.25, 0.25, 1],
        [0.5, 0.25, 2, 1],
    ]
    games.bodies[0, 1, k.BUMPED], games.bodies[0, 3, k.SHELLED] = 1, 40
    assert training.fitness(games, "closest", 0.9, 0)[0, 0] == pytest.approx([100, 7.5, 75, 0])
    assert training.fitness(games, "final", 0, 50)[0, 0] == pytest.approx([50, 75, 0, 20])


SIEGES = {0: (300, 0, EAST), RED_BASE: (400, 0, 0), RED: (-300, 0, WEST), BLUE_BASE: (-400, 0, 0)}
DUEL, LAST_TANKS = {0: (0, 0, EAST), RED: (50, 0, WEST)}, dict.fromkeys([1, 2, 3, 6, 7, 8], 0)


@pytest.mark.parametrize(
    ("places", "health", "ending", "winner", "ticks"),
    [
        (SIEGES, {BLUE_BASE: 5, RED_BASE: 3}, "both_bases", 0, 1),
        (SIEGES, {RED_BASE: 10}, "one_base", 1, 11),
        (SIEGES, {BLUE_BASE: 5}, "one_base", -1, 1),
        (SIEGES | {RED: (250, 0, EAST)}, LAST_TANKS | {0: 25, RED_BASE: 5}, "one_base", 1, 1),
        (DUEL, LAST_TANKS, "both_teams", 0, 31),
        (DUEL, LAST_TANKS | {BLUE_BASE: 99}, "both_teams", -1, 31),
        (DUEL, LAST_TANKS | {RED_BASE: 99}, "both_teams", 1, 31),
        (DUEL, LAST_TANKS | {RED: 50, BLUE_BASE: 1}, "one_team", 1, 11),
        (DUEL, LAST_TANKS | {0: 50, RED_BASE: 1}, "one_team", -1, 11),
        ({}, {}, "time", 0, 40),
        ({}, {RED_BASE: 99, 0: 0}, "time", 1, 40),
        ({}, {BLUE_BASE: 99}, "time", -1, 40),
    ],
)
def test_every_ending(places, health, ending, winner, ticks):
    assert scene(places, health=health, ticks=40)[0].outcomes.tolist() == [[k.ENDINGS.index(ending), winner, ticks]]


def test_the_tallies_of_a_known_game():
    games = scene(DUEL | {1: (0, 200, EAST), RED + 1: (300, 250, NORTH)}, health={RED: 50}, ticks=40)[0]
    blue, red = (dict(zip(training.COLUMNS, training.tally(games, side))) for side in (0, 1))
    assert [(row["met"], row["kills"], row["wins"], row["ended_time"]) for row in (blue, red)] == [
        (2, 1, 0, 1),
        (1, 0, 0, 1),
    ]


def test_the_kernel_agrees_with_the_oracle(trained):
    blue, red = (np.array(population[:40]).reshape(10, -1) for population in trained.populations)
    rules = tanks.Rules(map="new", ticks=450)
    start, agreed = match.starts(rules, 10, 0), 0
    games = match.play(rules, blue, red, start)
    for n, (ending, *outcome) in enumerate(games.outcomes.tolist()):
        rocks, degrees = terrain.mountains(int(start.maps[n]), 6).tolist(), (3 * start.headings[n]).tolist()
        *end, bodies = tanks_oracle.game(rocks, blue[n].tolist(), red[n].tolist(), degrees, 450, 3, rules.hidden)
        plain = [(body.x, body.y, body.health, body.bumped, body.closest if body.nets else 0) for body in bodies]
        ours = games.bodies[n][:, [k.X, k.Y, k.HEALTH, k.BUMPED, k.CLOSEST]]
        agreed += end == [k.ENDINGS[ending], *outcome] and np.allclose(plain, ours)
    # The kernel's networks are single precision, so now and then a close decision goes the other way.
    assert agreed >= 9
    assert games.tanks(k.SHELLED).any()
    assert games.tanks(k.BUMPED).any()


def test_neither_colour_is_favoured(trained):
    first, second = (np.array(population).reshape(25, -1) for population in trained.populations)
    start = match.starts(RULES, 25, 0)
    for rival in (second, np.array([k.SCRIPTED]), np.array([k.IDLE])):
        games, swapped = match.play(RULES, first, rival, start), match.play(RULES, rival, first, start)
        assert games.winners.any()
        assert np.array_equal(games.outcomes, swapped.outcomes * [1, -1, 1])
        assert np.array_equal(games.bodies[:, :, :2], -np.roll(swapped.bodies, 5, axis=1)[:, :, :2])


def test_a_game_is_the_same_alone_in_a_batch_on_film_and_widened(trained):
    blue, red = (np.array(population[:44]).reshape(11, -1) for population in trained.populations)
    start, wide = match.starts(RULES, 11, 5), tanks.Rules(hidden=16)
    games = match.play(RULES, blue, red, start)
    for n in (0, 7, 10):
        assert np.array_equal(match.play(RULES, blue[n], red[n], start.of([n])).bodies[0], games.bodies[n])
    assert np.array_equal(record_game(RULES, blue[0], red[0], 5).frames[-1], games.bodies[0].astype(np.float32))
    for wanted in (wide, replace(wide, bearings=True)):
        teams = [widened(team, tanks.Rules(), wanted) for team in (blue, red)]
        assert np.array_equal(match.play(wanted, *teams, start).bodies, games.bodies)


@pytest.mark.parametrize("count", [0, 6, 10])
def test_maps_are_symmetric_and_the_scripted_team_finds_its_way(count):
    rules = tanks.Rules(map="new", mountains=count)
    start = match.starts(rules, 60, 0)
    x, y = np.ogrid[-470:471:5, -350:351:5]
    for seed in start.maps[:10].tolist():
        rocks, blocked = terrain.mountains(seed, count), np.zeros((x.size, y.size), bool)
        assert sorted(rocks.tolist()) == sorted((-rocks[:, [2, 3, 0, 1]]).tolist())
        assert (abs(rocks[:, 2:] - rocks[:, :2] - 75) <= 25).sum() == 2 * count
        for left, bottom, right, top in rocks:
            blocked |= (left - 10 < x) & (x < right + 10) & (bottom - 10 < y) & (y < top + 10)
        assert ndimage.label(~blocked)[1] == 1
    games = match.play(rules, np.array([k.SCRIPTED]), np.array([k.IDLE]), start)
    assert (games.winners == 1).all()
    assert not games.tanks(k.BUMPED).any()
    assert not games.progress()[:, 1].any()


def test_training_never_draws_a_map_that_is_tested_on():
    def noting(function, tasks):
        deals.append({int(map) for *_, start in tasks for map in start.maps})
        return map(function, tasks)

    deals, toolbox = [], tanks.toolbox(tanks.Rules(ticks=1), algorithm="roaming")
    toolbox.register("map", noting)
    evolve(toolbox, 12, 4, 1)
    test_maps = match.starts(toolbox.game.rules, 1000, 0).maps
    assert [len(maps) for maps in deals] == [1] * 10
    assert len(trained := set().union(*deals)) == 10
    assert min(trained) > test_maps.max() > test_maps.min() > 10**9


def test_a_child_has_half_of_each_parent_and_small_nudges():
    for _ in range(30):
        first, second = swap_half(Individual(range(1, 101)), Individual(range(-1, -101, -1)))
        assert (np.sum(np.array(first) > 0), np.abs(first).tolist()) == (50, list(range(1, 101)))
        assert not np.add(first, second).any()
    steps, counts = np.unique(nudge_weights(Individual([0.0] * 20_000))[0], return_counts=True)
    assert (steps.tolist(), counts / 20_000) == ([-0.02, 0, 0.02], pytest.approx([0.05, 0.9, 0.05], abs=0.01))


def test_the_default_method_learns_and_keeps_its_books(trained):
    for side, population in enumerate(trained.populations):
        first, last, other = trained.row(side), trained.row(side - 2), trained.row(-1 - side)
        assert last["mean"] > max(30, 2 * first["mean"])
        assert sum(last[f"ended_{way}"] for way in k.ENDINGS) == 25
        assert (
            last["bases_destroyed"] + other["bases_destroyed"] == last["ended_one_base"] + 2 * last["ended_both_bases"]
        )
        assert all(len(each.parents) == 2 and not each.age for each in population)
        best = sorted(population, key=lambda each: -each.fitness.values[0])[:4]
        assert trained.champions[side - 2].strategy == np.ravel(best).tolist()
    assert last["ended_one_base"] > 5
    assert {name for name in trained.last.memory if "paths" in name} == {"paths0", "paths1", "paths5", "paths15"}
