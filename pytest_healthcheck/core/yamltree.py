"""Parses YAML into a tree that keeps lines and the text as written.

Scalars are never converted, so ``3.10`` and ``no`` stay what the author typed. Nesting and
alias expansion are bounded, and no tag is acted on.
"""

from functools import cached_property

import yaml
from msgspec import Struct, field

from pytest_healthcheck.core.settings import Limits

_CHARACTERS_IN_A_VALUE = 20
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class YamlError(Exception):
    """The text is not YAML that can be read."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


class YamlLimit(YamlError):
    """One of our limits stopped the parsing."""


class YamlScalar(Struct, frozen=True):
    text: str
    line: int
    plain: bool = True
    """Written without quotes or a block indicator."""

    @property
    def is_null(self) -> bool:
        return self.plain and self.text in ("", "~", "null", "Null", "NULL")


class YamlList(Struct, frozen=True):
    items: tuple["Node", ...]
    line: int


class YamlMapping(Struct, frozen=True, dict=True):
    pairs: tuple[tuple[YamlScalar, "Node"], ...]
    """In the order written, after those merged with ``<<``. A repeated key appears twice."""
    line: int

    def get(self, key: str) -> "Node | None":
        """Return the key's last value, as YAML loaders do."""
        return self._by_key.get(key)

    def text(self, key: str) -> str | None:
        """Return the key's value if it is a scalar and not null."""
        value = self.get(key)
        return value.text if isinstance(value, YamlScalar) and not value.is_null else None

    @cached_property
    def _by_key(self) -> dict[str, "Node"]:
        return {name.text: value for name, value in self.pairs}


Node = YamlScalar | YamlList | YamlMapping


class _OpenCollection(Struct):
    """A collection whose end has not been read yet."""

    event: yaml.CollectionStartEvent | None
    line: int
    children: list[Node] = field(default_factory=list)
    size: int = 1
    height: int = 0


def parse_yaml(text: str, limits: Limits, first_line: int = 1) -> Node | None:
    """Parse one document; an empty one gives None. ``first_line`` numbers the text's first line."""
    try:
        documents = _documents(text, limits, first_line)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        last = text.rstrip("\n").count("\n")
        problem = ", ".join(part for part in (error.context, error.problem) if part)
        # libyaml looks ahead, so its own bound on nesting can be met before ours.
        kind = YamlLimit if "maximum nesting depth" in problem else YamlError
        raise kind(problem, first_line + (min(mark.line, last) if mark else 0)) from None
    except yaml.reader.ReaderError as error:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = first_line + (text.count("\n", 0, found.start()) if found else 0)
        raise YamlError(str(error.reason), line) from None
    except (ValueError, OverflowError) as error:
        raise YamlError(str(error), first_line) from None
    documents = [node for node in documents if not (isinstance(node, YamlScalar) and node.is_null)]
    if len(documents) > 1:
        raise YamlError("a second document starts here", documents[1].line)
    return documents[0] if documents else None


def _documents(text: str, limits: Limits, first_line: int) -> list[Node]:
    stack = [_OpenCollection(None, first_line)]
    anchors: dict[str | None, tuple[Node, int, int]] = {}
    node: Node
    for event in yaml.parse(text, _LOADER):
        line = first_line + (event.start_mark.line if event.start_mark else 0)
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_OpenCollection(event, line))
            _check_limits(limits, len(stack) - 1, 0, line)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            assert done.event is not None
            node, size, height = anchors[done.event.anchor] = (
                _close(done),
                done.size,
                done.height + 1,
            )
        elif isinstance(event, yaml.ScalarEvent):
            scalar = YamlScalar(event.value, line, plain=not event.style)
            node, size, height = anchors[event.anchor] = scalar, _weight(scalar), 0
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise YamlError(f"the alias *{event.anchor} has no anchor before it", line)
            node, size, height = anchors[event.anchor]
        else:
            continue
        parent = stack[-1]
        parent.children.append(node)
        parent.size += size
        parent.height = max(parent.height, height)
        _check_limits(limits, len(stack) - 1 + height, parent.size, line)
    return stack[0].children


def _weight(scalar: YamlScalar) -> int:
    """A long text counts as many values, or aliases of it would multiply it without bound."""
    return 1 + len(scalar.text) // _CHARACTERS_IN_A_VALUE


def _check_limits(limits: Limits, depth: int, size: int, line: int) -> None:
    if depth > limits.nesting:
        raise YamlLimit(f"nested more than {limits.nesting} deep (limits.nesting)", line)
    if size > limits.yaml_nodes:
        raise YamlLimit(f"expands to over {limits.yaml_nodes:,} values (limits.yaml-nodes)", line)


def _close(done: _OpenCollection) -> Node:
    if isinstance(done.event, yaml.SequenceStartEvent):
        return YamlList(tuple(done.children), done.line)
    own, merged = [], {}
    for key, value in zip(done.children[0::2], done.children[1::2], strict=True):
        if not isinstance(key, YamlScalar):
            raise YamlError("a key is a list or a mapping, not text", key.line)
        if key.plain and key.text == "<<":
            for source in reversed(value.items if isinstance(value, YamlList) else (value,)):
                if not isinstance(source, YamlMapping):
                    raise YamlError("<< merges something that is not a mapping", key.line)
                merged.update({pair[0].text: pair for pair in source.pairs})
        else:
            own.append((key, value))
    for key, _ in own:
        merged.pop(key.text, None)
    return YamlMapping((*merged.values(), *own), done.line)
