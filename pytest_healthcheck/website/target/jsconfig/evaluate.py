"""Evaluates a script's exports from literals, constants, operators and relative imports."""

import json
import os
from pathlib import Path

from msgspec import Struct, field
from tree_sitter import Node

from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.website.net.url_parser import URL
from pytest_healthcheck.website.target.jsconfig.environment import Environment, environment
from pytest_healthcheck.website.target.jsconfig.syntax import (
    WRAPPERS,
    Import,
    Local,
    ParsedModule,
    name_of,
    parse_script,
    part,
    parts,
    text,
    unescape,
)
from pytest_healthcheck.website.target.jsconfig.values import (
    Call,
    Imported,
    Record,
    Unknown,
    Value,
    from_json,
    get,
)

_EXTENSIONS = (".ts", ".mts", ".js", ".mjs", ".cjs", ".cts", ".json")
_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "null": None, "undefined": None}
_URL_PARTS = ("href", "origin", "host", "hostname", "pathname")
_BUILD_MODE: dict[str, Value] = {"PROD": True, "DEV": False, "MODE": "production"}
_MAX_SIZE = 100_000
"""Bounds strings, lists and objects, which a few lines of constants can grow exponentially."""


def default_export(path: Path, settings: Settings) -> Value:
    """Return the file's default export. Unreadable parts become Unknown, with the reason."""
    reader = _Reader(settings, environment(path.parent, settings), path.parent)
    try:
        return reader.export(path, "default")
    except RecursionError:
        return Unknown(f"{path.name} is nested too deeply")


class _Reader(Struct):
    settings: Settings
    environment: Environment
    folder: Path
    modules: dict[str, "_Module | Unknown"] = field(default_factory=dict)
    sizes: dict[int, tuple[Value, int]] = field(default_factory=dict)
    """Keyed by ``id()``. Each value is kept alive, so that its id cannot be reused."""

    def size(self, value: Value) -> int:
        """Count the nested values. A shared one counts each time it appears."""
        if not isinstance(value, tuple | Record):
            return 1
        if id(value) not in self.sizes:
            children = value if isinstance(value, tuple) else value.fields.values()
            self.sizes[id(value)] = value, 1 + sum(map(self.size, children))
        return self.sizes[id(value)][1]

    def export(self, path: Path, name: str) -> Value:
        key = os.path.realpath(path)
        if key not in self.modules:
            self.modules[key] = self._load(path)
        module = self.modules[key]
        return module if isinstance(module, Unknown) else module.export(name)

    def _load(self, path: Path) -> "_Module | Unknown":
        display_path = Path(os.path.relpath(path, self.folder)).as_posix()
        try:
            source = read_text(path, self.settings.limits.file_bytes).text
            if path.suffix == ".json":
                data = from_json(json.loads(source))
                return _Module(self, path, display_path, ParsedModule(common_js=True), data=data)
        except FileUnreadable as error:
            return Unknown(f"{display_path} {error}")
        except ValueError as error:
            return Unknown(f"{display_path} is not valid JSON: {error}")
        script = parse_script(source)
        if script.error is not None:
            return Unknown(f"{display_path}:{script.error.start_point.row + 1} has a syntax error")
        if "dotenv" in source:
            self.environment = Environment(*[self.environment.with_dotenv] * 2)
        return _Module(self, path, display_path, script)


