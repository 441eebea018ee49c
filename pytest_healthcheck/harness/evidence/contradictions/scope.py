"""Where a directive applies, according to its rule's ``paths`` and its headings."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from msgspec import Struct

from pytest_healthcheck.harness.evidence.contradictions.actions import terms_of
from pytest_healthcheck.harness.evidence.contradictions.directives import NO_TERMS, Terms
from pytest_healthcheck.harness.evidence.contradictions.lexicon import lexicon
from pytest_healthcheck.harness.evidence.contradictions.tokens import (
    OPENERS,
    Tokens,
    meanings,
    opens_with,
)
from pytest_healthcheck.harness.files.globs import expand_braces, fixed_folder, matches_any

_AREA_HEADINGS = {"go": "golang", "library": "sdk", "commits": "git", "commit messages": "git"}
"""Words that name an area only in a short heading."""


class Scope(Struct, frozen=True):
    globs: tuple[str, ...] = ()
    areas: Terms = NO_TERMS
    """Languages, layers and deployment stages."""
    situation: Terms = NO_TERMS
    """The words of headings that set up a special case, such as "During an incident"."""

    def under(self, heading: Tokens) -> "Scope":
        words, said = lexicon(), meanings(heading)
        named = [token for token in heading if token.meaning]
        is_special = (
            said & words.headings["situations"]
            or (opens_with(heading, *OPENERS) and not terms_of(heading) <= words.routine)
            or (len(named) > 1 and named[-1].meaning in words.headings["containers"])
            or any("/" in token.text for token in named)
        )
        areas = {_AREA_HEADINGS.get(t.text, "") for t in heading if len(heading) < 4} | said
        return Scope(
            self.globs,
            self.areas | (areas & words.areas.keys()),
            self.situation | (said - words.generic if is_special else NO_TERMS),
        )

    @property
    def is_general(self) -> bool:
        """Whether it covers most of the project's source files."""
        return not self.globs or any(
            fixed_folder(glob) in ("", "src", "lib", "app")
            and re.fullmatch(r"\*+(\.\w+)?", glob.rpartition("/")[2])
            and not re.search(r"\*/[^*]+/", glob)
            for glob in self.globs
        )

    def overlaps(self, other: "Scope") -> bool:
        """Return whether it covers some of the other scope's files."""
        suffixes = {"", *(PurePosixPath(glob).suffix for glob in self.globs)}
        samples = [
            _sample(g) + suffix * g.endswith("*") for g in other.globs for suffix in suffixes
        ]
        return not self.globs or any(matches_any(glob, samples) for glob in self.globs)

    def overrides(self, wider: "Scope") -> bool:
        """Return whether a rule for these few files is an exception to one with a wider scope."""
        headings, words = lexicon().headings, meanings(path_tokens(" ".join(self.globs)))
        is_special = bool(words & (headings["folders"] | headings["situations"]))
        return not self.is_general and (is_special or not wider.globs)

    def excludes(self, other: "Scope") -> bool:
        """Return whether the two name different languages, layers or stages."""
        kinds = lexicon().areas
        both = {kinds[area] for area in self.areas} & {kinds[area] for area in other.areas}
        return bool(both - {kinds[area] for area in self.areas & other.areas})


def scope_of(paths: Iterable[str]) -> Scope:
    globs = tuple(glob for path in paths for glob in expand_braces(path))
    if any(glob in ("**", "**/*", "*") for glob in globs):
        return Scope()
    languages = (lexicon().extensions.get(glob.rpartition(".")[2]) for glob in globs)
    return Scope(globs, frozenset(filter(None, languages)))


def path_tokens(path: str) -> Tokens:
    return lexicon().tokens(re.sub(r"[\W_]+", " ", path))


def _sample(glob: str) -> str:
    """Return a path that the glob matches."""
    path = glob.removeprefix("./").replace("**/", "")
    return re.sub(r"\*+|\?|\[[^\]]*\]", "x", path + "x" * path.endswith("/"))
