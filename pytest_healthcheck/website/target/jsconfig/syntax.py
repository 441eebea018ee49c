"""What a script declares, imports, exports and changes, from its syntax tree."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_typescript
from msgspec import Struct, field
from tree_sitter import Language, Node, Parser

WRAPPERS = (
    "parenthesized_expression",
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
    "await_expression",
)
"""Expressions whose value is that of their first part."""

_ACCESSES = ("member_expression", "subscript_expression")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_GROWING_METHODS = ("push", "unshift")
_CHANGING_METHODS = ("splice", "pop", "shift", "fill", "forEach")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": ""}


class Local(Struct, frozen=True):
    """A name for an expression, or for a part of it in a destructuring declaration."""

    value: Node
    keys: tuple[str, ...] = ()
    default: Node | None = None


class Import(Struct, frozen=True):
    source: str
    name: str
    """``*`` for all exports."""
    at: Node


class ParsedModule(Struct):
    names: dict[str, Local | Import] = field(default_factory=dict)
    exports: dict[str, Local | Import] = field(default_factory=dict)
    stars: list[Import] = field(default_factory=list)
    """``export * from``."""
    changed: dict[str, Node] = field(default_factory=dict)
    """The names whose value some statement changes, each with such a statement."""
    grown: dict[str, Node] = field(default_factory=dict)
    """The lists that some statement adds to."""
    common_js: bool = False
    error: Node | None = None


def parse_script(source: str) -> ParsedModule:
    root = Parser(_language()).parse(source.encode("utf-8", "replace")).root_node
    script = ParsedModule()
    if root.has_error:
        script.error = next((n for n in _descendants(root) if n.is_error or n.is_missing), root)
        return script
    exporting = [statement for statement in parts(root) if _read_statement(statement, script)]
    _find_changes(root, script, ignored={parts(statement)[0].id for statement in exporting})
    return script


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def part(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    assert child is not None, f"the grammar gives every {node.type} a {name}"
    return child


def text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def unescape(literal: str) -> str:
    def character(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(int(digits, 16)) if digits else _CONTROLS.get(match[4], match[4])

    # A character outside the Basic Multilingual Plane is escaped as a surrogate pair.
    halves = _ESCAPE.sub(character, literal).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")


def name_of(node: Node) -> str:
    """Return a key or a module's name, whether or not it is quoted."""
    return unescape(text(node)[1:-1]) if node.type == "string" else text(node)


@cache
def _language() -> Language:
    return Language(tree_sitter_typescript.language_typescript())


def _descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(node.children))


def _read_statement(statement: Node, script: ParsedModule) -> bool:
    """Record what a top-level statement defines, and return whether it is a CommonJS export."""
    if statement.type in _DECLARATIONS:
        script.names.update(_declared(statement))
    elif statement.type == "import_statement":
        script.names.update(_imported(statement))
    elif statement.type == "export_statement":
        _read_export(statement, script)
    elif statement.type == "expression_statement":
        assignment = parts(statement)[0]
        if assignment.type == "assignment_expression":
            target = text(part(assignment, "left"))
            found = re.fullmatch(r"module\.exports|(?:module\.)?exports\.(\w+)", target)
            if found and "default" not in script.exports:
                script.exports[found[1] or "default"] = Local(part(assignment, "right"))
                script.common_js = True
                return True
    return False


def _declared(declaration: Node) -> Iterator[tuple[str, Local]]:
    for declarator in parts(declaration):
        if value := declarator.child_by_field_name("value"):
            yield from _bound(part(declarator, "name"), Local(value))


def _bound(pattern: Node, local: Local) -> Iterator[tuple[str, Local]]:
    def below(key: Node) -> Local:
        return Local(local.value, (*local.keys, name_of(key)))

    if pattern.type == "identifier":
        yield text(pattern), local
    elif pattern.type == "shorthand_property_identifier_pattern":
        yield text(pattern), Local(local.value, (*local.keys, text(pattern)), local.default)
    elif pattern.type in ("object_assignment_pattern", "assignment_pattern"):
        with_default = Local(local.value, local.keys, part(pattern, "right"))
        yield from _bound(part(pattern, "left"), with_default)
    elif pattern.type == "pair_pattern" and part(pattern, "key").type != "computed_property_name":
        yield from _bound(part(pattern, "value"), below(part(pattern, "key")))
    elif pattern.type == "object_pattern" and local.default is None:
        for child in parts(pattern):
            yield from _bound(child, local)


