"""Decides whether a missing path that history does not prove dead is worth reporting."""

import posixpath
from collections import Counter
from functools import cached_property

from msgspec import Struct

from pytest_healthcheck.harness.evidence.paths import shape
from pytest_healthcheck.harness.evidence.paths.guards import (
    declared_outputs,
    guard_of,
    is_forbidden,
    is_near_outside_path,
    is_pointed_at,
)
from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.evidence.paths.neighbours import is_entry, is_enumerated
from pytest_healthcheck.harness.evidence.paths.resolver import Located, Resolver
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.blocks import Block
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile

_MIN_PLANNED = 3


class Context(Struct, frozen=True):
    """What the rest of a file says about one of its paths."""

    file: InstructionFile
    is_generic: bool
    among_existing: set[Mention]
    existing_in: Counter[Block]
    missing_in: Counter[Block]
    lasting_guards: dict[str, str]
    """By a path's last name."""
    own_diagrams: set[Block]
    """Those that start at the folder of their nested file."""
    is_foreign: bool
    """The project never had most of its paths: they are samples, plans or another project's."""


class Doubts(Struct, frozen=True, dict=True):
    tree: Tree
    inventory: Inventory
    resolver: Resolver
    briefing: Briefing
    has_history: bool
    """Whether git would know of any path that was removed."""

    @cached_property
    def outputs(self) -> frozenset[str]:
        return declared_outputs(self.briefing.files)

    def about(self, path: Located, context: Context) -> str:
        """Return the reason, if any, why a missing path is not worth reporting without proof."""
        mention, written = path.mention, path.written
        if context.is_generic and not mention.is_pointer:
            return "is in a file that was written for any project"
        if shape.is_placeholder(written) or (mention.kind == "entry" and self._is_pattern(written)):
            return "is a placeholder"
        # Claude Code follows an import whatever its sentence says.
        if mention.kind == "import" and context.file.is_memory:
            return ""
        if guard := guard_of(mention, is_cited=mention.kind == "link" and context.file.is_guidance):
            return f"is guarded by {guard!r}"
        if mention.is_pointer:
            return ""
        if path.places[0] in self.outputs and not shape.is_code(written):
            return "is an output of a skill, command or agent"
        if not self.resolver.removal(path, context.file):
            if context.is_foreign:
                return "is in a file most of whose paths are not in this project"
            if self.has_history and (doubt := self._about_unknown(path, context)):
                return doubt
        if mention.kind == "entry":
            return self._about_entry(path, context)
        return self._about_text(path, context)

    def _about_unknown(self, path: Located, context: Context) -> str:
        """Doubt a path that git never had."""
        mention, block = path.mention, path.mention.block
        if _is_vague(path, context):
            return "was never in git, and may be a sample or a module"
        if path.name.endswith(".js") and self.tree.exists(f"{path.places[0][:-3]}.ts"):
            return "is built from a TypeScript file"
        is_run = mention.kind == "script"
        if is_run and mention.folder and not self.inventory.ending_in(mention.folder):
            return "is run in a folder that is not in the project"
        is_plan = context.missing_in[block] >= _MIN_PLANNED and not context.existing_in[block]
        if is_plan and block.kind != "code":
            return "is one of several missing paths in a row, which may be a plan"
        is_supported = is_run or mention in context.among_existing
        if path.written.count("/") == 1 and not (context.file.is_memory or is_supported):
            return "was never in git, and may be a convention of any project"
        return ""

    def _about_text(self, path: Located, context: Context) -> str:
        mention = path.mention
        if _is_other_folder(path, context.file) and not self.resolver.removal(path, context.file):
            return "is a folder outside the part of the project that this file describes"
        if _has_neighbours(path, context) and _is_like_neighbours(path, context):
            return ""
        has_parent = self.resolver.has_parent(path)
        if not has_parent and is_near_outside_path(mention, context.file.document):
            return "is next to a path outside the project"
        if not (has_parent or context.file.is_guidance or context.existing_in.total() > 1):
            return "is in a file that shows no tie to this project"
        if path.written.startswith("/") and not self.resolver.removal(path, context.file):
            return "may be the address of a page"
        return "" if self._is_ours(path, context, has_parent) else "is not clearly a project path"

    def _about_entry(self, path: Located, context: Context) -> str:
        block = path.mention.block
        existing, missing = context.existing_in[block], context.missing_in[block]
        is_removed = self.resolver.removal(path, context.file)
        is_guidance = context.file.is_guidance
        if block in context.own_diagrams or (is_removed and (is_guidance or existing >= 2)):
            return ""
        if existing < 2:
            return "is in another project's layout"
        if missing > existing:
            return "is in a diagram that shows where things should go"
        is_outlier = path.mention in context.among_existing and existing >= 2 * missing
        is_expected = is_guidance or is_outlier or shape.is_code(path.written)
        return "" if is_expected else "may be empty, or made later"

    def _is_pattern(self, written: str) -> bool:
        """File-based routers have real folders such as [id], which the project shows."""
        odd = (part for part in written.split("/") if shape.has_wildcard(part))
        return not all(map(self.inventory.named, odd))

    def _is_ours(self, path: Located, context: Context, has_parent: bool) -> bool:
        """Whether more than its look says that the project should have the path.

        Most missing paths without such a sign are planned, made at run time or another project's.
        """
        mention, written, file = path.mention, path.written, context.file
        folder = posixpath.dirname(written.removeprefix("./").removesuffix("/"))
        is_file, is_cited = shape.is_file_name(written), is_pointed_at(mention)
        is_run = mention.kind == "script"
        if self.resolver.removal(path, file):
            return True
        # Nested files, skills and agents often describe a way of working, and what it produces.
        is_root = file.is_guidance and not file.folder
        if not folder:
            # Without an extension it may be a build tool's wrapper, or a downloaded program.
            if is_run:
                return is_file and file.is_guidance
            return is_cited and is_root and _is_document(path)
        if has_parent and not (is_file or is_run):
            is_nested = file.is_memory and not is_root
            return not is_nested and self._holds_code(posixpath.dirname(path.places[0]))
        # The running text of a rule, skill, command or agent is full of samples.
        is_given = file.is_memory or mention.block.depth or mention.block.kind == "row"
        if has_parent and (is_cited or is_run or (is_given and shape.is_code(written))):
            return True
        is_listed = path.is_anchored and is_entry(mention) and is_root
        if is_listed or (has_parent and file.is_guidance and shape.extension(written) == "md"):
            return True
        if self._is_misplaced(path, folder):
            return True
        # Its look is a sign only where it may have been removed unseen.
        if self.has_history or not is_root:
            return False
        if shape.is_common(shape.top_of(written)):
            return is_file or not path.is_anchored or written.endswith("/")
        return is_cited or is_run or (is_file and path.is_anchored)

    def _is_misplaced(self, path: Located, folder: str) -> bool:
        """Whether its rare name, or the folder of a source file, exists somewhere else."""
        namesakes = self.inventory.named(path.name)
        if path.is_anchored:
            return shape.is_code(path.written) and len(namesakes) == 1
        # Libraries are called chart.js, as files are.
        is_code = shape.is_code(path.written) and not path.written.endswith(".js")
        is_deeper = any(f"/{folder}/" in f"/{found}" for found in namesakes)
        return is_deeper or (is_code and bool(self.inventory.ending_in(folder)))

    def _holds_code(self, folder: str) -> bool:
        is_known = any(map(shape.is_common, folder.split("/")))
        return is_known or any(map(shape.is_code, self.tree.entries(folder)))


