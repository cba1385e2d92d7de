"""Every sentence of a verdict or a caption is held against its run. A sentence with no check here fails."""

import re
from functools import partial
from itertools import groupby, pairwise

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from evo_blotto import api, evolve
from evo_blotto.games import blotto, party
from evo_blotto.report.run_page import report_blocks
from evo_blotto.report.summary import circumstances, summary
from setups import SETUPS, SIZE

N = r"([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?)"
SHARE = r"(none|under 1%|over 99%|\d+%)"
EXPLOIT = rf"(at least )?{N}( \(the mean of both sides\))?"


class Facts:
    """What is so of one side of a run, worked out from its logbook and its champions."""

    def __init__(self, run, side):
        self.run, self.side, self.sides = run, side, run.game.sides
        self.rows = run.logbook[side :: self.sides]
        self.champions = [champion.strategy for champion in run.champions[side :: self.sides]]
        self.evaluation = run.setup["operators"]["evaluate"]
        self.mixture = self.evaluation in ("nash_memory", "fictitious_play")
        self.bred_on_fixed = self.evaluation in ("against_field", "against_baseline", "sparring")
        self.scripted = self.evaluation.endswith("<lambda>")

    def column(self, name):
        return [row[name] for row in self.rows if name in row]

    def late(self, name):
        return [row[name] for row in self.rows if name in row and row["generation"] >= 0.75 * self.run.last.number]

    def wins(self):
        """Whether one champion clearly beats another. Those of a second side come after the first's."""
        payoffs, noise = self.run.history.payoffs, self.run.history.noise + 1e-12
        if self.sides == 1:
            return payoffs > noise
        none = np.zeros_like(payoffs, bool)
        return np.block([[none, payoffs > noise], [-noise > payoffs.T, none]])

    def sampled(self):
        return len(self.run.history.generations) < len(self.rows)


def near(text, value):
    """Whether the number is that value, to the digits that it shows."""
    if text.endswith("%") or text == "none":
        bounds = {"none": (0, 0), "under 1%": (1e-9, 0.01), "over 99%": (0.99, 1 - 1e-9)}
        low, high = bounds.get(text) or (int(text[:-1]) / 100 - 0.00501, int(text[:-1]) / 100 + 0.00501)
        return low <= value <= high
    decimals = len(text.partition("e")[0].partition(".")[2]) - int(text.partition("e")[2] or 0)
    return abs(float(text.replace(",", "")) - value) <= 0.5001 * 10**-decimals


def trend(f, name):
    first, late = f.column(f"vs_{name}")[0], f.late(f"vs_{name}")
    late += [] if f"vs_{name}" in f.rows[-1] else [f.run.audits[f.side].scores[name]]
    change = np.mean(late) - first
    clear = abs(change) > max(0.03, 2 * np.std(late), 2 * np.sqrt(2) * f.run.luck_in_scores(f.side, name))
    return "made no clear progress" if not clear else "improved" if change > 0 else "got worse"


def has_cycle(f):
    return connected_components(f.wins(), connection="strong")[0] < len(f.wins())


def setbacks(f):
    payoffs, noise = f.run.history.payoffs, f.run.history.noise + 1e-12
    payoffs = -payoffs.T if f.side else payoffs
    return np.mean([payoffs[-1, n] < (payoffs[n, n] if f.sides == 2 else 0) - noise for n in range(len(payoffs) - 1)])


def rings(f, text):
    def place(generation, side):
        second = bool(side) and side == f.run.game.view.side_name(1)
        return f.run.history.generations.tolist().index(int(generation)) + second * len(f.run.history.generations)

    pairs = re.findall(r"(\d+)(?: \((.*?)\))? beats (\d+)(?: \((.*?)\))?", text)
    links = [(place(*pair[:2]), place(*pair[2:])) for pair in pairs]
    closed = all(winner == loser for (winner, _), (_, loser) in pairwise([*links, links[0]]))
    return closed and all(f.wins()[link] for link in links)


