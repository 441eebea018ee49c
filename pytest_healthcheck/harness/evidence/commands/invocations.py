"""Finds the shell commands in a document, and the scripts, targets and tests that they name."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.harness.evidence.paths.mentions import Mention, in_text, logical_lines
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.text.shell import ShellCommand, commands_in, comment_in
from pytest_healthcheck.harness.text.vocabulary import data, path_words

_RUNNERS: dict[str, dict[str, Any]] = data("runners")["runners"]
_NAME = re.compile(r"\w(?:[\w:.-]*\w)?")
_TEST_ID = re.compile(r"([\w./-]+\.py)::([\w:]+)(?:\[.*)?")
_GRADLE_TASK = re.compile(r":?(?:[\w-]+:)*([\w-]+):\w+")
_DESCRIPTION = re.compile(r"\s{2,}(?![\s&|-])|\s[-–—→]\s")


class WrittenCommand(Struct, frozen=True):
    command: ShellCommand
    mention: Mention
    """Its ``folder`` is the argument of the last ``cd`` before it."""
    is_after_cd: bool
    """That ``cd`` is on the same line, so it certainly applies."""


class Invocation(Struct, frozen=True):
    kind: str
    name: str
    label: str
    """The program and the name, as in ``npm run build``."""
    folder: str = ""
    file: str = ""
    package: str = ""
    may_be_binary: bool = False


def written_commands(document: Document, sign: re.Pattern[str]) -> Iterator[WrittenCommand]:
    """Find the commands in fences, and in the code spans of text that has the ``sign``."""
    for block in document.blocks:
        if block.kind == "code" and block.language in ("", *path_words("commands", "languages")):
            folder = remark = ""
            for number, line in logical_lines(block):
                if not line or line.startswith("#"):
                    remark = line
                    continue
                mention = Mention(line, "script", number, block, comment_in(line) or remark)
                # A plain fence often describes each command in a second column.
                text = line if block.language else _DESCRIPTION.split(line)[0]
                for written in _on_line(text, replace(mention, folder=folder)):
                    folder = written.mention.folder
                    yield written
        for inline in block.inlines:
            is_candidate = "`" in inline.source and sign.search(inline.source)
            for span in inline.code_spans if is_candidate else ():
                if " " in span.text and not span.struck:
                    end = span.start + len(span.text) + 2
                    mention = in_text(span.text, "script", span, span.start, end, inline, block)
                    yield from _on_line(span.text, mention)


def _on_line(line: str, mention: Mention) -> Iterator[WrittenCommand]:
    is_after_cd = False
    for command in commands_in(line):
        if command.program == "cd" and command.words[1:]:
            mention, is_after_cd = replace(mention, folder=command.words[1]), True
        yield WrittenCommand(command, mention, is_after_cd)


def invocations_of(command: ShellCommand) -> Iterator[Invocation]:
    words = (*command.wrappers, *command.words)
    for word in words:
        if test := _TEST_ID.fullmatch(word):
            yield Invocation("test", test[2].rpartition("::")[2], word, file=test[1])
    # `uv run tox -e lint` has two runners, and `docker exec app make` has none here.
    for start, word in enumerate(words[: len(command.wrappers) + 1]):
        program = word.removeprefix("./").replace("mvnw", "mvn")
        program = "gradle" if program == "gradlew" else program
        if program in _RUNNERS:
            found = _of_runner(program, _RUNNERS[program], words[start + 1 :])
            yield from (each for each in found if _NAME.fullmatch(each.name))


def _of_runner(program: str, runner: dict[str, Any], words: Sequence[str]) -> Iterator[Invocation]:
    def listed(key: str) -> list[str]:
        return str(runner.get(key, "")).split()

    named_by = runner.get("named-by", {})
    valued = {*named_by, *listed("folder"), *listed("file"), *listed("package"), *listed("values")}
    options, arguments, pending = {}, [], list(reversed(words))
    while pending and (word := pending.pop()) != "--":
        option, has_value, value = word.partition("=")
        if option in valued:
            options[option] = value if has_value or not pending else pending.pop()
        elif word in listed("everywhere"):
            options[listed("package")[0]] = "*"
        elif not (word.startswith("-") or has_value):
            arguments.append(word)
    for option, kind in named_by.items():
        if arguments[:1] not in (["update"], ["tree"], ["install"], ["clean"]):
            for name in options.get(option, "").split(","):
                short = re.split(r"[:/(]", name)[-1 if kind == "Maven module" else 0]
                yield Invocation(kind, short, f"{program} {option} {name}")
    for argument in arguments if "from-plugins" in runner else ():
        label = f"{program} {argument}"
        if program == "gradle" and (task := _GRADLE_TASK.fullmatch(argument)):
            yield Invocation("Gradle project", task[1], label)
        yield Invocation(runner["from-plugins"], argument.lstrip(":"), label)
    has_run = bool(arguments) and arguments[0] in listed("run")
    name = "".join(arguments[has_run : has_run + 1])
    is_implied = "built-in" in runner and name not in listed("built-in")
    if has_run or is_implied or name in listed("shortcuts"):
        folder, file, package = (
            next((options[option] for option in listed(key) if option in options), "")
            for key in ("folder", "file", "package")
        )
        binaries = runner.get("binaries")
        may_be_binary = (binaries == "always" or bool(binaries and not has_run)) and ":" not in name
        label = " ".join((program, *arguments[: has_run + 1]))
        yield Invocation(runner["kind"], name, label, folder, file, package, may_be_binary)
