"""A mixin for structs that must not print their fields."""


class Opaque:
    """Its fields are secret or large, so a traceback or a log shows only the class's name."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"