def _is_vague(path: Located, context: Context) -> bool:
    """Whether it is a name alone, an argument, or spelt as neither a file nor a folder."""
    kind, written = path.mention.kind, path.written
    if kind == "script" or (kind == "entry" and shape.is_code(written)):
        return False
    if context.file.is_guidance and _has_neighbours(path, context):
        return False
    if "/" not in written.removesuffix("/"):
        return not is_pointed_at(path.mention)
    if kind == "argument":
        return not (context.file.is_guidance and written.strip("./").count("/") > 1)
    return not (shape.is_file_name(written) or written.endswith("/"))


def _has_neighbours(path: Located, context: Context) -> bool:
    mention, block = path.mention, path.mention.block
    if path.has_sibling or mention in context.among_existing:
        return True
    is_half = context.existing_in[block] >= max(2, context.missing_in[block])
    return (
        is_half and path.written[-1] == "/" and is_enumerated(mention) and not is_forbidden(mention)
    )


def _is_like_neighbours(path: Located, context: Context) -> bool:
    """Lists of what a tool writes, such as README.md and config.json, mostly exist here too."""
    if path.mention.kind == "prose" and "/" not in path.written:
        return False
    is_data = shape.is_file_name(path.written) and not shape.extension(path.written, "source")
    return shape.is_code(path.written) or (context.file.is_guidance and not is_data)


def _is_document(path: Located) -> bool:
    """Whether a name without a folder is specific enough, where the text sends its reader to it."""
    if path.mention.kind == "prose":
        return False
    if path.written.endswith("/"):
        return shape.is_common(path.name)
    # A dot file is mostly the configuration that a tool reads in its user's project.
    return shape.is_sample(path.name) or not path.name.startswith(".")


def _is_other_folder(path: Located, file: InstructionFile) -> bool:
    is_inside = not file.folder or path.places[0].startswith(f"{file.folder}/")
    return not (is_inside or shape.is_file_name(path.written))