def mixture_earns(f, name):
    game, (genomes, probabilities) = f.run.result(f.side)
    opponent = game.measuring.fixed_opponents(game.rival(f.side))[name]
    each = [game.measuring.measured(f.side, genome, opponent, 0) for genome in genomes.tolist()]
    return np.average(each, weights=probabilities)


def targets(f, units, habit):
    weights = np.reshape(f.champions[-1], f.run.game.rules.shape(f.side))
    for unit in re.findall(r"\d+", units):
        chances = weights[int(unit) - 1] / weights[int(unit) - 1].sum()
        named = [int(enemy) - 1 for enemy in re.findall(r"enemy (\d+)", habit)]
        second, top = np.sort(chances)[-2:]
        expected = "go" if top >= 0.9 else "fa" if top >= 2 * second else "ha"
        if not habit.startswith(expected) or named != np.argsort(-chances)[: len(named)].tolist():
            return False
    return True


def grid_holds(f, shares):
    said = dict(re.findall(rf"([\w-]+) {SHARE}", shares))
    return all(near(said.get(name, "none"), f.rows[-1][name] / SIZE) for name in f.run.game.rules.names)


def cooperation(f, which, start, late):
    sampled = f.run.setup["method"]["algorithm"] != "grid"
    late_is_right = late is None or near(late, np.mean(f.late("cooperation")))
    return ("sample" in which) == sampled and near(start, f.rows[0]["cooperation"]) and late_is_right


def ancestors(f):
    return f.run.ancestry(f.run.champions[f.side - f.sides].id)[:-1]


