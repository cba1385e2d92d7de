"""A run can start from given genomes, or from another run's last population.

The genomes are made legal once and kept in setup.json, so the run never needs their source again.
"""

import hashlib
import json
import reprlib
import sys
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.game import Game, from_stored
from evo_blotto.core.individual import Genome, encoding_of, fittest, has_individuals
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.core.view import View
from evo_blotto.engine.populations import adopt
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

KEYWORDS = ("start_from", "enemy_start_from")
#: Past this, setup.json would take seconds to read.
MOST_STARTING_GENES = 5_000_000
#: Repair may round a given gene by this much. A network's weights keep 4 decimals.
ROUNDING = 1e-4


class Start(NamedTuple):
    """These are one side's starting genomes, as setup.json holds them."""

    #: The run that they come from, in words, or "" if they were given one by one.
    origin: str
    #: Each as JSON text, which takes one line of the file.
    genomes: list[str]


def starts_in(setup: dict[str, Any]) -> list[Start]:
    return [Start(**side) for side in setup.get("start_from", [])]


def starting_genomes(setup: dict[str, Any], game: Game) -> list[list[Genome]]:
    """Return for each side the genomes that take the first places of generation 0."""
    return [[_read(game, text) for text in start.genomes] for start in starts_in(setup)]


def _written(game: Game, genome: Genome) -> str:
    return json.dumps(genome if game.is_flat else [str(genome[0])])


def _read(game: Game, text: str) -> Genome:
    genome = json.loads(text)
    return genome if game.is_flat else from_stored(game, json.loads(genome[0]))


def fingerprint(setup: dict[str, Any]) -> str:
    """Return a text that tells this starting population from any other."""
    genomes = [start.genomes for start in starts_in(setup)]
    digest = hashlib.sha256(json.dumps(genomes).encode()).hexdigest()[:12]
    return f"{counted(sum(map(len, genomes)), 'genome')} (hash {digest})"


def start_in_words(setup: dict[str, Any], view: View) -> str:
    starts = starts_in(setup)
    sentences = []
    for side, start in enumerate(starts):
        if not start.genomes:
            continue
        who = f"The {view.side_name(side)}" if len(starts) > 1 else "It"
        if start.origin:
            what = f"{counted(len(start.genomes), 'member')} of {start.origin}"
        else:
            what = counted(len(start.genomes), "given genome")
        missing = setup["size"] - len(start.genomes)
        if missing:
            what += f", and {missing:,} drawn at random"
        sentences.append(f"{who} started from {what}.")
    return " ".join(sentences)


def usual_size(sources: list[Any], usual: int | None) -> int | None:
    """Return the default size: that of the run that it starts from, or enough for the genomes."""
    sizes = [source.setup["size"] for source in sources if isinstance(source, RunLog)]
    counts = [len(source) for source in sources if isinstance(source, list)]
    if not sizes and not counts:
        return usual
    return max([*(sizes or [usual or 0]), *counts])


def per_side(toolbox: Toolbox, first: Any, second: Any) -> list[Any]:
    """Return each side's run, genomes, `Start` or None, or an empty list if nothing is given."""
    if first is None and second is None:
        return []
    if toolbox.method.breeding.population:
        raise InputError(
            "start_from needs individuals, and this run has a grid, which starts as its rules say"
        )
    if second is not None and toolbox.game.sides == 1:
        raise InputError("enemy_start_from would have no effect, since there is one population")
    if isinstance(first, list) and first and isinstance(first[0], Start):  # It is being resumed.
        return first
    of_the_rest = first if isinstance(first, RunLog) else None
    sources = [of_the_rest] * toolbox.game.sides
    sources[0] = _as_source(first, KEYWORDS[0])
    if second is not None:
        sources[1] = _as_source(second, KEYWORDS[1])
    return sources