def _imported(statement: Node) -> Iterator[tuple[str, Import]]:
    clause = next((child for child in parts(statement) if child.type == "import_clause"), None)
    for child in parts(clause) if clause else ():
        source = name_of(part(statement, "source"))
        if child.type == "identifier":
            yield text(child), Import(source, "default", statement)
        elif child.type == "namespace_import":
            yield text(parts(child)[0]), Import(source, "*", statement)
        else:
            for name, alias in _specifiers(child):
                yield alias, Import(source, name_of(name), statement)


def _specifiers(clause: Node) -> Iterator[tuple[Node, str]]:
    for specifier in parts(clause):
        name = part(specifier, "name")
        yield name, name_of(specifier.child_by_field_name("alias") or name)


def _read_export(statement: Node, script: ParsedModule) -> None:
    value, declaration, source = map(
        statement.child_by_field_name, ("value", "declaration", "source")
    )
    clause = next((child for child in parts(statement) if child.type == "export_clause"), None)
    if value is not None:
        script.exports["default"] = Local(value)
    elif declaration is not None and declaration.type in _DECLARATIONS:
        declared = dict(_declared(declaration))
        script.names.update(declared)
        script.exports.update({name: Import("", name, statement) for name in declared})
    elif clause is not None:
        origin = name_of(source) if source else ""
        for name, alias in _specifiers(clause):
            script.exports[alias] = Import(origin, name_of(name), statement)
    elif source is not None and not any(p.type == "namespace_export" for p in parts(statement)):
        script.stars.append(Import(name_of(source), "*", statement))


def _find_changes(root: Node, script: ParsedModule, ignored: set[int]) -> None:
    """Record every name that is mutated. Scopes are ignored, so more is Unknown, never less."""
    aliases = []
    for node in _descendants(root):
        if node.type in _ASSIGNMENTS and node.id not in ignored:
            script.changed.setdefault(_base(part(node, "left")), node)
        elif node.type == "update_expression" or (
            node.type == "unary_expression" and text(part(node, "operator")) == "delete"
        ):
            script.changed.setdefault(_base(part(node, "argument")), node)
        elif node.type == "call_expression":
            _record_call(node, script)
        elif node.type == "for_in_statement":
            aliases.append((text(part(node, "left")), _base(part(node, "right"))))
        elif node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
            aliases.append((text(part(node, "name")), _base(value)))
    for alias, origin in reversed(aliases):
        if change := script.changed.get(alias) or script.grown.get(alias):
            script.changed.setdefault(origin, change)


def _record_call(call: Node, script: ParsedModule) -> None:
    callee = part(call, "function")
    if callee.type == "member_expression":
        receiver, method = part(callee, "object"), text(part(callee, "property"))
        if method in _GROWING_METHODS and receiver.type == "identifier":
            script.grown.setdefault(text(receiver), call)
        elif method in _GROWING_METHODS + _CHANGING_METHODS:
            script.changed.setdefault(_base(receiver), call)
        if method in _GROWING_METHODS or text(receiver) == "console":
            return
    # A call whose result is discarded has side effects, possibly on its arguments.
    outer = call.parent
    while outer is not None and outer.type in WRAPPERS:
        outer = outer.parent
    if outer is not None and outer.type == "expression_statement":
        for argument in parts(part(call, "arguments")):
            script.changed.setdefault(_base(argument), call)


def _base(node: Node) -> str:
    """Return the name that an expression such as ``a.b[0].find(f)`` starts with."""
    while node.type in (*WRAPPERS, *_ACCESSES, "call_expression"):
        node = parts(node)[0]
    return text(node) if node.type == "identifier" else ""