CLAIMS = {
    r"The rings mark a cycle: (.*)": rings,
    r"The (\w+) is optimal: .*": lambda f, name: (
        f.run.audits[f.side].exploits[name][:2] == (pytest.approx(0, abs=1e-6), True)
    ),
    r"A mixture is harder to exploit .*|To evolve one: .*": lambda f: (
        not f.mixture and max(audit.exploits["champion"].amount for audit in f.run.audits) >= 0.5
    ),
    rf"Bred against .*, the best fitness went from {N} to {N}": lambda f, first, last: (
        f.bred_on_fixed and near(first, f.rows[0]["best"]) and near(last, f.rows[-1]["best"])
    ),
    r"Steady progress would be blue .*": lambda f: f.sides == 1 and not (f.mixture or f.bred_on_fixed or f.scripted),
    r"Progress of the rows' side .*": lambda f: f.sides == 2 and not (f.mixture or f.bred_on_fixed or f.scripted),
    r"Progress against them shows as a rise": lambda f: not f.mixture,
    r"In this run a champion .*|Draw one for each match": lambda f: f.mixture,
    r"Draw one .* random order|The order is random, .*": lambda f: f.run.result()[0].shuffled,
    r"(?:These champions were|This run was) bred against .*|Fitness is earned against .* alone, .*": lambda f: (
        f.bred_on_fixed
    ),
    r"Training never uses them": lambda f: f.evaluation not in ("against_baseline", "sparring") and not f.scripted,
    r"Fitness is earned against the opponents of the day, .*": lambda f: not (f.bred_on_fixed or f.scripted),
    r"Fitness is what the script's own .*": lambda f: f.scripted,
    r"Against the scripted team: .*": lambda f: f.evaluation == "sparring",
    rf"Wins against (\w+) on new maps: {SHARE}": lambda f, name, share: near(
        share, f.run.game.trial(f.champions[-1], name, count=100)[0]
    ),
    r"A tank earns 100 .*": lambda f: f.evaluation == "team_games",
    r"A machine's payout per game, .*": lambda f: f.evaluation in ("round_robin", "hall_of_fame"),
    rf"The mean is flat at {N} .*": lambda f, mean: np.allclose(f.column("mean"), int(mean)),
    rf"The two means always add up to {N}, .*": lambda f, total: np.allclose(
        np.reshape(f.run.logbook.select("mean"), (-1, 2)).sum(axis=1), int(total)
    ),
    r"Matches involve luck, .*|These are estimates, .*|A cell is the mean of .*": lambda f: f.run.history.noise > 0,
    r"The value is not known, .*": lambda f: f.run.audits[f.side].exploits["champion"].shared,
    rf"An even sample of {N} generations is shown": lambda f, count: int(count.replace(",", "")) < len(f.rows),
    r"The title changed hands (\d+) times?": lambda f, count: int(count) == len(list(groupby(f.champions))) - 1,
    r"The last champion is (.*)": lambda f, shown: shown == f.run.game.view.show(f.champions[-1], f.side),
    r"It has (\d+) ancestors?, (\d+) of them in generation 0": lambda f, count, founders: (
        (int(count), int(founders)) == (len(ancestors(f)), sum(not birth.generation for birth in ancestors(f)))
    ),
    r"It has no parents: .*": lambda f: not ancestors(f),
    r"Units? ([\d, and]+) ((?:go|favour|ha).*)": targets,
    rf"Mean fitness: {N} → {N}": lambda f, first, last: (
        near(first, f.rows[0]["mean"]) and near(last, f.rows[-1]["mean"])
    ),
    rf"Came most of the way: {SHARE}": lambda f, share: near(share, f.rows[-1]["closed"]),
    r"Bases destroyed: (\d+)": lambda f, fell: int(fell) == f.rows[-1]["bases_destroyed"],
    r"A line over a faint band .*": lambda f: len(f.rows) > 400,
    r"(?:At the start|After \d+ turns?) the 4 × 4 grid holds: (.*)": grid_holds,
    r"([\w-]+) died out in turn (\d+)": lambda f, name, turn: (
        f.column(name.lower())[int(turn) - 1] > 0 == max(f.column(name.lower())[int(turn) :])
    ),
    rf"Of (.*), {SHARE} cooperated at the start(?:, and {SHARE} over .*)?": cooperation,
    r"The share of moves that cooperate(, in a sample .*)?": lambda f, sample: (
        bool(sample) == (f.run.setup["method"]["algorithm"] != "grid")
    ),
    rf"Against the built-in strategies, .* earns {N} a game and the last {N}": lambda f, first, last: (
        near(first, f.rows[0]["vs_built_in"]) and near(last, f.rows[-1]["vs_built_in"])
    ),
    r"Under noise these are estimates, .*": lambda f: f.run.game.rules.noise > 0,
}


def headline(f, said, name, circles, ending):
    exploit = f.run.audits[f.side].of_result
    unseen = [each for each in f.run.audits[f.side].scores if each not in f.run.opponents_trained_on(f.side)]
    is_optimal = bool(exploit and exploit.exact and exploit.amount < 1e-6)
    return (
        not f.mixture
        and (said, name) in ((trend(f, unseen[0]), each) for each in (None, f"“{unseen[0]}”"))
        and bool(circles) == (has_cycle(f) and setbacks(f) >= 0.1)
        and (ending == "is optimal") == is_optimal
        and (ending in (None, "is optimal") or exploit.amount > 0)
    )


def against(f, name, start, end):
    if f.mixture:
        return end is None and near(start, mixture_earns(f, name))
    late = f.late(f"vs_{name}") + ([] if f"vs_{name}" in f.rows[-1] else [f.run.audits[f.side].scores[name]])
    return near(start, f.rows[0][f"vs_{name}"]) and (near(end, np.mean(late)) if end else len(f.rows) == 1)


def amount(f, name, bound, text):
    exploit = f.run.audits[f.side].exploits[name]
    return near(text, exploit.amount) and bool(bound) != exploit.exact


def value(f, low, high):
    bounds = np.array(f.run.game.measuring.value())
    bounds = -bounds[::-1] if f.side else bounds
    return near(low, bounds[0]) and near(high or low, bounds[1])


