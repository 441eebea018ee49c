"""Weighs the evidence on each path that a file names: pointers, history, neighbours, its look."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice
from pathlib import PurePosixPath

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.evidence.claims import Claim
from pytest_healthcheck.harness.evidence.paths import shape
from pytest_healthcheck.harness.evidence.paths.doubts import Context, Doubts
from pytest_healthcheck.harness.evidence.paths.guards import (
    guard_of,
    is_forbidden,
    is_pointed_at,
    is_record,
    lasting_guard_of,
)
from pytest_healthcheck.harness.evidence.paths.locator import Locator
from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.evidence.paths.neighbours import among_existing, is_entry
from pytest_healthcheck.harness.evidence.paths.resolver import Located, Resolver
from pytest_healthcheck.harness.files.history import History, Removal, describe
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile

_MAX_UNKNOWN_PATHS = 5
"""So few say nothing about their file."""
_MIN_QUEUE_COMMITS = 5
_MAX_SAMPLED = 50


class PathJudge(Struct, frozen=True, dict=True):
    tree: Tree
    inventory: Inventory
    history: History
    locator: Locator
    resolver: Resolver
    doubts: Doubts

    def claims(
        self, mentions: Iterable[Mention], file: InstructionFile, is_generic: bool = False
    ) -> list[Claim]:
        """Judge the mentions that are paths. In a generic file, only history counts."""
        limit = self.tree.limits.paths
        if len(listed := list(islice(mentions, limit + 1))) > limit:
            raise CheckError(f"{file.document.path} names more than {limit:,} paths (limits.paths)")
        paths = self.resolver.locate_all(listed, file)
        missing = [path for path in paths if not path.exists]
        context = Context(
            file,
            is_generic,
            among_existing({path.mention: path.exists for path in paths}),
            Counter(path.mention.block for path in paths if path.exists),
            Counter(path.mention.block for path in missing),
            {path.name: guard for path in missing if (guard := lasting_guard_of(path.mention))},
            {path.mention.block for path in paths if path.mention.written == f"{file.folder}/"},
            len(missing) > _MAX_UNKNOWN_PATHS and self._is_foreign(paths, file),
        )
        judged = [(path, self._claim(path, context)) for path in paths]
        dead = {path: self._places(path, file) for path, claim in judged if claim.problem}
        # A dead folder is one finding, not one for each path in it.
        folders = set(chain.from_iterable(dead.values()))
        return [
            claim
            for path, claim in judged
            if path not in dead or folders.isdisjoint(dead[path][0].parents)
        ]

    def _places(self, path: Located, file: InstructionFile) -> list[PurePosixPath]:
        """Return where the text puts it, and then where git had it."""
        removal = self.resolver.removal(path, file)
        gone = removal.path.removesuffix("/") if removal else path.places[0]
        return [*map(PurePosixPath, (gone if gone in path.places else path.places[0], gone))]

    def _claim(self, path: Located, context: Context) -> Claim:
        file = context.file
        subject, at = self._subject(path, file), file.document.at(path.mention.line)
        if path.exists:
            return Claim(subject, at)
        if excuse := self._excuse(path, context):
            return Claim(subject, at, excuse=excuse)
        removal = self.resolver.removal(path, file)
        mention = path.mention
        if removal and self._is_refilled(removal):
            return Claim(subject, at, excuse="is a folder that may be empty for now")
        if removal and self.history.predates(
            removal.commit, file.document, at.line or 1, path.name
        ):
            guard = guard_of(mention)
            if guard and (mention.kind == "entry" or "/" not in path.written):
                return Claim(subject, at, excuse=f"is guarded by {guard!r}")
            if is_forbidden(mention) and guard and not self.history.destination(removal):
                return Claim(subject, at, excuse="was removed, and the text advises against it")
            is_doubted = guard or _may_be_route(path) or self._may_be_pattern(path, removal, file)
            is_proven = not is_doubted and self._is_gone_for_good(removal)
            return Claim(subject, at, self._absence(path, file), is_proven)
        if removal and self._is_remark(path, removal, context):
            return Claim(subject, at, excuse="was already gone when this line was written")
        if doubt := self.doubts.about(path, context):
            return Claim(subject, at, excuse=doubt)
        if file.is_guidance and _is_unlike_neighbours(path, context):
            evidence = ", unlike most of the paths listed with it"
            return Claim(subject, at, self._absence(path, file, evidence), is_proven=True)
        # An open task may be to write the file that it links to.
        is_task = mention.kind == "link" and mention.before.startswith("[ ] ")
        # A rule loads without its import.
        is_rule = mention.kind == "import" and self._is_rule(path.written)
        is_proven = file.is_guidance and mention.is_pointer and not (is_task or is_rule)
        return Claim(subject, at, self._absence(path, file), is_proven)

    def _is_rule(self, path: str) -> bool:
        return path.startswith(".claude/rules/") and self.tree.exists(path)

    def _is_remark(self, path: Located, removal: Removal, context: Context) -> bool:
        """Whether a line that is younger than the removal may be about what used to be."""
        if path.mention.kind not in ("code", "prose") or _is_in_use(path, context):
            return False
        successor = self.history.destination(removal).removesuffix("/")
        is_known = (removal.commit, context.file.document.path) in self._edits
        is_replaced = bool(successor) and successor in path.mention.block.text.source
        return is_known or is_replaced or is_forbidden(path.mention)

    @cached_property
    def _edits(self) -> set[tuple[str, str]]:
        """Each commit with each document that it changed."""
        return {(c.commit, c.path) for c in self.history.changes if c.path.endswith(".md")}

    def _is_foreign(self, paths: list[Located], file: InstructionFile) -> bool:
        own = {path.written for path in paths if path.exists or self.resolver.removal(path, file)}
        return len({path.written for path in paths} - own) > max(len(own), _MAX_UNKNOWN_PATHS)

    def _subject(self, path: Located, file: InstructionFile) -> str:
        """In a nested file it starts at the root: each package has its own ``src/index.ts``."""
        if not file.folder or path.exists:
            return path.written
        if removal := self.resolver.removal(path, file):
            return removal.path
        is_placed = path.is_anchored or path.mention.is_pointer
        return path.places[0] + "/" * path.written.endswith("/") if is_placed else path.written

    def _excuse(self, path: Located, context: Context) -> str:
        """Return the reason, if any, why the path need not exist whatever the evidence."""
        places = path.places
        if any(map(self.locator.is_absent_by_design, places)):
            return "is git-ignored or built"
        if any(map(self.history.is_outside_checkout, places)):
            return "is outside the sparse checkout"
        if guard := context.lasting_guards.get(path.name):
            return f"is guarded by {guard!r}"
        if is_record(path.mention.block) and not path.mention.is_pointer:
            return "is in a record of past changes"
        is_read = shape.is_file_name(places[0]) and is_pointed_at(path.mention)
        is_output = shape.is_work_product(places[0]) and (not is_read or "/_working/" in places[0])
        return "is created during work" if is_output else ""

    def _may_be_pattern(self, path: Located, removal: Removal, file: InstructionFile) -> bool:
        """Whether it may stand for any document of its name, or for a folder that a task fills."""
        is_exact = removal.path.removesuffix("/") in path.places
        is_deleted = not self.history.destination(removal)
        if file.is_guidance:
            is_document_name = "/" not in path.written and not shape.is_code(path.written)
            return is_deleted and is_document_name and not is_exact
        return not is_exact or (is_deleted and removal.path.endswith("/"))

    def _is_gone_for_good(self, removal: Removal) -> bool:
        """Data may be made again at run time, and git records an emptied folder as removed."""
        if shape.is_file_name(removal.path) or self.history.destination(removal):
            return True
        files = self.history.removed_from(removal.path) if removal.path.endswith("/") else ()
        return any(map(shape.is_code, files))

    def _is_refilled(self, removal: Removal) -> bool:
        """Whether it is a folder without code that held only a placeholder, or was a queue."""
        files = [*self.history.removed_from(removal.path)] if removal.path.endswith("/") else []
        if not files or any(shape.is_code(file) or file.endswith("SKILL.md") for file in files):
            return False
        removals = self.history.removals
        commits = {gone.commit for file in files[:_MAX_SAMPLED] for gone in removals(file)[:1]}
        is_single = len(files) == 1 and not shape.extension(files[0], "configuration")
        is_placeholder = is_single and not self.history.destination(removal)
        return is_placeholder or len(commits) >= _MIN_QUEUE_COMMITS

    def _absence(self, path: Located, file: InstructionFile, evidence: str = "") -> str:
        if removal := self.resolver.removal(path, file):
            moved = describe(removal.commit, "moved", onward := self.history.destination(removal))
            # An import that is written from the root would seem to have moved to itself.
            return f"resolves to {removal.path}, which {moved}" if onward == path.written else moved
        if path.mention.kind == "import" and self.tree.exists(path.written):
            fixed = posixpath.relpath(path.written, file.document.folder)
            return f"resolves to {path.places[0]}, which does not exist; write @{fixed}"
        return self.locator.absence(path.places[0]).replace(" exist", f" exist{evidence}", 1)


def _may_be_route(path: Located) -> bool:
    """Whether it is spelt as ``/admin/`` is."""
    is_rooted = path.written.startswith("/") and not path.mention.is_pointer
    return is_rooted and not shape.top_of(path.written)


def _is_unlike_neighbours(path: Located, context: Context) -> bool:
    """Whether its neighbours prove it. Data, documents and folders are often made later."""
    mention, block = path.mention, path.mention.block
    if mention.is_pointer or not (is_entry(mention) and mention in context.among_existing):
        return False
    if mention.kind != "entry":
        return path.is_anchored and shape.is_code(path.written)
    # A diagram with many gaps shows where things should go, more than where they are.
    is_accurate = context.existing_in[block] >= 2 * context.missing_in[block]
    return is_accurate and shape.is_code(path.written)


def _is_in_use(path: Located, context: Context) -> bool:
    """Whether it is listed or cited, and so is not a remark about what used to be."""
    mention = path.mention
    if is_forbidden(mention):
        return False
    # Such a remark mostly goes on to name the successor.
    is_step = mention.block.depth and not context.existing_in[mention.block]
    if is_step and shape.top_of(path.written):
        return True
    return is_entry(mention) or is_pointed_at(mention) or mention in context.among_existing


@gatherer
def make_path_judge(
    tree: Tree, inventory: Inventory, history: History, locator: Locator, briefing: Briefing
) -> PathJudge:
    resolver = Resolver(tree, inventory, history, locator)
    doubts = Doubts(tree, inventory, resolver, briefing, has_history=history.has_all_commits)
    return PathJudge(tree, inventory, history, locator, resolver, doubts)
