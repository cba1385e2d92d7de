"""The one figure by which several runs are judged, and the run that clearly leads in it."""

import math
from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import has_individuals
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import seeded
from evo_blotto.measures.exploitability import of_the_result
from evo_blotto.measures.opponents import result_scores
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Measurement
from evo_blotto.runs.run import RecordedRun

Runs = dict[str, RecordedRun]
#: An estimate rests on at least this many matches, in at least this many independent samples.
MATCHES = 200
SAMPLES = 20
#: Mixtures that make more lineups than this are sampled, even in a game without luck.
MOST_LINEUPS = 100_000
#: These rules of a user's game leave its payoffs as they are.
INCIDENTAL = ("name", "scale", "luck", "opponents")
NEEDS_THE_SCRIPT = "judging them takes matches, so each must be loaded with its toolbox"


class Ranking(NamedTuple):
    """It holds each run's score in one figure. Without scores, `figure` says why there is none."""

    figure: str
    scores: dict[str, Measurement]
    #: Only this run can be the best.
    leader: str = ""
    #: It is +1 where more is better, and -1 where less is.
    better: int = 1

    @property
    def best(self) -> str | None:
        return self.leader if self.scores and not self._rivals() else None

    def _rivals(self) -> list[str]:
        """Return the runs that the leader is not clearly ahead of."""
        rivals = []
        for label, score in self.scores.items():
            ahead, behind = (self.scores[self.leader], score)[:: self.better]
            if label != self.leader and not ahead.is_ahead_of(behind):
                rivals.append(label)
        return rivals

    def __str__(self) -> str:
        if not self.scores:
            return f"No run is named the best, since {self.figure}."
        others = self._rivals() or [label for label in self.scores if label != self.leader]
        closest = max(others, key=lambda label: self.better * self.scores[label].value)
        both = [f"“{each}” has {score_text(self.scores[each])}" for each in (self.leader, closest)]
        who = "No run clearly" if self.best is None else f"“{self.leader}”"
        return f"{who} did best, judged by {self.figure}: {', and '.join(both)}."


def score_text(score: Measurement) -> str:
    return format(score, "z,.6g" if score.is_exact else "")


def ranking(runs: Runs) -> Ranking:
    """Judge by what all were bred for, else by exact exploitability, and else by matches."""
    first, *others = runs.values()
    if not others:
        return Ranking("there is only one", {})
    if not _agree(runs, _rules):
        return Ranking("the runs differ in their rules", {})
    if not _agree(runs, lambda run: run.setup.get("behaviour")) and not _play_alike(runs):
        causes = "their rules differ, or only the way that they draw random individuals"
        return Ranking(f"their scripts' test matches came out differently: either {causes}", {})
    if _share_an_objective(runs):
        return _by("the script's objective", runs, _objective)
    if first.trained_on and _agree(runs, _training):
        return _by(f"the score against {first.trained_on}", runs, _against_the_field)
    if first.game.cooperative:
        return _by("the team's score", runs, _team_score, -1 if first.minimises(0) else 1)
    exploits = [of_the_result(run, side) for run in runs.values() for side in range(run.sides)]
    if all(exploit and exploit.exact for exploit in exploits):
        return _by("the result's exact exploitability", runs, _exploitability, -1)
    if not has_individuals(first.population) or first.setup["rules"].get("evaluate_alone"):
        return Ranking("they share no objective, and their results can't play each other", {})
    return _by_matches(runs) if first.game.zero_sum else _in_a_general_sum(runs)


def _by(
    figure: str, runs: Runs, score: Callable[[RecordedRun], Measurement | None], better: int = 1
) -> Ranking:
    """Score every run. `score` returns None for one that it can't measure without the script."""
    scores = {label: found for label, run in runs.items() if (found := score(run))}
    if len(scores) < len(runs):
        return Ranking(NEEDS_THE_SCRIPT, {})
    if any(run.sides > 1 and not run.game.cooperative for run in runs.values()):
        figure += ", as the mean over the sides"
    return Ranking(figure, scores, max(scores, key=lambda run: better * scores[run].value), better)


def _agree(runs: Runs, key: Callable[[RecordedRun], Any]) -> bool:
    first, *others = map(key, runs.values())
    return all(other == first for other in others)


