"""Compares the versions and tools that instructions state with those of the manifests."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.harness.evidence.claims import Claim, Claims
from pytest_healthcheck.harness.evidence.manifests import Manifests
from pytest_healthcheck.harness.evidence.paths.guards import is_record
from pytest_healthcheck.harness.evidence.specificity import Specificity
from pytest_healthcheck.harness.evidence.versions.libraries import absent_libraries
from pytest_healthcheck.harness.evidence.versions.stack import (
    Requirement,
    Version,
    damaged_manifests,
    key_of,
    parse_version,
    read_stack,
)
from pytest_healthcheck.harness.files.history import History
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile
from pytest_healthcheck.harness.text.vocabulary import data, wording

_STATED = re.compile(
    r"(?<![\w./@-])(?:(?P<first>[\w.]++) )?(?P<name>[@.]?[A-Za-z][\w./-]*+)"
    r"(?P<gap>[*`]*+(?::?[*`]*+ \(?| \| )(?P<at_least>>= ?|≥ ?)?[v^~]?)"
    r"(?P<version>\d{1,3}(?:\.\d+){0,2})(?:\.x)?"
    r"(?P<plus>\+| or \w+er|以上| 이상)?(?![\w%/:-]|\.\w)",
    re.ASCII,
)
_ENTRY = re.compile(r"\W*[|*-]\W*(?:[\w ]{1,30}[*`]*[:|]\W*)?")
_MORE_VERSIONS = re.compile(r"(?:(?:, | ?/ ?)\d{1,3}(?:\.\d{1,3})?(?:\.x)?)*")
_PIN = re.compile(r"(?:==)?\d+\.\d+\.\d+")
_SERVICES = data("stack")["versions"]["services"]
_NOT_THE_PROJECTS_MANAGER = re.compile(r" -g\b|--global|\bglobal\b")


class VersionClaims(Claims, frozen=True):
    pass


class _Stack:
    def __init__(self, manifests: Manifests, requirements: Sequence[Requirement]) -> None:
        self._manifests = manifests
        self._by_name: dict[str, list[Requirement]] = {}
        for requirement in requirements:
            self._by_name.setdefault(requirement.name, []).append(requirement)
        self._nearest_to: dict[tuple[str, str], list[Requirement]] = {}
        self._names = {key_of(name): name for name in self._by_name} | data("stack")["aliases"]

    def versions_in(self, file: InstructionFile) -> Iterator[Claim]:
        found: list[tuple[str, Claim]] = []
        for at, line in _lines(file):
            for stated in _STATED.finditer(line) if re.search(r"\d", line) else ():
                name, words = self._name_of(stated)
                nearest = self._nearest(name, file)
                # A skill, command or agent speaks of other versions too, except in a list of facts.
                is_fact = file.is_guidance or _ENTRY.fullmatch(line, 0, stated.start())
                if nearest and is_fact and _is_version(stated, words) and name not in _SERVICES:
                    subject = f"{words} {stated['version']}"
                    found.append((name, Claim(subject, at, _mismatch(stated, nearest))))
        # A line that also gives the right version compares the two.
        right = {(name, claim.at) for name, claim in found if not claim.problem}
        return (
            claim for name, claim in found if not claim.problem or (name, claim.at) not in right
        )

    def tools_in(self, file: InstructionFile) -> Iterator[Claim]:
        text = file.document.text.lower() if file.is_guidance else ""
        for rivals in data("stack")["rivals"]:
            if not any(tool in text for tool in rivals):
                continue
            pattern = re.compile(rf"(?<![\w./@-])({'|'.join(rivals)})(?![\w/-]|\.\w)", re.I)
            mentions = [(at, each) for at, line in _lines(file) for each in pattern.finditer(line)]
            named = {found[1].lower() for _, found in mentions if not _is_forbidden(found)}
            used = {tool: path for tool in rivals if (path := self._sign_of(tool, rivals, file))}
            # A file that also allows the tool in use is contrasting the others with it.
            wanted = named & used.keys() or named
            for at, found in mentions if used else ():
                if (tool := found[1].lower()) in used:
                    yield Claim(tool, at)
                elif tool in wanted and _is_recommended(tool, found.string, found):
                    other, path = next(iter(used.items()))
                    yield Claim(tool, at, f"is not what the project uses: {path} shows {other}")

    def _nearest(self, name: str, file: InstructionFile) -> list[Requirement]:
        """Return those in the file's folder or below it, or else the nearest above."""
        if (name, file.folder) not in self._nearest_to:
            known = [each for each in self._by_name.get(name, ()) if each.lowest]
            below = [each for each in known if f"/{each.path}".startswith(_inside(file.folder))]
            above = ([r for r in known if posixpath.dirname(r.path) == f] for f in file.folders)
            found = below or next(filter(None, above), [])
            self._nearest_to[name, file.folder] = list({r.spec: r for r in found[::-1]}.values())
        return self._nearest_to[name, file.folder]

    def _name_of(self, stated: re.Match[str]) -> tuple[str, str]:
        """Return the manifest's name for the words before a version, and those words."""
        for words in (f"{stated['first']} {stated['name']}", stated["name"]):
            key = key_of(words)
            if name := self._names.get(key) or self._names.get(re.sub("(?:js|css)$", "", key)):
                return name, words
        return "", ""

    def _sign_of(self, tool: str, rivals: dict[str, list[str]], file: InstructionFile) -> str:
        """Return a file that shows the tool to be in use."""
        signs = (tool, *rivals[tool])
        paths = [each.path for sign in signs for each in self._by_name.get(sign, ())]
        paths += self._manifests.named(rivals[tool])
        return next((path for path in paths if _applies(path, file)), "")


