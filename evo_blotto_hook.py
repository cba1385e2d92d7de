"""The start-up hook, which hands `python -m scoop script.py` to our launcher if the script mentions evo_blotto.

SCOOP's launcher opens its ports before it runs the script, so no import of ours would come in time. setup.py copies
this source into a .pth file, which Python runs as it starts. So it stands outside the package, and uses only modules
that Python has loaded by then.
"""

import os
import sys

SWITCH = "EVO_BLOTTO_STOCK_SCOOP"
NOT_ON_WINDOWS = (
    "SCOOP's workers need Linux, macOS or WSL, and can't be started on Windows. "
    "Run the script with python alone, and it uses every core through threads"
)
#: SCOOP's options that take one value.
WITH_A_VALUE = (
    "-n -b -p --path --hostfile --nice --ssh-executable --external-hostname "
    "--python-interpreter --pythonpath --prolog --backend"
)


def switched_off() -> bool:
    return os.environ.get(SWITCH, "") not in ("", "0")


def hand_over() -> None:
    """Replace this process by `evo-blotto cluster` with the same arguments, if the command is ours to run."""
    arguments = sys.argv[1:]
    python_and_options = _before_scoop(arguments)
    if python_and_options is None or switched_off() or not _mentions_us(arguments):
        return
    if sys.platform == "win32":
        print(f"Error: {NOT_ON_WINDOWS}", file=sys.stderr, flush=True)
        os._exit(2)
    os.execv(sys.executable, [*python_and_options, "evo_blotto", "cluster", *arguments])


def find_script(arguments: list[str]) -> tuple[int, str] | None:
    """The script's place among a launcher's arguments, and its path: the first file that is no option's value."""
    folder = ""
    option = ""
    for place, word in enumerate(arguments):
        value = word
        if word.startswith("--"):
            written, _, value = word.partition("=")
            option = _option_with_a_value(written)
        elif word.startswith("-") and not option:
            option = _option_with_a_value(word[:2])
            value = word[2:]
        elif not option:
            path = os.path.join(folder, word)
            if word == "evo-blotto" or word.endswith(".py") or os.path.isfile(path):
                return place, path
        if value:
            if option in ("-p", "--path"):
                folder = value
            option = ""
    return None


def _option_with_a_value(written: str) -> str:
    """The full name of an option that may be cut short, or nothing if it doesn't take exactly one value."""
    options = [option for option in WITH_A_VALUE.split() if option.startswith(written)]
    return options[0] if len(options) == 1 and written != "--host" else ""


def _before_scoop(arguments: list[str]) -> list[str] | None:
    """The command line up to and with its -m, if the module that it runs is scoop."""
    if sys.argv[0] != "-m":
        return None
    *options, module = sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)]
    if module.startswith("-"):  # As in -mscoop.
        letters, _, module = module.partition("m")
        options.append(f"{letters}m")
    return [sys.executable, *options] if module == "scoop" else None


def _mentions_us(arguments: list[str]) -> bool:
    found = find_script(arguments)
    if found is None:
        return False
    place, path = found
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return arguments[place] == "evo-blotto"
    with open(path, "rb") as script:
        return b"evo_blotto" in script.read()
