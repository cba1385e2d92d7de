"""These tell a user's own files and modules from those of Python, libraries and evo-blotto."""

import json
import site
import sys
import sysconfig
import zlib
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from types import ModuleType


@cache
def is_users_file(name: str) -> bool:
    path = Path(name).resolve()
    ours = Path(__file__).resolve().parent
    if path.is_relative_to(ours) or path.name == "evo_blotto_hook.py" or name.startswith("<frozen"):
        return False
    is_installed = any(path.is_relative_to(folder) for folder in _library_folders())
    is_installed = is_installed or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not is_installed or path in _installed_from_a_folder()


def users_modules() -> dict[str, ModuleType]:
    """Return by name the imported modules that are the user's, apart from the script itself."""
    found = {}
    for name, module in list(sys.modules.items()):
        if type(module) is not ModuleType or name == "__main__":
            continue
        names = vars(module)  # Not getattr, which makes a lazy module load.
        file = names.get("__file__")
        is_python = isinstance(file, str) and file.endswith(".py")
        if is_python and names.get("__name__") == name and is_users_file(file):
            found[name] = module
    return found


@cache
def installed_libraries() -> str:
    """Return a checksum of the names and versions of all installed packages."""
    names = {path.name for folder in _library_folders() for path in folder.glob("*.dist-info")}
    return f"{zlib.crc32(' '.join(sorted(names)).encode()):08x}"


@cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("scripts"), *site.getsitepackages()]
    return [Path(folder).resolve() for folder in folders]


@cache
def _installed_from_a_folder() -> set[Path]:
    """Return the files of packages such as a user's own game after `pip install .`."""
    files = set()
    for package in distributions():
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if "dir_info" in origin and package.name != "evo-blotto":
            files |= {Path(str(file.locate())).resolve() for file in package.files or []}
    return files