def _lines(file: InstructionFile) -> Iterator[tuple[Location, str]]:
    document = file.document
    for number in range(document.body_line, len(document.lines) + 1):
        yield document.at(number), document.lines[number - 1]


def _applies(path: str, file: InstructionFile) -> bool:
    return posixpath.dirname(path) in file.folders or f"/{path}".startswith(_inside(file.folder))


def _inside(folder: str) -> str:
    return f"/{folder}/" if folder else "/"


def _is_version(stated: re.Match[str], words: str) -> bool:
    """Many packages are named after ordinary words, which a count may follow: "next 3 steps"."""
    if words.endswith(".") or wording("negation").search(stated.string[: stated.start()][-30:]):
        return False
    if wording("example", r"\W*(?:\S+ )?$").search(stated.string[: stated.start("name")][-30:]):
        return False
    if "." in stated["version"]:
        return True
    # UUID v4 is the version of a standard.
    is_marked = stated["at_least"] or stated["gap"].endswith(("v", "^", "~"))
    return (
        not words.isupper()
        if is_marked
        else (not words.islower() and stated["gap"].strip("*`") == " ")
    )


def _mismatch(stated: re.Match[str], requirements: Sequence[Requirement]) -> str:
    first = requirements[0]
    full = parse_version(stated["version"])
    is_two_part = first.name in data("stack")["versions"]["two-part"] or full[0] == 0
    # A version that is given in full repeats a pin, so a minor release makes it untrue too.
    is_pin = len(full) == 3 and all(_PIN.fullmatch(each.spec) for each in requirements)
    version: Version = full[: 1 + (is_two_part or is_pin)]
    others = re.findall(r"\d[\d.]*\d|\d", _MORE_VERSIONS.findall(stated.string, stated.end())[0])
    versions = [version, *(parse_version(other)[: len(version)] for other in others)]
    holds = any(each.allows(one) for each in requirements for one in versions)
    if stated["name"].lower() in data("stack")["versions"]["compilers"]:
        holds = holds or version > first.lowest
    if stated["plus"] or stated["at_least"]:
        # "18+" is true of any later version, unless the manifest declares a higher minimum.
        floors = [each for each in requirements if each.spec.startswith(">")]
        holds = holds or (not floors and any(each.lowest >= version for each in requirements))
        first = (*floors, first)[0]
    return "" if holds else f"disagrees with {first.path}, which has {first.name} {first.spec}"


def _is_forbidden(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 30) : found.start()]
    return bool(wording("negation").search(re.split(r"[.;:,] ", before)[-1]))


def _is_recommended(tool: str, line: str, found: re.Match[str]) -> bool:
    if wording("negation").search(line) or _NOT_THE_PROJECTS_MANAGER.search(line):
        return False
    # npm is also the registry, and runs the scripts of any project.
    return tool != "npm" or bool(re.match(r" (?:install|ci|i)\b", line[found.end() :]))


def _unless_past(claim: Claim, file: InstructionFile) -> Claim:
    blocks = file.document.blocks if claim.problem else ()
    if any(claim.at.line in block.lines and is_record(block) for block in blocks):
        return replace(claim, problem="", excuse="is in a record of past changes")
    return claim


@gatherer
def check_versions(
    briefing: Briefing, specificity: Specificity, manifests: Manifests, history: History
) -> VersionClaims:
    requirements = list(read_stack(manifests))
    stack = _Stack(manifests, requirements)
    own = [file for file in briefing.files if specificity.of(file) != "generic"]
    files = [file for file in own if file.is_guidance or specificity.of(file) == "specific"]
    claims = ((f, claim) for f in files for claim in (*stack.versions_in(f), *stack.tools_in(f)))
    guidance = [file for file in files if file.is_guidance]
    libraries = absent_libraries(guidance, requirements, manifests, history)
    damaged = (
        Claim(path, Location(path), excuse="does not parse, so its versions were not compared")
        for path in damaged_manifests(manifests, requirements)
    )
    stated = (_unless_past(claim, file) for file, claim in claims)
    return VersionClaims((*stated, *libraries, *damaged))