def curve(f, column, start, late):
    return near(start, f.rows[0][column]) and (near(late, np.mean(f.late(column))) if late else len(f.rows) == 1)


#: The verdict as the report shows it: its first line, and each row of its table as "name: value".
CLAIMS |= {
    r"The champions (improved|got worse|made no clear progress)(?: against (“.*”))?( \w+ went in circles)?(?:, and the last one (.*))?": headline,
    r"Nothing was bred, so .*": lambda f: len(f.rows) == 1,
    r"The result is a mixture of (\d+) strateg\w+, (.*)": lambda f, count, rest: (
        int(count) == len(f.run.result(f.side)[1].genomes)
        and ("nothing has looked" in rest) == (not f.run.setup["effort"])
    ),
    rf"Against (\S+): {N}(?: → {N})?": against,
    rf"Last against (\S+): {N}": lambda f, name, score: near(score, f.run.audits[f.side].scores[name]),
    r"Setbacks: (.*)": lambda f, share: near(share, setbacks(f)),
    r"Cycle: (.*)": lambda f, text: (
        set(map(int, re.findall(r"\d+", text))) == {holder.generation for holder in f.run.history.cycle()}
        and (text != "none found") == has_cycle(f)
    ),
    rf"The game's value: (?:between )?{N}(?: and {N})?": value,
    r"The game's value: not known": lambda f: f.run.game.measuring.value() == (-1, 1),
    rf"Best reply earns: {N}": lambda f, payoff: near(payoff, f.run.audits[f.side].of_result.payoff),
    rf"Exploitability: (?:(?:at least )?{N} → )?(at least )?{N}": lambda f, first, *last: (
        amount(f, "mixture" if f.mixture else "champion", *last)
        and (first is None or near(first, f.rows[0]["mixture_exploitability"]))
    ),
    rf"Of the population: (at least )?{N}": lambda f, *last: amount(f, "population", *last),
    rf"Cooperation: {N}(?: → {N})?": lambda f, *values: curve(f, "cooperation", *values),
    rf"Mean payout: {N}(?: → {N})?": lambda f, *values: curve(f, "mean", *values),
    rf"Champion against the built-in strategies: {N}(?: → {N})?": lambda f, *values: curve(f, "vs_built_in", *values),
}
#: How a picture or a table is drawn, which is so in every run that has it. Each game's own tests hold its replays.
LEGENDS = [
    *("A dark band", "A line stops", "A player's payout", "As in setup.json", "Blue is a gain", "Blue starts"),
    *("Each champion's mean", "Each column is", "Each generation's games", "Each square is", "Even two tit-for-tats"),
    *("Generation g is", "How often the mixture", "It starts in state 0", "Most of the way is", "Payouts per game"),
    *("Sight goes on", "The best of them", "The last champion's weights", "The mean distance", "The path of every"),
    *("The population is", "The smallest machine", "What a player of each", "What the best reply", "lineage.csv"),
]


def check_every_sentence(run):
    texts = []
    for side in range(run.game.sides):
        lead, findings, notes = summary(run, side)
        rows = [f"{finding.name}: {finding.value}" for finding in findings]
        texts += [(side, text) for text in [lead.removeprefix(f"The {run.game.view.side_name(side)}. "), *rows, *notes]]
    side = 0
    for block in report_blocks(run):
        if block.title == f"The {run.game.view.side_name(1)}":
            side = 1
        if hasattr(block, "caption") and not hasattr(block, "poses"):
            texts.append((side, block.caption))
    for side, text in texts:
        assert not re.search(r"(?<![\d.,])1 (?!and|is|has|goes|favours|beats|at |over |against )[a-z]+s\b", text), text
        assert not re.search(r"[-+]0(\.0+)?(?![\d.]*[1-9])(?!\d)", text), text
        for sentence in filter(None, re.split(r"\.(?: (?=[A-Zl])|$)", text)):
            matches = [(re.fullmatch(pattern, sentence), check) for pattern, check in CLAIMS.items()]
            verdicts = [check(Facts(run, side), *match.groups()) for match, check in matches if match]
            assert all(verdicts) if verdicts else sentence.startswith(tuple(LEGENDS)), sentence


