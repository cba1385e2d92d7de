"""The commands that make and read run folders: evolve, resume and compare."""

import os
import shlex
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import evo_blotto
from evo_blotto import games
from evo_blotto.cli.fields import field_options, field_toolbox
from evo_blotto.cli.method_options import MethodOptions
from evo_blotto.cli.options import (
    PATH,
    RUNS,
    PerGame,
    given,
    json_option,
    options,
    overwrite_option,
)
from evo_blotto.cli.terminal import note, print_json, print_mixture, progress, say
from evo_blotto.core.game import Game
from evo_blotto.runs.files import unused
from evo_blotto.runs.plan import Plan
from evo_blotto.runs.seals import FIGURES, figures_beside
from evo_blotto.settings import InputError

HELP = {
    "start_from": (
        "Start from a run folder's last population, or from genomes: typed, as FOLDER@N, or in a "
        "file with one to a line. Repeat it for more genomes."
    ),
    "enemy_start_from": "The same for a second side.",
}


def start_options(command: Any) -> Any:
    for name, text in reversed(HELP.items()):
        add_option = click.option(_option(name), multiple=True, metavar="SOURCE", help=text)
        command = add_option(command)
    return command


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def starts(game: Game, values: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords for `evolve`: each a run folder, or a list of genomes."""
    keywords: dict[str, Any] = {}
    for side, name in enumerate(HELP):
        texts = values[name]
        # Unlike Path's, these tests take a typed genome that is too long for a file's name.
        if any(os.path.isdir(text) for text in texts):
            if len(texts) > 1:
                raise InputError(f"{_option(name)} takes a run folder only on its own")
            keywords[name] = Path(texts[0])
        elif texts:
            from evo_blotto.versus.sides import genomes_in

            keywords[name] = [genome for text in texts for genome in genomes_in(game, text, side)]
    return keywords


def _evolve(name: str) -> click.Command:
    """Evolve strategies for a game, and write a run folder with a report."""
    game = games.package(name)
    method_options = MethodOptions(game.MENU)

    @click.command(
        name,
        help=f"{game.__doc__} Other games: evolve GAME, with GAME one of {', '.join(games.GAMES)}.",
    )
    @options(game.Rules)
    @options(method_options)
    @options(Plan, *game.COMMANDS.plan, shown=method_options.plan_defaults())
    @start_options
    @click.option("--out", type=PATH, help=f"The run folder. [default: a new one in {RUNS}]")
    @overwrite_option
    @json_option
    def command(out: Path | None, overwrite: bool, as_json: bool, **values: Any) -> None:
        if overwrite and not out:
            raise InputError("--overwrite would have no effect without --out")
        plan = given(Plan, values)
        Plan.of(plan)  # Refuses a wrong value before a folder is made.
        toolbox = field_toolbox(values) if game.COMMANDS.field else None
        if toolbox is None:
            rules = game.Rules.of(given(game.Rules, values))
            toolbox = game.toolbox(rules, **given(method_options, values))
        plan |= starts(toolbox.game, values)
        folder = out or unused(RUNS / name)
        start = partial(evo_blotto.evolve, toolbox, out=folder, overwrite=overwrite, **plan)
        try:
            _follow(start, folder, as_json, getattr(values.get("scoring"), "path", None))
        finally:
            if not out and not any(folder.iterdir()):
                folder.rmdir()

    return field_options(command) if game.COMMANDS.field else command


evolve = PerGame("evolve", _evolve, default="blotto")


@click.command()
@click.argument("folder", type=PATH)
@options(Plan, "generations", "budget", "time_limit", "threads", "workers")
@click.option(
    "--scoring", type=PATH, metavar="FILE.py", help="The scoring file, if a Blotto run has one."
)
@json_option
def resume(folder: Path, as_json: bool, **plan: Any) -> None:
    """Finish the run in FOLDER, or extend it to more generations."""
    _follow(partial(evo_blotto.resume, folder, **plan), folder, as_json, plan["scoring"])


def _follow(
    start: Callable[..., "evo_blotto.Run"], folder: Path, as_json: bool, scoring_file: Path | None
) -> None:
    """Run with a progress bar, then print the result."""
    from evo_blotto.runs.folder import begun

    def watch(run: "evo_blotto.Run") -> None:
        show(*run.progress())

    go_on = f"To go on: evo-blotto resume {shlex.quote(str(folder))}"
    if scoring_file:
        go_on += f" --scoring {shlex.quote(str(scoring_file))}"
    try:
        with progress() as show:
            run = start(watch=watch)
    except KeyboardInterrupt:
        if (folder / "setup.json").exists():
            note(f"Stopped and saved. {go_on}")
        raise
    except OSError as error:
        if not begun(folder):
            raise
        raise OSError(f"{error}. The last checkpoint is whole. {go_on}") from None
    if run.last.number < run.setup["generations"] and run.setup["budget"]:
        unit = run.game.view.matches_word
        note(
            f"The run has ended on its budget: {unit} played have reached {run.setup['budget']:,}."
        )
    if as_json:
        print_json(_summary(run))
    else:
        _print_result(run, folder)


def _print_result(run: "evo_blotto.Run", folder: Path) -> None:
    from evo_blotto.report.run.summary import as_text, circumstances, summary

    view = run.game.view
    width = min(shutil.get_terminal_size((100, 24)).columns, 120)
    say(view.describe(), *circumstances(run))
    for side, champion in enumerate(run.last_champions):
        if run.has_mixture:
            result = run.found(side)
            print_mixture(result.game, result.mixture, side)
        else:
            whose = f" of the {view.side_name(side)}" if run.game.sides > 1 else ""
            say("", f"Champion{whose}: {view.show(champion.strategy, side)}")
            explanation = view.explain(champion.strategy, side)
            if explanation:
                say(explanation)
        say("", *as_text(summary(run, side), width))
    say("", f"Seed: {run.setup['seed']}")
    say(f"Figures: {folder / FIGURES}", f"Report: {folder / 'report.html'}")


def _summary(run: "evo_blotto.Run") -> dict[str, Any]:
    summary = {
        "out": str(run.out),
        "seed": run.setup["seed"],
        "generations": run.last.number,
        "champion": run.game.view.as_json(run.champion, 0),
    }
    if run.game.sides > 1:
        summary["enemy_champion"] = run.game.view.as_json(run.last_champion(1).strategy, 1)
    exploit = run.audits[0].of_result
    if exploit:
        summary |= {
            "exploitability": exploit.amount,
            "exact": exploit.exact,
            "beaten_by": exploit.opponent
            or run.game.view.as_json(exploit.reply, run.game.rival(0)),
        }
    summary["findings"] = run.findings()
    if run.game.sides > 1:
        summary["enemy_findings"] = run.findings(1)
    if run.has_mixture:
        summary |= run.saved()
    return summary


@click.command()
@click.argument("folders", nargs=-1, required=True, type=PATH)
@click.option(
    "--out",
    type=PATH,
    help=f"The page's folder, or its file NAME.html. [default: a new folder in {RUNS}]",
)
@json_option
def compare(folders: tuple[Path, ...], out: Path | None, as_json: bool) -> None:
    """Put the runs in FOLDERS side by side on one page, and name the best."""
    from evo_blotto.report.run.comparison import PAGE

    comparison = evo_blotto.compare(*folders)
    path = comparison.save(out or unused(RUNS / "compare"))
    figures = figures_beside(path, PAGE)
    if as_json:
        print_json({"out": str(path), "figures": str(figures), "best": comparison.best})
    else:
        say(str(comparison.ranking), f"Figures: {figures}", f"Report: {path}")
