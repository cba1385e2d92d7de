"""This shows mkdocstrings the `#:` comments, the fields of classes, and the names that Blotto loads late."""

import inspect
from itertools import takewhile

import griffe

from evo_blotto.games import blotto
from evo_blotto.settings import Settings


class Conventions(griffe.Extension):
    def on_attribute_instance(self, *, attr, agent, **_):
        """Take the `#:` comment above an attribute as its docstring."""
        above = map(str.strip, reversed(agent.code.splitlines()[: attr.lineno - 1]))
        comment = [line.removeprefix("#: ") for line in takewhile(lambda line: line.startswith("#: "), above)]
        if comment:
            attr.docstring = griffe.Docstring(" ".join(reversed(comment)), parent=attr)

    def on_module_instance(self, *, mod, **_):
        if mod.path == blotto.__name__:
            for name, module in blotto.OF_CONTESTS.items():
                mod.set_member(name, griffe.Alias(name, f"evo_blotto.contest.{module}.{name}"))

    def on_class_members(self, *, cls, **_):
        """Give a named tuple the constructor that its docstring describes."""
        if "NamedTuple" in map(str, cls.bases):
            fields = [each for each in cls.members.values() if each.is_attribute and "property" not in each.labels]
            parameters = [
                griffe.Parameter(each.name, annotation=each.annotation, default=each.value) for each in fields
            ]
            cls.set_member("__init__", griffe.Function("__init__", parameters=griffe.Parameters(*parameters)))

    def on_class(self, *, cls, **_):
        """List a dataclass's fields as its parameters, unless its docstring does."""
        if "dataclass" not in cls.labels or (cls.docstring and "Args:" in cls.docstring.value):
            return
        rows = list(parameters_of(cls))
        if rows:
            cls.docstring = cls.docstring or griffe.Docstring("", parent=cls)
            cls.docstring.parsed.append(griffe.DocstringSectionParameters(rows))


def parameters_of(cls):
    kind = griffe.dynamic_import(cls.path)
    if issubclass(kind, Settings):
        for setting in kind.declared():
            yield griffe.DocstringParameter(setting.name, description=setting.help, value=repr(setting.default))
        return
    for name, parameter in inspect.signature(kind).parameters.items():
        declarations = [each.members[name] for each in [cls, *cls.mro()] if name in each.members]
        field = next((each for each in declarations if each.docstring), None)
        if field:
            default = None if parameter.default is parameter.empty else repr(parameter.default)
            description = field.docstring.value
            yield griffe.DocstringParameter(name, description=description, annotation=field.annotation, value=default)