def _rules(run: RecordedRun) -> tuple[Any, ...]:
    rules = {name: rule for name, rule in run.game.rules.asdict().items() if name not in INCIDENTAL}
    return rules, run.game.seats


def _play_alike(runs: Runs) -> bool:
    """Tell whether the games pay the same when they are all given the same random players."""
    games = [run.game for run in runs.values()]
    has_one_play = _agree(runs, lambda run: run.setup["registered"].get("play"))
    if not has_one_play or not all(game.can_play for game in games):
        return False
    lineups = np.tile(np.arange(SAMPLES), (len(games[0].seats), 1))
    for game in games:
        with seeded("compare"):
            drawn = [[game.random_genome(side) for _ in range(SAMPLES)] for side in game.seats]
        groups: list[Array] = [np.array(genomes) for genomes in drawn]
        if (game.outcomes(groups, lineups, 0) != games[0].outcomes(groups, lineups, 0)).any():
            return False
    return True


def _share_an_objective(runs: Runs) -> bool:
    """Objectives that are at hand must agree on every result, and others must have one source."""
    if not all(run.concluded("objective") for run in runs.values()):
        return False
    if not all(run.objective for run in runs.values()):
        return _agree(runs, lambda run: run.setup["objective"])

    def ratings(judge: Any) -> list[Any]:
        results = [run.presented(list(run.last_champion(0).strategy), 0) for run in runs.values()]
        with seeded("compare"):
            return np.ravel(list(map(judge.objective, results))).tolist()

    return _agree(runs, lambda run: run.objective) or _agree(runs, ratings)


def _objective(run: RecordedRun) -> Measurement:
    """Under luck one score says little, so the late champions' mean stands in for the last's."""
    found = run.concluded("objective")
    # Where a folder doesn't give the margin of error, the spread of random individuals stands in.
    margin = fmean(each["luck" if "luck" in each else "spread"] for each in found)
    score = fmean(each["end" if margin else "last"] for each in found)
    return Measurement(score, margin / Measurement(0, 1).margin_of_error())


def _training(run: RecordedRun) -> tuple[Any, ...]:
    """Return what tells one field or fixed opponent from another, and how it is scored."""
    given = run.setup["registered"].get("evaluate", {}).get("keywords", {})
    field = sorted(given.get("entries", [])), _machines(run), run.setup["rules"].get("opponents")
    return run.trained_on, field, given.get("rank_by", "points"), given.get("points")


def _machines(run: RecordedRun) -> list[Any]:
    """Return the strategies of the dilemma's field. Other games have none."""
    field = getattr(run.game, "field", None)
    return field.everyone if field else []


def _against_the_field(run: RecordedRun) -> Measurement | None:
    """Measure the result against its field or fixed opponent. Under luck, fitness flatters it."""
    game = run.game
    if _machines(run):
        opponents = [Mixture.of([machine]) for machine in _machines(run)]
        matches = MATCHES // len(opponents)
        samples = [_payoffs(game, [_result(run, 0), each], 0, matches) for each in opponents]
        return _estimate(np.mean(samples, axis=0))
    if run.trained_on not in result_scores(run, 0):  # This is Blotto's field, without luck.
        return Measurement(float(run.last_champion(0).fitness))
    if not game.has_luck:
        return Measurement(fmean(result_scores(run, s)[run.trained_on] for s in range(run.sides)))
    if not game.replies or not run.can_play:
        return None
    samples = []
    for side in range(run.sides):
        seated = [game.replies.fixed_opponents(game.rival(side))[run.trained_on]] * len(game.seats)
        seated[side] = _result(run, side)
        samples.append(_payoffs(game, seated, side))
    return _estimate(np.mean(samples, axis=0))


def _team_score(run: RecordedRun) -> Measurement | None:
    found = run.concluded("team")
    if found and ("standard_error" in found[0] or not run.game.has_luck):
        return Measurement(found[0]["end"], found[0].get("standard_error", 0.0))
    score = _self_play(run)
    return score._replace(value=-score.value) if score and run.minimises(0) else score