def _as_source(source: Any, keyword: str) -> Any:
    if source is None or isinstance(source, RunLog):
        return source
    is_list = isinstance(source, list | tuple) or np.ndim(source) > 0
    if not is_list or not len(source) or isinstance(source[0], int | float | np.number):
        raise InputError(
            f"{keyword} must be a run, a run folder or a list of genomes, as in [[5, 5, 5, 5]], "
            f"not {reprlib.repr(source)}"
        )
    return list(source)


def prepared(toolbox: Toolbox, sources: list[Any], size: int) -> list[dict[str, Any]]:
    """Return the entry `start_from` of setup.json."""
    starts = []
    for side, source in enumerate(sources):
        with seeded("start", side):  # Repair may draw.
            if source is None:
                starts.append(Start("", []))
            elif isinstance(source, Start):
                starts.append(source)
            elif isinstance(source, RunLog):
                starts.append(_from_a_run(toolbox, source, side, size))
            else:
                starts.append(_from_genomes(toolbox, source, side, size))
    return [start._asdict() for start in starts]


def _from_genomes(toolbox: Toolbox, given: list[Any], side: int, size: int) -> Start:
    if len(given) > size:
        raise InputError(f"{KEYWORDS[side]} has {len(given):,} genomes, and size is only {size:,}")
    genomes = []
    for number, genome in enumerate(given, 1):
        which = f"genome {number:,} of {KEYWORDS[side]}"
        legal, was_mended = _adopted(toolbox, genome, side, which, len(given))
        if was_mended:
            raise InputError(
                f"{which}, {reprlib.repr(np.ravel(genome).tolist())}, breaks the rules or bounds "
                f"of this run. A legal one like it is {reprlib.repr(legal)}"
            )
        genomes.append(_written(toolbox.game, legal))
    return Start("", genomes)


def _from_a_run(toolbox: Toolbox, run: Any, side: int, size: int) -> Start:
    name = run.out.resolve().name if run.out else "another run"
    if run.game.name != toolbox.game.name:
        raise InputError(
            f"{name} is a run of {run.game.name}, so it can't start one of {toolbox.game.name}"
        )
    population = run.last.populations[min(side, run.sides - 1)]
    if not has_individuals(population):
        raise InputError(f"{name} has a grid, and no individuals to start from")
    if len(population) > size:
        population = fittest(population, size)

    genomes = []
    mended = 0
    for member in population:
        # The other run may have been opened without its script, so only its genomes count.
        genome = _presented(toolbox, encoding_of(population).genome(member), side, name)
        legal, was_mended = _adopted(toolbox, genome, side, f"a member of {name}", len(population))
        mended += was_mended
        genomes.append(_written(toolbox.game, legal))
    if mended:
        count = counted(mended, "member")
        print(f"To fit this run's rules, {count} of {name} had to be repaired.", file=sys.stderr)
    return Start(f"generation {run.last.number:,} of {name}", genomes)


def _presented(toolbox: Toolbox, genome: Genome, side: int, name: str) -> Any:
    try:
        return toolbox.game.encodings[side].presented(genome)
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(f"the individuals of {name} are of another kind: {error}") from None


def _adopted(
    toolbox: Toolbox, genome: Any, side: int, which: str, count: int
) -> tuple[Genome, bool]:
    """Return a legal genome for one of `count` given ones, and whether repair changed it."""
    try:
        legal = adopt(toolbox, genome, side)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{which} doesn't fit this run: {error}") from None
    if count * len(legal) > MOST_STARTING_GENES:
        raise InputError(f"a starting population may have at most {MOST_STARTING_GENES:,} genes")
    if not toolbox.game.is_flat:  # Only the user's own repair can judge it, and that has run.
        return legal, False
    shape = np.shape(toolbox.game.view.as_json(legal, side))
    if np.ndim(genome) > 1 and np.shape(genome) != shape:
        raise InputError(f"{which} has the shape {np.shape(genome)}, and this run needs {shape}")
    return legal, not np.allclose(np.ravel(genome), legal, rtol=0, atol=ROUNDING)
