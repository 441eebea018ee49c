"""Looks for the flags that are given to one of the project's scripts in that script."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches

from pytest_healthcheck.core.textfile import FileUnreadable
from pytest_healthcheck.harness.evidence.claims import Claim
from pytest_healthcheck.harness.evidence.commands.invocations import written_commands
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.model.briefing import InstructionFile

_FLAG = re.compile(r"--([a-z][\w-]+)")


def unknown_flags(file: InstructionFile, tree: Tree) -> Iterator[Claim]:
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
        text = _text_of([path, *(f"{path}/{name}" for name in tree.entries(path))], tree)
        known = {
            flag for flag in (*flags, "help") if re.search(rf"""(?:--|["']){flag}\b(?!-)""", text)
        }
        if len(known) > max(1, len(flags) / 2):
            for flag in sorted(flags.keys() - known - {"help"}):
                similar = get_close_matches(flag, _FLAG.findall(text), 1)
                hint = f" (renamed to --{similar[0]}?)" if similar else ""
                yield Claim(f"--{flag}", file.document.at(flags[flag]), f"is not in {path}{hint}")


def _text_of(paths: Iterable[str], tree: Tree) -> str:
    texts = []
    for path in paths:
        with suppress(FileUnreadable):
            texts.append(tree.read(path).text)
    return "\n".join(texts)