def with_evaluate(evaluate, *arguments, **keywords):
    toolbox = blotto.toolbox()
    toolbox.register("evaluate", evaluate, toolbox, *arguments, **keywords)
    return toolbox


MORE = {
    "field": partial(with_evaluate, blotto.against_field, entries=["5 5 5 5", "8 1 6 5"]),
    "script": partial(with_evaluate, lambda _, group: [setattr(one.fitness, "values", (one[0],)) for one in group]),
}


@pytest.mark.parametrize("name", SETUPS | MORE)
def test_every_sentence_is_true(name, monkeypatch):
    monkeypatch.setattr("evo_blotto.runs.run.FINAL_EFFORT", 1)
    for generations, effort in ((0, 0), (1, 0), (7, 1)):
        check_every_sentence(evolve((SETUPS | MORE)[name](), SIZE, generations, 1, effort=effort))


def test_a_cycle_of_four_is_found():
    run = evolve(blotto.toolbox(blotto.Rules(victory="majority")), seed=3)
    check_every_sentence(run)
    assert len(run.history.cycle()) == 4
    assert "went in circles" in run.verdict()


def test_a_long_run_says_that_it_was_sampled():
    run = evolve(blotto.toolbox(), 8, 1001, 1, effort=0)
    check_every_sentence(run)
    assert "sample of 256" in " ".join(run.verdict().split())


def test_nearly_equal_weights_are_no_order():
    game = party.toolbox(party.Rules("1:2,1:2")).game
    assert (
        game.view.explain([51, 49, 70, 30], 0)
        == "Unit 1 has no clear favourite. Unit 2 favours enemy 1 (1:2), with a chance of 70%."
    )


def test_a_baseline_under_another_name_is_not_called_unseen():
    run = evolve(party.toolbox(evaluation="baseline", baseline="weakest"), 4, 0, 1, effort=0)
    assert run.opponents_trained_on(0) == ["weakest", "hardest-hitter", "attack-per-health"]


def test_compare_shows_both_sides_and_smooths_each_run_by_its_own_length():
    short = evolve(blotto.toolbox(blotto.Rules(8, 3, enemy_soldiers=7)), 6, 9, 1)
    both = api.compare({"short": short, "long": evolve(blotto.toolbox(), 6, 200, 1)})
    assert summary(short, 1).headline in both._repr_html_()
    lines = {line.get_label(): len(line.get_xdata()) for line in both.figure("diversity").axes[0].lines}
    assert lines == {"short, side with 8 soldiers": 10, "short, side with 7 soldiers": 10, "long": 60}


def test_a_fields_file_is_named_and_does_not_make_another_run():
    field = partial(with_evaluate, blotto.against_field, entries=["5 5 5 5"])
    old = evolve(field(), 4, 1, 1, "run", report=False)
    new = evolve(field(source="class.csv"), 4, 2, 1, "run", report=False)
    assert circumstances(old) == ["The field that it was bred against has 1 entry."]
    assert circumstances(new) == ["The field that it was bred against has 1 entry from class.csv."]


def test_late_takes_in_the_end_of_a_run_that_was_not_measured_there():
    toolbox = blotto.toolbox(blotto.Rules(100, 10))
    run, measured = evolve(toolbox, 20, 17, 1), evolve(toolbox, 20, 17, 1, measure_every=17)
    for column in ("vs_uniform", "population_exploitability"):
        assert run.late(column) == measured.logbook[-1][column]
    assert run.late("vs_uniform") != run.logbook[0]["vs_uniform"]