def _exploitability(run: RecordedRun) -> Measurement:
    exploits = [of_the_result(run, side) for side in range(run.sides)]
    return Measurement(fmean(0 if each.is_optimal else each.amount for each in exploits if each))


def _in_a_general_sum(runs: Runs) -> Ranking:
    """A result can win its matches and yet earn less among its own kind, and then none is best."""
    self_play = _by("the earnings in self-play", runs, _self_play)
    matches = _by_matches(runs)
    if self_play.best is None:
        return matches if matches.scores else self_play
    if matches.best not in (None, self_play.best):
        conflict = (
            f"“{self_play.best}” earns the most in self-play, but “{matches.best}” earns more"
        )
        return Ranking(f"{conflict} than each other result when the two meet", {})
    return self_play


def _self_play(run: RecordedRun) -> Measurement | None:
    if run.can_play:
        seated = [_result(run, side) for side in run.game.seats]
        samples = [_payoffs(run.game, seated, run.game.seats.index(s)) for s in range(run.sides)]
        return _estimate(np.mean(samples, axis=0))
    earned = [each["earns"] for each in run.concluded("deviation")]
    return Measurement(fmean(earned)) if earned and not run.game.has_luck else None


def _by_matches(runs: Runs) -> Ranking:
    """A result that beats all others survives a knockout, so only the survivor meets them all."""
    if not all(run.can_play for run in runs.values()):
        return Ranking(NEEDS_THE_SCRIPT, {})
    leader, *challengers = runs
    for challenger in challengers:
        if _lead(runs[challenger], runs[leader]).value > 0:
            leader = challenger
    scores = {leader: Measurement(0.0)}
    scores |= {label: _lead(run, runs[leader]) for label, run in runs.items() if label != leader}
    what = "payoff" if runs[leader].game.zero_sum else "lead in earnings"
    return Ranking(f"the mean {what} in matches against the result of “{leader}”", scores, leader)


def _lead(ours: RecordedRun, theirs: RecordedRun) -> Measurement:
    """Play both ways round under the same luck, so that equal results tie exactly."""
    game = ours.game
    if game.symmetry:
        results = [run.found(0) for run in (ours, theirs)]
        forms = [game.symmetry.canonical(result.mixture.genomes) for result in results]
        # One strategy in two orders wins or loses only by the accident of those orders.
        if np.array_equal(forms[0], forms[1]) or any(result.game.shuffled for result in results):
            game = game.symmetry.reduced

    def visiting(guest: RecordedRun, host: RecordedRun, seat: int) -> Array:
        seated = [_result(host, side) for side in game.seats]
        seated[seat] = _result(guest, game.seats[seat])
        return _payoffs(game, seated, seat)

    seats = [0] if game.zero_sum else range(len(game.seats))
    leads = np.mean([visiting(ours, theirs, s) - visiting(theirs, ours, s) for s in seats], axis=0)
    lead = _estimate(leads / 2 if game.zero_sum else leads)
    return lead._replace(value=game.payoffs.rounded(lead.value, 9))


def _result(run: RecordedRun, side: int) -> Mixture:
    return run.found(side).mixture.support()


def _payoffs(game: Game, seated: list[Mixture], seat: int, matches: int = MATCHES) -> Array:
    """Return independent samples of that seat's payoff, or just the one value where it is exact."""
    groups = [mixture.genomes for mixture in seated]
    if not game.has_luck and math.prod(map(len, groups)) <= MOST_LINEUPS:
        lineups = np.indices(list(map(len, groups))).reshape(len(groups), -1)
        chances = np.prod([each.probabilities[rows] for each, rows in zip(seated, lineups)], axis=0)
        return np.array([chances @ game.payoffs.paired(groups, lineups, 0)[:, seat]])
    generator = np.random.default_rng(0)
    samples = []
    for seed in range(max(SAMPLES, matches // game.payoffs.matches_per_payoff)):
        drawn = [generator.choice(each.genomes, 1, p=each.probabilities) for each in seated]
        samples.append(game.payoffs.paired(drawn, np.zeros((len(drawn), 1), int), seed)[0, seat])
    return np.array(samples)


def _estimate(samples: Array) -> Measurement:
    return Measurement.mean_of(samples) if np.ptp(samples) else Measurement(float(samples[0]))