class _Module(Struct):
    reader: _Reader
    path: Path
    display_path: str
    script: ParsedModule
    data: Value = None
    """A JSON file's content."""
    evaluated: dict[str, Value] = field(default_factory=dict)

    def export(self, name: str) -> Value:
        script = self.script
        if change := script.changed.get("module") or script.changed.get("exports"):
            return self._unknown(change)
        if name in script.exports:
            return self._resolve(script.exports[name])
        if script.common_js and (self.data is not None or "default" in script.exports):
            whole = self.data if self.data is not None else self.export("default")
            return whole if name in ("default", "*") else get(whole, name)
        missing = Unknown(f"{self.display_path} has no readable export {name!r}")
        if name == "*" or (name == "default" and script.common_js):
            return Record({key: self.export(key) for key in script.exports}, missing)
        found = (self._import(star.source, name, star.at) for star in script.stars)
        return next((value for value in found if not isinstance(value, Unknown)), missing)

    def _name(self, name: str, at: Node) -> Value:
        if name not in self.script.names:
            return self._unknown(at)
        if name not in self.evaluated:
            # A placeholder during evaluation, which stops circular references.
            self.evaluated[name] = self._unknown(at)
            self.evaluated[name] = self._changed(name, self._resolve(self.script.names[name]))
        return self.evaluated[name]

    def _changed(self, name: str, value: Value) -> Value:
        change = self.script.changed.get(name)
        # A call cannot change a string that it is given.
        if change and (change.type != "call_expression" or isinstance(value, tuple | Record)):
            return self._unknown(change)
        if (growth := self.script.grown.get(name)) and isinstance(value, tuple):
            return (*value, self._unknown(growth))
        return value

    def _resolve(self, binding: Local | Import) -> Value:
        if isinstance(binding, Local):
            value = get(self.value(binding.value), *binding.keys)
            return self.value(binding.default) if value is None and binding.default else value
        if not binding.source:
            return self._name(binding.name, binding.at)
        return self._import(binding.source, binding.name, binding.at)

    def _import(self, source: str, name: str, at: Node) -> Value:
        if source in ("process", "node:process"):
            process = Record({"env": self.reader.environment.process}, self._unknown(at))
            return process if name in ("default", "*") else get(process, name)
        if not source.startswith("."):
            return Imported(self._unknown(at).reason, source, name)
        base = os.path.join(self.path.parent, source)
        # TypeScript imports x.ts as x.js.
        stems = (base, os.path.splitext(base)[0], os.path.join(base, "index"))
        for path in (base, *(stem + extension for stem in stems for extension in _EXTENSIONS)):
            if path.endswith(_EXTENSIONS) and os.path.isfile(path):
                return self.reader.export(Path(path), name)
        return Unknown(f"{self._position(at)} imports {source}, which is not a script or JSON")

    def value(self, node: Node) -> Value:
        while node.type in WRAPPERS:
            node = parts(node)[0]
        if node.type in _CONSTANTS:
            return _CONSTANTS[node.type]
        method = getattr(self, f"_eval_{node.type}", self._unknown)
        value: Value = method(node)
        size = len(value) if isinstance(value, str) else self.reader.size(value)
        return (
            Unknown(f"{self._position(node)} is too large a value") if size > _MAX_SIZE else value
        )

    def _position(self, node: Node) -> str:
        return f"{self.display_path}:{node.start_point.row + 1}"

    def _unknown(self, node: Node) -> Unknown:
        code = " ".join(text(node)[:200].split())
        return Unknown(f"{self._position(node)} needs code to run: {code[:60]}")

    def _eval_identifier(self, node: Node) -> Value:
        if text(node) == "process" and "process" not in self.script.names:
            return self._changed("process", self._import("process", "default", node))
        return self._name(text(node), node)

    def _eval_string(self, node: Node) -> Value:
        return name_of(node)

    def _eval_number(self, node: Node) -> Value:
        try:
            return float(text(node))
        except ValueError:
            return self._unknown(node)

    def _eval_template_string(self, node: Node) -> Value:
        pieces = [
            self.value(parts(piece)[0])
            if piece.type == "template_substitution"
            else unescape(text(piece))
            for piece in parts(node)
        ]
        return self._joined(pieces, node)

    def _joined(self, pieces: list[Value], at: Node) -> Value:
        strings = []
        for piece in pieces:
            if isinstance(piece, float | int) and not isinstance(piece, bool):
                piece = repr(piece).removesuffix(".0")
            if not isinstance(piece, str):
                return Unknown(piece.reason) if isinstance(piece, Unknown) else self._unknown(at)
            strings.append(piece)
        return "".join(strings)

    def _eval_array(self, node: Node) -> Value:
        found: list[Value] = []
        for element in parts(node):
            if element.type != "spread_element":
                found.append(self.value(element))
            elif isinstance(spread := self.value(parts(element)[0]), tuple):
                found.extend(spread)
            else:
                found.append(spread if isinstance(spread, Unknown) else self._unknown(element))
        return tuple(found)

    def _eval_object(self, node: Node) -> Value:
        fields: dict[str, Value] = {}
        rest = None
        for member in parts(node):
            added = self._member(member)
            if isinstance(added, Unknown):
                added = Record(rest=Unknown(added.reason))
            if isinstance(added, Record):
                if added.rest is not None:
                    # An unreadable member may override any key before it.
                    fields, rest = {}, added.rest
                fields |= added.fields
        return Record(fields, rest)

    def _member(self, member: Node) -> Value:
        """Return what one member adds to its object."""
        if member.type == "spread_element":
            return self.value(parts(member)[0])
        if member.type == "shorthand_property_identifier":
            return Record({text(member): self._name(text(member), member)})
        is_pair = member.type == "pair"
        key = part(member, "key" if is_pair else "name")
        name = self.value(parts(key)[0]) if key.type == "computed_property_name" else name_of(key)
        if not isinstance(name, str):
            return self._unknown(key)
        return Record(
            {name: self.value(part(member, "value")) if is_pair else self._unknown(member)}
        )

    def _eval_member_expression(self, node: Node) -> Value:
        if text(node) == "import.meta.env":
            return Record(self.reader.environment.process.fields | _BUILD_MODE)
        return self._property(node, text(part(node, "property")))

    def _eval_subscript_expression(self, node: Node) -> Value:
        key = self._joined([self.value(part(node, "index"))], node)
        return self._property(node, key) if isinstance(key, str) else key

    def _property(self, node: Node, key: str) -> Value:
        owner = self.value(part(node, "object"))
        if isinstance(owner, Imported):
            return Imported(owner.reason, owner.package, key)
        if isinstance(owner, tuple) and key.isdecimal():
            leading = owner[: int(key) + 1]
            if len(leading) > int(key) and not any(isinstance(v, Unknown) for v in leading):
                return leading[-1]
        if owner is None or isinstance(owner, Record | Unknown):
            return get(owner, key)
        return self._unknown(node)

    def _eval_unary_expression(self, node: Node) -> Value:
        operand = self.value(part(node, "argument"))
        if text(part(node, "operator")) != "!" or isinstance(operand, Unknown):
            return self._unknown(node)
        return not _truthy(operand)

    def _eval_ternary_expression(self, node: Node) -> Value:
        condition = self.value(part(node, "condition"))
        if isinstance(condition, Unknown):
            return Unknown(condition.reason)
        return self.value(part(node, "consequence" if _truthy(condition) else "alternative"))

    def _eval_binary_expression(self, node: Node) -> Value:
        operator, left = text(part(node, "operator")), self.value(part(node, "left"))
        if isinstance(left, Unknown):
            return Unknown(left.reason)
        decided = {"??": left is not None, "||": _truthy(left), "&&": not _truthy(left)}
        if decided.get(operator):
            return left
        right = self.value(part(node, "right"))
        if operator in decided:
            return right
        if operator == "+" and (isinstance(left, str) or isinstance(right, str)):
            return self._joined([left, right], node)
        comparable = all(isinstance(side, str | None) for side in (left, right))
        if comparable and operator in ("==", "===", "!=", "!=="):
            return (left == right) == operator.startswith("=")
        return self._unknown(node)

    def _arguments(self, node: Node) -> tuple[Value, ...]:
        arguments = node.child_by_field_name("arguments")
        listed = arguments is not None and arguments.type == "arguments"
        return tuple(map(self.value, parts(arguments))) if arguments and listed else ()

    def _eval_new_expression(self, node: Node) -> Value:
        texts = [argument for argument in self._arguments(node) if isinstance(argument, str)]
        plain = 0 < len(texts) == len(parts(node.child_by_field_name("arguments") or node)) < 3
        if text(part(node, "constructor")) != "URL" or not plain or not URL.can_parse(*texts):
            return self._unknown(node)
        url = URL(*texts)
        return Record({name: getattr(url, name) for name in _URL_PARTS}, self._unknown(node))

    def _eval_call_expression(self, node: Node) -> Value:
        callee, arguments = part(node, "function"), self._arguments(node)
        first = arguments[0] if arguments else None
        if text(callee) == "require" and isinstance(first, str):
            return self._import(first, "default", node)
        if text(callee) == "Object.freeze":
            return first
        if text(callee) == "Boolean" and not isinstance(first, Unknown):
            return _truthy(first)
        function = self.value(callee)
        if not isinstance(function, Imported):
            return self._unknown(node)
        if function.name == "defineConfig":
            return first
        if (function.package, function.name) == ("vite", "loadEnv"):
            return self.reader.environment.with_dotenv
        return Call(self._unknown(node).reason, function.package, arguments)


def _truthy(value: Value) -> bool:
    return isinstance(value, tuple) or bool(value)
