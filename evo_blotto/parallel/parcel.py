"""Sending a function to another process, with the user's modules as the script has left them.

A worker that imported such a module for itself would miss whatever the script has changed in it.
So a user's functions, classes and modules travel by value, and the worker imports none of them.
"""

import functools
import io
import marshal
import pickle
import sys
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
from deap import creator

from evo_blotto.parallel.reducers import reduced, set_variables
from evo_blotto.settings import InputError
from evo_blotto.user_code import users_modules

#: Code that has one of these names may pickle or unpickle a user's objects.
PICKLING = {"load", "loads", "dump", "dumps", "Unpickler", "Pickler", "read_pickle"}
# cloudpickle has one list, for all threads, of the modules that go by value.
_packing = threading.Lock()
# A class from deap.creator travels with a token, so that it comes back as itself.
_tokens: weakref.WeakKeyDictionary[type, str] = weakref.WeakKeyDictionary()
_classes: weakref.WeakValueDictionary[str, type] = weakref.WeakValueDictionary()


class Parcel:
    """It calls the function, here or wherever it is unpickled, and is packed once for all tasks."""

    def __init__(self, function: Callable[..., Any], has_fresh_luck: bool = False) -> None:
        """With `has_fresh_luck`, each copy of a random generator goes its own way."""
        self.function = function
        self.has_fresh_luck = has_fresh_luck

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    @functools.cached_property
    def content(self) -> bytes:
        try:
            return _packed(self.function, self.has_fresh_luck)[0]
        except Exception as error:
            raise InputError(
                f"{_culprit(error)} can't be sent to a worker: {error}. Make it where it is used, "
                "in a function with @functools.cache, or do without workers and timeout"
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Received, (self.content,)

    def __dask_tokenize__(self) -> bytes:
        return self.content  # Dask's own way would hide why it can't be sent.


def is_all_library_code(value: Any) -> bool:
    """Tell whether it holds nothing that a user wrote, and so does the same in any process."""
    try:
        return not _packed(value)[1]
    except Exception:
        return False


def pickled(value: Any) -> bytes:
    """Pickle a task or its result, which hold data alone."""
    content = io.BytesIO()
    _Pickler(content, {}).dump(value)
    return content.getvalue()


class Received:
    def __init__(self, content: bytes) -> None:
        self.content = content

    def unpacked(self) -> tuple[Callable[..., Any], dict[str, Any]]:
        return _unpacked(self.content)

    def __call__(self, *arguments: Any) -> Any:
        function, modules = self.unpacked()
        with _in_place_of_imports(modules):
            return function(*arguments)


def unpacked(content: bytes) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Return a new copy of a parcel's function, and the modules that its imports should get."""
    unpickler = pickle.Unpickler(io.BytesIO(content))
    function = unpickler.load()
    modules = unpickler.load()
    while isinstance(modules, list):  # These only fill the modules in the dict that follows.
        modules = unpickler.load()
    return function, modules


# A worker gets the same parcel with many tasks, and that may hold another.
_unpacked = functools.lru_cache(2)(unpacked)
# Tasks on a worker's threads end in any order. These are their modules, and the ones displaced.
_in_use: list[dict[str, Any]] = []
_displaced: dict[str, Any] = {}
_swapping = threading.Lock()


@contextmanager
def _in_place_of_imports(modules: dict[str, Any]) -> Iterator[None]:
    """An import gets the module that was sent. One that wasn't is None, which makes it fail."""
    with _swapping:
        for name in modules.keys() & sys.modules.keys():
            if not any(name in others for others in _in_use):
                _displaced[name] = sys.modules[name]
        _in_use.append(modules)
        sys.modules.update(modules)
    try:
        yield
    finally:
        with _swapping:
            _in_use.remove(modules)
            for name in modules:
                still_needed = [others[name] for others in _in_use if name in others]
                if still_needed:
                    sys.modules[name] = still_needed[-1]
                elif name in _displaced:
                    sys.modules[name] = _displaced.pop(name)
                else:
                    sys.modules.pop(name, None)


def _packed(value: Any, has_fresh_luck: bool = False) -> tuple[bytes, bool]:
    """Pickle the value and the modules that it needs, and tell whether any is a user's code."""
    modules = users_modules()
    content = io.BytesIO()
    pickler = _Pickler(content, modules)
    pickler.is_in_a_parcel = True
    pickler.has_fresh_luck = has_fresh_luck
    with _by_value(modules):
        pickler.dump(value)
        script = pickler.for_unpickling() if pickler.identifiers & PICKLING else None
        while needed := [*pickler.imported_later(), *pickler.created()]:
            pickler.dump(needed)
        sent = [name for name, stub in pickler.stubs.items() if stub.is_sent]
        in_place = dict.fromkeys(pickler.stubs)
        for name, stub in pickler.stubs.items():
            if any(f"{each}.".startswith(f"{name}.") for each in sent):  # Their packages go too.
                in_place[name] = stub
        pickler.dump(in_place | ({"__main__": script} if script else {}))
    return content.getvalue(), pickler.has_user_code


@contextmanager
def _by_value(modules: dict[str, ModuleType]) -> Iterator[None]:
    with _packing:
        added = modules.keys() - cloudpickle.list_registry_pickle_by_value()
        for name in added:
            cloudpickle.register_pickle_by_value(modules[name])
        try:
            yield
        finally:
            for name in added:
                cloudpickle.unregister_pickle_by_value(modules[name])


class _ModuleStub:
    """It arrives as an empty module. The module and its functions then fill that same one."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module
        self.is_sent = False
        self.is_filled = False

    def __reduce__(self) -> tuple[Any, ...]:
        self.is_sent = True
        origin = {name: vars(self.module).get(name) for name in ("__file__", "__package__")}
        folders = getattr(vars(self.module).get("__spec__"), "submodule_search_locations", None)
        return _new_module, (self.module.__name__, origin, folders and list(folders))


class _Call:
    """It arrives as what the function returns."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


class _Globals(dict[str, Any]):
    """It arrives as the dict of a stub."""

    def __init__(self, stub: _ModuleStub) -> None:
        self.stub = stub

    def __reduce__(self) -> tuple[Any, ...]:
        return vars, (self.stub,)


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, modules: dict[str, ModuleType]) -> None:
        super().__init__(file)
        self.stubs = {name: _ModuleStub(module) for name, module in modules.items()}
        self.has_user_code = False
        self.is_in_a_parcel = False
        self.has_fresh_luck = False
        #: The names and texts in the code that was sent.
        self.identifiers: set[str] = set()
        self.sent_classes: set[str] = set()
        for stub in self.stubs.values():
            self.globals_ref[id(vars(stub.module))] = _Globals(stub)

    def imported_later(self) -> list[ModuleType]:
        """Return the user's modules that a function may import, and their packages."""
        named = [name for name in self.stubs if name.rpartition(".")[2] in self.identifiers]
        return [
            stub.module
            for name, stub in self.stubs.items()
            if not stub.is_filled and any(f"{each}.".startswith(f"{name}.") for each in named)
        ]

    def for_unpickling(self) -> SimpleNamespace:
        """Send the user's classes, which a pickle finds by name, and return the script's own."""
        of_the_script = {}
        for name, stub in [*self.stubs.items(), ("__main__", None)]:
            classes = {
                label: each
                for label, each in vars(sys.modules[name]).items()
                if isinstance(each, type) and each.__module__ == name and self._can_send(each)
            }
            if stub is None:
                of_the_script = classes
            elif classes:
                self.dump([_Call(set_variables, stub, classes)])
        return SimpleNamespace(**of_the_script)

    def _can_send(self, value: Any) -> bool:
        modules = {name: stub.module for name, stub in self.stubs.items()}
        try:
            _Pickler(io.BytesIO(), modules).dump(value)
        except Exception:
            return False
        return True

    def created(self) -> list[type]:
        """Return further classes that the code may look up in deap.creator. They arrive there."""
        named = sorted(self.identifiers - self.sent_classes)
        named = [name for name in named if type(vars(creator).get(name)) is creator.MetaCreator]
        self.sent_classes.update(named)
        return [vars(creator)[name] for name in named]

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType | type) and self._is_users(value):
            self.has_user_code = True
        if isinstance(value, Parcel) and self.is_in_a_parcel:  # As when one map calls another.
            return _identity, (value.function,)
        if isinstance(value, CodeType):
            texts = [each for each in (*value.co_names, *value.co_consts) if isinstance(each, str)]
            self.identifiers.update(word for text in texts for word in text.split("."))
            for inner in value.co_consts:
                if isinstance(inner, CodeType):
                    self.reducer_override(inner)
            # Unlike cloudpickle's form, this keeps the file's name, which tracebacks show.
            return marshal.loads, (marshal.dumps(value),)
        if type(value) is creator.MetaCreator:
            token = _tokens.setdefault(value, uuid.uuid4().hex)
            _classes[token] = value
            has_its_name = vars(creator).get(value.__name__) is value
            return _created, (token, has_its_name, *value.reduce_args)
        if isinstance(value, ModuleType) and value.__name__ in self.stubs:
            return self._whole(self.stubs[value.__name__])
        special = reduced(value, self._is_users, self.has_fresh_luck)
        return special or super().reducer_override(value)

    def _is_users(self, definition: Any) -> bool:
        module = str(definition.__module__)
        if module.partition(".")[0] == "evo_blotto":
            return False
        # A library's closure, such as a decorator of DEAP's History, may fill a user's object.
        is_a_closure = "<locals>" in definition.__qualname__
        return is_a_closure or module in ("__main__", *self.stubs) or module not in sys.modules

    def _whole(self, stub: _ModuleStub) -> tuple[Any, ...]:
        self.has_user_code = True
        stub.is_filled = True
        unsent = ("__builtins__", "__loader__", "__spec__")
        variables = {name: each for name, each in vars(stub.module).items() if name not in unsent}
        return _identity, (stub,), variables


