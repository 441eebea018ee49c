"""Looks for the flags that are given to one of the project's scripts in that script."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches

from pytest_healthcheck.core.textfile import FileUnreadable
from pytest_healthcheck.harness.evidence.claims import Claim
from pytest_healthcheck.harness.evidence.commands.invocations import written_commands
from pytest_healthcheck.harness.files.history import Change, History, describe
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.briefing import InstructionFile

_FLAG = re.compile(r"--([a-z][\w-]+)")


def flags_in(file: InstructionFile, tree: Tree, history: History) -> Iterator[Claim]:
    if " --" not in file.document.text or not _FLAG.search(file.document.text):
        return
    lines: dict[str, dict[str, int]] = {}
    for written in written_commands(file.document, _FLAG):
        # Flags after an escaped quotation mark belong to a command within the command.
        if '\\"' in written.mention.written:
            continue
        words, mention = written.command.words, written.mention
        script = "".join(words[2:3]) if words[:2] == ("go", "run") else written.command.script
        places = (join(base, posixpath.join(mention.folder, script)) for base in file.folders)
        if script and (path := next((p for p in places if p and tree.exists(p)), None)):
            for found in filter(None, map(_FLAG.match, words[words.index(script) :])):
                lines.setdefault(path, {}).setdefault(found[1], mention.line)
    for path, flags in lines.items():
        yield from _judged(path, flags, file.document, tree, history)


def _judged(
    path: str, lines: dict[str, int], document: Document, tree: Tree, history: History
) -> Iterator[Claim]:
    paths = [path, *(f"{path}/{name}" for name in tree.entries(path))]
    text, flags = _text_of(paths, tree), lines.keys() - {"help"}
    known = {flag for flag in (*flags, "help") if re.search(rf"""(?:--|["']){flag}\b(?!-)""", text)}
    # A script that has few of its flags hands them on, or has them made by a library.
    declares_flags = len(known) > max(1, len(lines) / 2)
    for flag in sorted(flags):
        subject, at = f"--{flag}", document.at(lines[flag])
        if flag in known:
            yield Claim(subject, at)
            continue
        similar = get_close_matches(flag, _FLAG.findall(text), 1)
        hint = f" (renamed to --{similar[0]}?)" if similar else ""
        change = None if declares_flags else _last_change_with(flag, paths, history)
        if declares_flags:
            yield Claim(subject, at, f"is not in {path}{hint}")
        elif change and history.predates(change.commit, document, lines[flag], subject):
            yield Claim(subject, at, f"{describe(change.commit, '', '')} ({change.path}){hint}")
        else:
            yield Claim(subject, at, excuse=f"is not in {path}, which may hand it on")


def _last_change_with(flag: str, paths: list[str], history: History) -> Change | None:
    changes = [change for path in paths for change in history.changes_by_path.get(path, ())]
    declared = re.compile(rf"--{flag}\b(?!-)".encode())
    versions = history.old_versions(changes)
    return next((change for change, content in versions if declared.search(content)), None)


def _text_of(paths: Iterable[str], tree: Tree) -> str:
    texts = []
    for path in paths:
        with suppress(FileUnreadable):
            texts.append(tree.read(path).text)
    return "\n".join(texts)
