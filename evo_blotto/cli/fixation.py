"""The fixation command measures how often a mutant takes over."""

from typing import Any

import click

from evo_blotto.cli.options import given, json_option, options
from evo_blotto.cli.terminal import note, print_json, print_table, say
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.menu import Invasion
from evo_blotto.games.dilemma.rules import MATCH_RULES
from evo_blotto.wording import counted


@click.command()
@click.argument("mutant")
@click.argument("resident")
@options(dilemma.Rules, *MATCH_RULES)
@options(Invasion)
@json_option
def fixation(mutant: str, resident: str, as_json: bool, **values: Any) -> None:
    """Measure how often one MUTANT takes over a population of RESIDENT, in the dilemma.

    Each is a built-in strategy or a JSON file.
    """
    rules = dilemma.Rules.of(given(dilemma.Rules, values))
    settings = given(Invasion, values)
    found = dilemma.fixation(mutant, resident, rules, **settings)
    if as_json:
        print_json(found._asdict())
    else:
        invasion = Invasion.of(settings)
        say(
            f"One {mutant} among {invasion.size:,} players, in matches of "
            f"{counted(rules.games, 'game')}, under the {invasion.learner} learner. {rules}",
            "",
        )
        rows = [
            ["measured", f"{found.measured:.4g}", f"{found.low:.4g} to {found.high:.4g}"],
            ["closed form", f"{found.exact:.4g}", ""],
            ["by drift alone", f"{found.neutral:.4g}", ""],
        ]
        print_table(["", "probability of fixation", "95% interval"], rows)
        say("", f"The mutant took over in {found.fixed:,} of {counted(found.runs, 'run')}.")
    if "seed" not in settings:
        note(f"To repeat this, add --seed {found.seed}")
