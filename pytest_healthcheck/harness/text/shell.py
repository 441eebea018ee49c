"""Reads shell commands far enough to see which files they use. Nothing is run."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from pytest_healthcheck.harness.text.vocabulary import path_words

_TOKEN = re.compile(
    r"""(?P<comment>\#.*)|(?P<end>&&|\|\||[;|&()])|(?P<redirect>\d?>>?&?\s*[^\s;|&)]*)"""
    r"""|(?P<word>(?:"[^"]*"|'[^']*'|\$\([^()]*\)|\\.|[^\s;|&()])+)"""
)
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'|\\( )""")
_ASSIGNMENT = re.compile(r"\w+=")
_PROJECT_FOLDER = re.compile(
    r"(?:\$\{?(?:env:)?CLAUDE_PROJECT_DIR(?::?-[^}]*)?\}?|%CLAUDE_PROJECT_DIR%"
    r"|\$\(git rev-parse --show-toplevel\))(?=[/\\]|$)"
)
_INLINE_CODE = ("-c", "-e", "-m", "-p", "-lc", "--eval", "-Command")


class ShellCommand(Struct, frozen=True):
    words: tuple[str, ...]
    """The program and its arguments, without quotes, assignments or wrappers such as sudo."""
    wrappers: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def shell_code(self) -> str:
        """The code passed to a shell, as in ``bash -c CODE``."""
        is_shell = self.program.rpartition("/")[2] in ("bash", "sh", "zsh")
        given = (word for option, word in pairwise(self.words) if option in ("-c", "-lc"))
        return next(given, "") if is_shell else ""

    @property
    def script(self) -> str:
        """The file that it runs: a program given by path, or an interpreter's argument."""
        if self.program.rpartition("/")[2].lower() not in path_words("commands", "interpreters"):
            is_file = re.search(r"[/\\]", self.program) or (self.wrappers and "." in self.program)
            return self.program if is_file else ""
        for previous, word in pairwise(self.words):
            if word in _INLINE_CODE:
                break
            is_option = word.startswith("-") or previous in path_words(
                "commands", "wrapper-options"
            )
            if word != "run" and not is_option:
                return word
        return ""


def commands_in(line: str) -> Iterator[ShellCommand]:
    words: list[str] = []
    outputs: list[str] = []
    for token in _TOKEN.finditer(f"{line}\n;"):
        if token.lastgroup == "word":
            words.append(_QUOTED.sub(lambda part: part[part.lastindex or 0], token[0]))
        elif token.lastgroup == "redirect":
            outputs.append(token[0].lstrip("0123456789>& "))
        elif token.lastgroup == "end" and words:
            yield command_of(words, outputs)
            words, outputs = [], []


def command_of(words: Sequence[str], outputs: Sequence[str] = ()) -> ShellCommand:
    wrappers: list[str] = []
    start = 0
    for previous, word in pairwise(("", *words)):
        is_option = word.startswith("-") or previous in path_words("commands", "wrapper-options")
        if word in path_words("commands", "wrappers") or (wrappers and is_option):
            wrappers.append(word)
        elif not (_ASSIGNMENT.match(word) or word in ("$", "then", "do", "else")):
            break
        start += 1
    return ShellCommand(tuple(words[start:]), tuple(wrappers), tuple(outputs))


def comment_in(line: str) -> str:
    return next((token[0] for token in _TOKEN.finditer(line) if token.lastgroup == "comment"), "")


def from_project_folder(word: str) -> str:
    """Rewrite a path that starts at $CLAUDE_PROJECT_DIR, or the like, as a relative one."""
    folder = _PROJECT_FOLDER.match(word)
    return f".{word[folder.end() :]}" if folder else word
