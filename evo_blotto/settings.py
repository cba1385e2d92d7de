"""A setting is declared once. Its check, its option and its entry in setup.json follow."""

import dataclasses
import difflib
import json
import reprlib
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self


class InputError(ValueError):
    """This is a mistake in what the user gave. The command line prints it and exits 2."""


class Kind(NamedTuple):
    """A kind gives a setting's legal values in words, and reads them or raises ValueError."""

    range: str
    read: Callable[[Any], Any]
    #: It is applied first to what was typed on the command line, and never to what a file holds.
    as_typed: Callable[[str], Any] = str


def exactly(value: object) -> Fraction:
    """Return the number as it was typed, so that 0.1 is one tenth."""
    text = str(value)
    # Fraction would spend hours on 1e999999999.
    if len(text) > 60 or ("/" not in text and abs(Decimal(text).adjusted()) > 60):
        raise ValueError(text)
    return Fraction(text)


def plainly(value: Fraction) -> float | Fraction:
    """Return the int or float that `exactly` reads back as this very number, if there is one."""
    if value.denominator == 1:
        return int(value)
    return float(value) if exactly(float(value)) == value else value


def whole(low: int, high: int) -> Kind:
    """Return the kind of a setting that is a whole number."""

    def read(value: object) -> int:
        number = exactly(value)
        if number.denominator != 1 or not low <= number <= high:
            raise ValueError(value)
        return int(number)

    return Kind(f"a whole number from {low:,} to {high:,}", read)


def real(low: float, high: float, keep: Callable[[Fraction], object] = float) -> Kind:
    """Return the kind of a setting that is a real number.

    Args:
        low: Its lowest value.
        high: Its highest.
        keep: The function that makes the value of the exact fraction that was given.
    """

    def read(value: object) -> object:
        if not exactly(low) <= exactly(value) <= exactly(high):
            raise ValueError(value)
        return keep(exactly(value))

    return Kind(f"a number from {low:,} to {high:,}", read)


def choice(names: Collection[str]) -> Kind:
    def read(value: object) -> str:
        name = str(value).lower()
        if name not in names:
            raise ValueError(value)
        return name

    return Kind("one of " + ", ".join(names), read)


def _read_flag(value: object) -> bool:
    if value not in {True, False}:
        raise ValueError(value)
    return bool(value)


FLAG = Kind("true or false", _read_flag)
SHARE = real(0, 1)
SEED = whole(0, 2**64 - 1)


def checked(name: str, value: object, kind: Kind) -> Any:
    try:
        return kind.read(value)
    except InputError:  # The reader knows better what is wrong, as with a file.
        raise
    except (ValueError, TypeError, KeyError, ArithmeticError):
        raise InputError(f"{name} must be {kind.range}, not {reprlib.repr(value)}") from None


class Setting(NamedTuple):
    """A setting is declared once, for its check, its option and its entry in setup.json.

    Args:
        name: Its keyword, which is also its option.
        default: Its usual value.
        help: A sentence for --help.
        kind: The values that it takes, such as `whole(1, 100)`.
    """

    name: str
    default: Any
    help: str
    kind: Kind


def refuse_unknown(given: Collection[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            suggestions = near or list(dict.fromkeys(known))
            raise InputError(f"there is no setting {name!r}; try {', '.join(suggestions)}")


def setting(default: Any, help: str, kind: Kind) -> Any:
    """Declare a field of a `Settings` class. If the default is None, `help` says what it means."""
    return dataclasses.field(default=default, metadata={"help": help, "kind": kind})


@dataclasses.dataclass(frozen=True)
class Settings:
    """This dataclass checks its fields. They may be given as text, as the command line does."""

    def __post_init__(self) -> None:
        for name, default, _, kind in self.declared():
            value = getattr(self, name)
            if value is None:
                value = default
            if value is not None:
                value = checked(name, value, kind)
            object.__setattr__(self, name, value)  # The way to set a field of a frozen dataclass.

    @classmethod
    def declared(cls) -> Iterator[Setting]:
        for field in dataclasses.fields(cls):
            yield Setting(field.name, field.default, field.metadata["help"], field.metadata["kind"])

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Call the constructor, with a clear error for a misspelt name."""
        refuse_unknown(values, [setting.name for setting in cls.declared()])
        return cls(**values)

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def asdict(self) -> dict[str, Any]:
        """Return the settings as JSON would give them back. A fraction that is no float is text."""
        return json.loads(json.dumps(dataclasses.asdict(self), default=str))
