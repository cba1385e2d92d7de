"""This module makes options of settings, a command for each game, and exit codes of errors."""

import io
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import click

from evo_blotto.cli.terminal import printable
from evo_blotto.games import GAMES
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.settings import FLAG, InputError, Kind, Setting, checked, choice

RUNS = Path("output/runs")
PATH = click.Path(path_type=Path)
Decorator = Callable[[Any], Any]
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Start anew in place of a saved run."
)


class Declaring(Protocol):
    """It is a class of settings, or anything else that lists some."""

    def declared(self) -> Iterable[Setting]: ...


def options(settings: Declaring, *only: str, shown: dict[str, Any] | None = None) -> Decorator:
    """Add an option for each setting, or those in `only`. `shown` has defaults for the help.

    Values stay text, and None means not given: the settings do the checking.
    """
    defaults = shown or {}

    def decorate(command: Any) -> Any:
        # The help lists the option that was added last first.
        for setting in reversed(list(settings.declared())):
            if only and setting.name not in only:
                continue
            add_option = _option(setting, defaults.get(setting.name, setting.default))
            command = add_option(command)
        return command

    return decorate


def option(name: str, help: str, kind: Kind) -> Decorator:
    """Return an option that belongs to no settings. The command gets its checked value, or None."""
    checking = kind._replace(as_typed=partial(checked, name, kind=kind))
    return _option(Setting(name, None, help, checking), None)


def _option(setting: Setting, default: Any) -> Decorator:
    word = setting.name.replace("_", "-")
    note = "" if default is None else f" [default: {default}]"
    if setting.kind is FLAG:
        return click.option(f"--{word}/--no-{word}", default=None, help=setting.help + note)

    def as_typed(context: click.Context, option: click.Parameter, value: str | None) -> Any:
        return None if value is None else setting.kind.as_typed(value)

    legal = setting.kind.range
    metavar = "N" if legal.startswith(("a whole number", "a number")) else "TEXT"
    text = f"{setting.help} {legal[0].upper()}{legal[1:]}.{note}"
    return click.option(f"--{word}", metavar=metavar, help=text, callback=as_typed)


def given(settings: Declaring, values: dict[str, Any]) -> dict[str, Any]:
    """Return those of the values that belong to these settings and were given."""
    names = [setting.name for setting in settings.declared()]
    return {name: values[name] for name in names if values.get(name) is not None}


class PerGame(click.Group):
    """This command's first argument is a game, since each game has options of its own."""

    def __init__(
        self,
        name: str,
        make: Callable[[str], click.Command],
        default: str = "",
        listed: Iterable[str] = (),
    ) -> None:
        super().__init__(
            name,
            help=make.__doc__,
            subcommand_metavar="[GAME] [OPTIONS]" if default else "GAME ...",
        )
        self.make = make
        self.default = default
        self.listed = listed
        self.options_metavar = None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.listed or GAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return self.make(checked("game", cmd_name, choice(GAMES)))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The game may follow options, as long as it isn't one's value.
        for i, word in enumerate(args):
            before = args[i - 1] if i > 0 else ""
            is_a_value = before.startswith("--") and before != "--json"
            if word in GAMES and not is_a_value:
                others = args[:i] + args[i + 1 :]
                return super().parse_args(ctx, [word, *others])
        if self.default and (not args or args[0].startswith("-")):
            args = [self.default, *args]
        return super().parse_args(ctx, args)


def run_command(command: click.Command, name: str | None = None) -> None:
    """Run a command. It returns on success, since SCOOP takes even sys.exit(0) for a failure."""
    # A sign that the terminal can't show is no reason to fail.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with interruptible():
            command.main(prog_name=name, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (InputError, OSError) as error:
        lines = f"Error: {error}".split("\n")
        print(*map(printable, lines), sep="\n", file=sys.stderr)
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(130)
