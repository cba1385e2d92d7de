"""Every match of a user's game passes the simulator, which counts, caches and may skip it.

A run without test matches starts with a *trial*, since its toolbox depends on what `play` returns.
Generation 0 is evaluated on a toolbox that only assumes this, up to its first batch. That batch is
played and ends the trial, and its results are *prepaid* when the real toolbox asks for them again.
"""

from collections import OrderedDict
from typing import Any

import numpy as np

from evo_blotto.core import budget, progress
from evo_blotto.core.batch import Batch
from evo_blotto.core.dispatcher import Dispatcher, Playing
from evo_blotto.core.simulation import MatchFailed, Simulation, Tally, tell_of_skipping
from evo_blotto.numerics.arrays import Array

#: The cache forgets the results that were asked for longest ago. So many take about 150 MB.
MOST_CACHED = 500_000
#: Evolution's latest matches are tallied anew after so many, so that a late breakdown shows soon.
LATEST = 100


class Tried(Exception):
    """This ends a trial, and holds its batch's results."""


class Simulator:
    def __init__(self, simulation: Simulation | None = None) -> None:
        self.simulation = simulation or Simulation()
        self.dispatcher = Dispatcher(self.simulation)
        self.cache: OrderedDict[bytes, Array] = OrderedDict()
        self.is_on_trial = False
        self.prepaid: dict[bytes, list[Array]] = {}
        self.drew_luck = False
        #: Evolution's matches that have failed and that the cache has answered, since last read.
        self.failed = 0
        self.cached = 0
        #: The calls of `play` that were retries, and the measures' matches that have failed.
        self.repeats = 0
        self.failed_in_measures = 0
        self.first_error: MatchFailed | None = None
        self._latest = Tally()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"cache": OrderedDict()}

    def counts(self) -> dict[str, int]:
        """Return what the generation that has just been played adds to the run's counts."""
        counts = {"failed": self.failed} if self.simulation.skips else {}
        counts |= {"cached": self.cached} if self.simulation.cache else {}
        self.failed = self.cached = 0
        self.prepaid = {}
        return counts

    def results(self, playing: Playing, batch: Batch) -> Array:
        """Return what `play` gives for each match, or NaN for one that is skipped."""
        budget.spend(batch.size)
        if self._latest.matches >= LATEST:
            self._latest = Tally()
        tally = Tally() if budget.is_measuring() else self._latest
        if self.simulation.cache:
            return self._through_the_cache(playing, batch, tally)
        return self._unless_prepaid(playing, batch, tally)

    def _through_the_cache(self, playing: Playing, batch: Batch, tally: Tally) -> Array:
        keys = batch.keys()
        unknown = {key: place for place, key in enumerate(keys) if key not in self.cache}
        found = {key: self.cache.pop(key) for key in set(keys) - unknown.keys()}
        self._count(tally, sum(key in found for key in keys), failed=0)
        twins = [key for place, key in enumerate(keys) if unknown.get(key, place) != place]
        try:
            if unknown:
                new = batch.part(list(unknown.values()), batch.seed)
                found.update(zip(unknown, self._unless_prepaid(playing, new, tally).tolist()))
        finally:
            self._remember(found)
        self._count(tally, len(twins), sum(bool(np.isnan(found[key]).any()) for key in twins))
        if not budget.is_measuring():
            self.cached += batch.size - len(unknown)
        return np.array([found[key] for key in keys])

    def _remember(self, found: dict[bytes, Any]) -> None:
        self.cache.update((key, each) for key, each in found.items() if not np.isnan(each).any())
        while len(self.cache) > MOST_CACHED:
            self.cache.popitem(last=False)

    def _unless_prepaid(self, playing: Playing, batch: Batch, tally: Tally) -> Array:
        if not self.is_on_trial and not self.prepaid:
            return self._played(playing, batch, tally)
        keys = batch.keys()
        if self.is_on_trial:
            results = self._played(playing, batch, tally)
            for key, result in zip(keys, results):
                self.prepaid.setdefault(key, []).append(result)
            raise Tried(results)
        known = [self.prepaid[key].pop(0) if self.prepaid.get(key) else None for key in keys]
        places = [place for place, result in enumerate(known) if result is None]
        if places:
            results = self._played(playing, batch.part(places, batch.seed), tally)
            for place, result in zip(places, results):
                known[place] = result
        return np.array(known)

    def _played(self, playing: Playing, batch: Batch, tally: Tally) -> Array:
        progress.meter().expect(batch.size)
        if not self.simulation.is_by_match:
            played, drew_luck = playing.played_here(batch)
            self.drew_luck |= drew_luck
            progress.meter().done += batch.size
            return played
        results: list[Array | None] = [None] * batch.size
        with self.dispatcher.session():
            for places, outcome in self.dispatcher.outcomes(playing, batch):
                self.drew_luck |= outcome.drew_luck
                self.repeats += outcome.repeats
                for place, result in zip(places, outcome.results):
                    if isinstance(result, MatchFailed):
                        self._skip(result)
                    else:
                        results[place] = result
                self._count(tally, len(places), sum(results[place] is None for place in places))
        return playing.stacked(results)

    def _skip(self, error: MatchFailed) -> None:
        if not self.simulation.skips:
            raise error
        if self.first_error is None:
            self.first_error = error
            tell_of_skipping(error)

    def _count(self, tally: Tally, matches: int, failed: int) -> None:
        """Where most fail, a measure is left out, and evolution stops."""
        progress.meter().done += matches
        tally.add(matches, failed)
        if budget.is_measuring():
            self.failed_in_measures += failed
        else:
            self.failed += failed
        if tally.has_clearly_failed:
            raise budget.Unaffordable if budget.is_measuring() else tally.error(self.first_error)
