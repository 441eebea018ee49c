"""What an instruction asks for, reduced to the parts that can be compared."""

from enum import Enum, auto
from typing import Literal

from msgspec import Struct

Terms = frozenset[str]
Timing = Literal["", "before", "after", "when", "if"]
Bound = Literal["max", "min", "exact"]
NO_TERMS: Terms = frozenset()


class Stance(Enum):
    MUST = auto()
    MAY = auto()
    AUTONOMOUS = auto()
    """Do it without asking."""
    ASK = auto()
    OPTIONAL = auto()
    NEVER = auto()


class Force(Enum):
    SOFT = auto()
    """A preference, "avoid", or a convention that is stated as a fact."""
    PLAIN = auto()
    """A bare imperative, "no X", or an "ask first" that is worded as a ban."""
    FIRM = auto()


class Action(Struct, frozen=True):
    core: Terms
    """The verb and its object."""
    qualifiers: Terms
    """Where, to what and with what. The next four fields are subsets."""
    toward: Terms
    source: Terms
    parts: Terms
    """Qualifiers that may name a part of the project, as in "for pages"."""
    means: Terms
    occasion: Terms
    timing: Timing
    verb: str
    verb_class: str
    """The class of its light verb: running a test differs from writing one."""
    head: str
    """The last noun of the object: "branch" in "delete merged feature branches"."""
    universal: Terms
    """The terms that follow "every" or "all"."""
    incidental: Terms
    """Terms that state a purpose, as in "for debugging", and so do not narrow an order."""
    names: Terms
    """The terms of the core that are code, proper nouns or known tools."""

    @property
    def terms(self) -> Terms:
        return self.core | self.qualifiers


class Order(Struct, frozen=True):
    """A stance on an action."""

    stance: Stance
    force: Force
    action: Action
    wording: Terms
    """Every content word of its clause, including those that the action leaves out."""
    absolute: bool = False
    """Whether it rules out exceptions."""
    implied: bool = False
    """Whether it is only implied, as "X rather than Y" implies a ban on Y."""


class Pick(Struct, frozen=True):
    """One option of a choice, such as tabs for indentation."""

    choice: str
    option: str
    subject: Terms
    """What the option is chosen for."""
    exclusive: bool
    """Whether it says "only", "all" or "always"."""
    absolute: bool


class Amount(Struct, frozen=True):
    """The values that a quantity may take."""

    quantity: Terms
    bound: Bound
    value: tuple[float, ...]
    """One number, or the parts of a version."""
    unit: str
    """The dimension, time or size, to whose base unit the value is converted."""
    wording: Terms
    """Every content word of its clause."""
    is_setting: bool
    """Whether the quantity is a well-known setting, such as the line length."""


Directive = Order | Pick | Amount
