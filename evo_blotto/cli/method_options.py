"""A game's menu becomes options, with help that gives each algorithm's defaults."""

from collections.abc import Iterator
from typing import Any

from evo_blotto.engine.assembly import choose
from evo_blotto.engine.menu import PARTS, Menu
from evo_blotto.settings import Setting
from evo_blotto.wording import listing

#: These need a function beside them, which only a script can register.
ONLY_IN_SCRIPTS = {"cells"}


class MethodOptions:
    def __init__(self, menu: Menu) -> None:
        self.menu = menu
        usual = choose(menu, {})
        others = [name for name in menu.algorithms() if name != usual.algorithm]
        #: Each algorithm's method where nothing else is given. The usual one comes first.
        self.methods = [usual] + [choose(menu, {"algorithm": name}) for name in others]

    def declared(self) -> Iterator[Setting]:
        """Yield one setting for each name. Its default is text for people."""
        by_name: dict[str, list[Setting]] = {}
        for setting in self.menu.all_settings():
            if setting.name not in ONLY_IN_SCRIPTS:
                by_name.setdefault(setting.name, []).append(setting)
        for name, settings in by_name.items():
            help = " ".join(dict.fromkeys(setting.help for setting in settings))
            yield Setting(name, self._default(settings[0]), help, settings[0].kind)

    def plan_defaults(self) -> dict[str, str | None]:
        defaults = {}
        for name in ("size", "generations", "effort"):
            by_algorithm = {each.algorithm: each.defaults[name] for each in self.methods}
            defaults[name] = _in_words(by_algorithm)
        return defaults

    def _default(self, setting: Setting) -> str | None:
        name = setting.name
        if name == "algorithm":
            return self.methods[0].algorithm
        if name in PARTS:
            return f"the algorithm's, or {self.methods[0].values[name]}"
        values = {each.algorithm: each.values[name] for each in self.methods if name in each.values}
        # The game reads it, or a choice that no algorithm makes does.
        if setting in self.menu.settings or not values:
            values = {
                each.algorithm: each.defaults.get(name, setting.default) for each in self.methods
            }
        return _in_words(values)


def _in_words(by_algorithm: dict[str, Any]) -> str | None:
    """Return the defaults as in "0.3; 1 for nash-memory"."""
    groups: dict[str, list[str]] = {}
    for algorithm, value in by_algorithm.items():
        text = "set by the rules" if value is None else str(value).removesuffix(".0")
        groups.setdefault(text, []).append(algorithm)
    usual, *others = groups
    exceptions = [f"{value} for {listing(groups[value])}" for value in others]
    return "; ".join([usual, *exceptions])
