"""A frozen dataclass that is quick to define.

``dataclass(frozen=True)`` compiles six methods for each class. With over 200 classes, that would
take a quarter of the time that an audit needs to start.
"""

import dataclasses
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def record(cls: type[T]) -> type[T]:
    """Make a dataclass that compares and hashes by its fields. Only ``__init__`` is compiled.

    It is mypy that keeps it frozen. So a class that users' own checks receive is no record.
    """
    # Without a docstring, dataclass would work out the signature to make one.
    cls.__doc__ = cls.__doc__ or cls.__name__
    made: Any = dataclasses.dataclass(repr=False, eq=False)(cls)
    fields = dataclasses.fields(made)
    key = attrgetter("__class__", *(field.name for field in fields if field.compare))

    def is_equal(self: T, other: object) -> Any:
        return key(self) == key(other) if type(other) is type(self) else NotImplemented

    def shown(self: T) -> str:
        values = (f"{field.name}={getattr(self, field.name)!r}" for field in fields if field.repr)
        return f"{type(self).__qualname__}({', '.join(values)})"

    methods = {"__eq__": is_equal, "__hash__": lambda self: hash(key(self)), "__repr__": shown}
    for name, method in methods.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls
