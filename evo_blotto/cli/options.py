"""Options made from settings, commands made for each game, and errors made into exit codes."""

import io
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol

import click

from evo_blotto.cli.terminal import printable
from evo_blotto.games import GAMES
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.settings import FLAG, InputError, Setting, checked, choice

RUNS = Path("output/runs")
PATH = click.Path(path_type=Path)
Decorator = Callable[[Any], Any]
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Start anew in place of a saved run."
)


class Declaring(Protocol):
    """A class of settings, or anything else that lists some."""

    def declared(self) -> Iterable[Setting]: ...


def options(settings: Declaring, *only: str, shown: dict[str, Any] | None = None) -> Decorator:
    """An option for each setting. Values stay text and None means not given: the settings do the checking."""

    def decorate(command: Any) -> Any:
        for name, default, help, kind in reversed(list(settings.declared())):
            if only and name not in only:
                continue
            flag = "--" + name.replace("_", "-")
            default = (shown or {}).get(name, default)
            note = "" if default is None else f" [default: {default}]"
            if kind is FLAG:
                command = click.option(f"{flag}/--no-{flag[2:]}", default=None, help=help + note)(
                    command
                )
            else:
                metavar = "N" if kind.range.startswith(("a whole number", "a number")) else "TEXT"
                text = f"{help} {kind.range[0].upper()}{kind.range[1:]}.{note}"
                command = click.option(flag, metavar=metavar, help=text)(command)
        return command

    return decorate


def given(settings: Declaring, values: dict[str, Any]) -> dict[str, Any]:
    """Those of the values that belong to these settings and were given."""
    return {name: values[name] for name, *_ in settings.declared() if values.get(name) is not None}


class PerGame(click.Group):
    """A command whose first argument is a game, since each game has options of its own."""

    def __init__(
        self, name: str, make: Callable[[str], click.Command], default: str | None = None
    ) -> None:
        super().__init__(
            name,
            help=make.__doc__,
            subcommand_metavar="[GAME] [OPTIONS]" if default else "GAME ...",
        )
        self.make = make
        self.default = default
        self.options_metavar = None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(GAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return self.make(checked("game", cmd_name, choice(GAMES)))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The game may follow options, as long as it isn't one's value.
        for i, word in enumerate(args):
            if word in GAMES and (
                not i or not args[i - 1].startswith("--") or args[i - 1] == "--json"
            ):
                return super().parse_args(ctx, [word, *args[:i], *args[i + 1 :]])
        if self.default and (not args or args[0].startswith("-")):
            args = [self.default, *args]
        return super().parse_args(ctx, args)


def run_command(command: click.Command, name: str | None = None) -> None:
    """Run a command. It returns on success, since SCOOP takes even sys.exit(0) for a failure."""
    if isinstance(
        sys.stdout, io.TextIOWrapper
    ):  # A sign that the terminal can't show is no reason to fail.
        sys.stdout.reconfigure(errors="replace")
    try:
        with interruptible():
            command.main(prog_name=name, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (InputError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(130)