def _culprit(error: Exception) -> str:
    """Name the user's variable that fails with this error."""
    scripts = {"__main__": sys.modules["__main__"]} | users_modules()
    for module_name, module in scripts.items():
        for name, value in _variables(module):
            try:
                _packed(value)
            except Exception as its_error:
                if str(its_error) == str(error):
                    return f"the variable {module_name}.{name}".replace("__main__.", "")
    return "something that the game holds"


def _variables(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Yield its data and that of its classes. Code and toolboxes fail only because of data."""
    for name, value in vars(module).items():
        if isinstance(value, type) and value.__module__ == module.__name__:
            for attribute, each in vars(value).items():
                if not attribute.startswith("_") and not hasattr(each, "__get__"):
                    yield f"{name}.{attribute}", each
        is_code = isinstance(value, FunctionType | ModuleType | type)
        is_a_tool = type(value).__module__.startswith(("evo_blotto", "deap", "functools", "numba"))
        if not is_code and not is_a_tool and not name.startswith("__"):
            yield name, value


def _new_module(name: str, variables: dict[str, Any], folders: list[str] | None) -> ModuleType:
    """Its spec lets importlib find a package's data files, and those modules that weren't sent."""
    spec = spec_from_file_location(name, variables["__file__"], submodule_search_locations=folders)
    assert spec
    module = module_from_spec(spec)
    vars(module).update(variables)
    return module


def _created(token: str, has_its_name: bool, name: str, base: type, members: Any) -> type:
    """A later `create` may have taken its name, as when a notebook's cell is run again."""
    kind = _classes.get(token)
    if kind is None:
        kind = creator.MetaCreator(name, base, members)
        _classes[token] = kind
        _tokens[kind] = token
        if has_its_name:
            setattr(creator, name, kind)
    return kind


def _identity(value: Any) -> Any:
    return value
