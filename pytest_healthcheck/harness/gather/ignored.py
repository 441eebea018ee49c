"""What git ignores, by the project's .gitignore files."""

import contextlib
import re
import warnings

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import Unreadable
from pytest_healthcheck.harness.gather.tree import Tree

_Rule = tuple[re.Pattern[str], bool]


class GitIgnore:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._rules: dict[str, list[_Rule]] = {}
        self._texts: dict[str, str] = {}
        self._verdicts: dict[str, bool] = {}

    def ignores(self, path: str) -> bool:
        """Judge a path, which need not exist. A folder's ends in a slash."""
        ends = [slash.end() for slash in re.finditer("/", path)]
        # Git never looks into an ignored folder, whatever a later rule says.
        return any(self._matches(path[:end]) for end in (*ends, len(path)))

    def ignores_content(self, folder: str) -> bool:
        """Whether a fresh clone lacks the folder, because it or the files in it are ignored."""
        # A rule for all files of one type says nothing about this folder.
        names = [name for name in ("any", "any.md", "any.json") if not self.ignores(name)]
        # But `data/*.db` does.
        rests = self._text_in("").split(f"{folder}/*.")[1:]
        own = (f"any.{ending}" for rest in rests for ending in rest.split(maxsplit=1)[:1])
        names += [name for name in own if not self.ignores(name)]
        return self.ignores(f"{folder}/") or any(self.ignores(f"{folder}/{name}") for name in names)

    def _matches(self, path: str) -> bool:
        if path not in self._verdicts:
            starts = [0, *(slash.end() for slash in re.finditer("/(?!$)", path))]
            verdicts = (
                ignored
                for start in reversed(starts)
                for pattern, ignored in self._rules_in(path[:start])
                if pattern.search(path[start:])
            )
            self._verdicts[path] = next(verdicts, False)
        return self._verdicts[path]

    def _rules_in(self, folder: str) -> list[_Rule]:
        """Give a folder's rules, the last and strongest first."""
        if folder not in self._rules:
            lines = self._text_in(folder).split("\n")
            self._rules[folder] = [rule for line in reversed(lines) if (rule := _own_rule(line))]
        return self._rules[folder]

    def _text_in(self, folder: str) -> str:
        if folder not in self._texts:
            try:
                self._texts[folder] = self._tree.read(f"{folder}.gitignore").text
            except Unreadable:
                self._texts[folder] = ""
        return self._texts[folder]


def _own_rule(line: str) -> _Rule | None:
    """Match what a line names, and nothing below it: ``!app`` exempts no ``app/build``."""
    return compile_line(line, end="" if line.rstrip().rstrip("/").endswith("**") else "/?$")


def compile_line(line: str, end: str = "") -> _Rule | None:
    """Give a line's pattern, and whether it ignores or exempts. None, if it is no pattern."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # A class such as [a--] makes `re` warn about its own future, which is nothing to the user.
    with contextlib.suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
        regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(line)
        if regex is not None and ignores is not None:
            return re.compile(f"(?:{regex}){end}"), ignores
    return None


@gatherer
def read_gitignore(tree: Tree) -> GitIgnore:
    return GitIgnore(tree)
