"""What git history says about the project: which change removed a file, and what came before."""

import math
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cached_property

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import decode
from pytest_healthcheck.harness.files.git import Git, GitCall, GitError
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document

UNCOMMITTED = "uncommitted"
"""In place of a commit's id."""

_DIFF = ("-r", "-z", "--relative", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_CHANGES = (*_DIFF, "--no-renames", "--diff-filter=DM")
_READ = ("cat-file", "--batch", "--buffer")
_READ_SIZES = ("cat-file", "--batch-check", "--buffer")
_RAW_ENTRY = re.compile(r":\d+ \d+ (\w+) (\w+) (\w)\0([^\0]*)\0|(\w+)\0")
_RENAME = re.compile(r"R\d+\0([^\0]*)\0([^\0]*)\0")
_INDEX_ENTRY = re.compile(r"(\w) 1[02]\d+ (\w+) 0\t([^\0]*)\0")
_BLOB_HEADER = re.compile(rb"(\w+) blob (\d+)\n")
_BLOBS_PER_CALL = 2000
_MIN_COMMITS_PER_PROCESS = 500
_MAX_PROCESSES = 4
_MAX_MOVES = 5
_CONTEXT_LENGTH = 30


class Change(Struct, frozen=True):
    """A file that a commit modified or deleted."""

    commit: str
    path: str
    old_blob: str
    new_blob: str
    """Empty if it was deleted."""


class Removal(Struct, frozen=True):
    commit: str
    path: str
    """A folder's ends in a slash."""


class History:
    """Git compares the commits in the background, and only a suspect has to wait for that."""

    def __init__(self, tree: Tree, cleanup: ExitStack) -> None:
        self._tree, self._git = tree, Git(tree.root, tree.limits.git_seconds)
        self._cleanup = cleanup
        self._renames: dict[str, dict[str, str]] = {}
        self._old_texts: dict[tuple[str, str], str] = {}
        self.gap = ""
        """What is missing from the history, if anything."""
        commits = self._list_commits()
        self.has_all_commits = not self.gap
        self._listing = self._start("ls-files", "-z", "-t", "--stage") if commits else None
        self._comparisons = self._start_comparisons(commits) if commits else []

    @cached_property
    def changes(self) -> list[Change]:
        """The newest first, starting with the staged ones."""
        output = _as_text(b"".join(map(self._output, self._comparisons)))
        commit, found = UNCOMMITTED, []
        for old, new, status, path, header in _RAW_ENTRY.findall(output):
            if header:
                commit = header
            else:
                found.append(Change(commit, path, old, "" if status == "D" else new))
        return found

    @cached_property
    def changes_by_path(self) -> Mapping[str, list[Change]]:
        by_path: dict[str, list[Change]] = {}
        for change in self.changes:
            by_path.setdefault(change.path, []).append(change)
        return by_path

    def removals(self, path: str) -> list[Removal]:
        """Find the missing files and folders whose path is, or ends in, this one. Newest first."""
        path = path.removesuffix("/")
        return [
            removal
            for removal in self._removals_by_name.get(posixpath.basename(path), ())
            if f"/{removal.path}".removesuffix("/").endswith(f"/{path}")
            and not self._tree.exists(removal.path.removesuffix("/"))
        ]

    def removed_from(self, folder: str) -> Iterator[str]:
        return (path for path in self._removed_files if path.startswith(folder))

    def is_outside_checkout(self, path: str) -> bool:
        """Whether a sparse checkout leaves out the file or folder."""
        return path in self._sparse

    @property
    def is_sparse(self) -> bool:
        return bool(self._sparse)

    def destination(self, removal: Removal) -> str:
        """Return where a removed file or folder is today, or "" if it is gone."""
        for _ in range(_MAX_MOVES):
            path = self._moved_to(removal)
            if not path or self._tree.exists(path.removesuffix("/")):
                return path
            if not (later := [each for each in self.removals(path) if each.path == path]):
                break
            removal = later[0]
        return ""

    def predates(self, commit: str, document: Document, line: int, words: str) -> bool:
        """Whether the words, and the text around them on their line, were there before a commit."""
        text = _squeezed("".join(document.lines[line - 1 : line]))
        start = text.find(words)
        if start >= 0:
            text = text[max(0, start - _CONTEXT_LENGTH) : start + len(words) + _CONTEXT_LENGTH]
        paths = {document.path, self._tree.resolved(document.path) or document.path}
        return any(text in self._text_before(commit, path) for path in paths)

    def old_versions(self, changes: Sequence[Change]) -> Iterator[tuple[Change, bytes]]:
        """Read the files as they were before the changes, up to limits.history-bytes in all."""
        room = self._tree.limits.history_bytes
        ahead: Iterable[tuple[Change, bytes]] = ()
        for start in range(0, len(changes), _BLOBS_PER_CALL):
            batch = {each.old_blob: each for each in changes[start : start + _BLOBS_PER_CALL][::-1]}
            sizes = self._run(*_READ_SIZES, stdin="\n".join(batch).encode())
            wanted = []
            for blob, size in reversed(_BLOB_HEADER.findall(sizes)):
                if int(size) <= self._tree.limits.file_bytes and (room := room - int(size)) >= 0:
                    wanted.append(blob)
            # Git reads this batch while the one before it is searched.
            ready, ahead = ahead, self._blobs(self._start(*_READ, stdin=b"\n".join(wanted)), batch)
            yield from ready
            if room < 0:
                break
        yield from ahead
        if room < 0:
            self.gap = "older versions of files were not searched (limits.history-bytes)"

    def _blobs(self, call: GitCall, batch: dict[str, Change]) -> Iterator[tuple[Change, bytes]]:
        output, end = self._output(call), -1
        while header := _BLOB_HEADER.match(output, end + 1):
            end = header.end() + int(header[2])
            yield batch[header[1].decode()], output[header.end() : end]

    def new_version(self, change: Change) -> bytes:
        return self._run("cat-file", "blob", change.new_blob) if change.new_blob else b""

    def _list_commits(self) -> list[bytes]:
        limit = self._tree.limits.history_commits
        try:
            is_shallow = self._git.run("rev-parse", "--is-shallow-repository").startswith(b"true")
            options = ("--ignore-missing", f"--max-count={limit + 1}")
            commits = self._git.run("rev-list", *options, "HEAD", "--").splitlines(keepends=True)
        except GitError as error:
            self.gap = f"no git history: {error}"
            return []
        if len(commits) > limit:
            self.gap = f"only the last {limit:,} commits were read (limits.history-commits)"
        elif is_shallow:
            self.gap = "shallow clone: older renames and removals are unknown"
        elif not commits:
            self.gap = "no git history: there is no commit"
        return commits[:limit]

    def _start_comparisons(self, commits: list[bytes]) -> list[GitCall]:
        """Give each core a run of commits, since neighbours have most objects in common."""
        processes = min(os.cpu_count() or 1, _MAX_PROCESSES)
        size = max(math.ceil(len(commits) / processes), _MIN_COMMITS_PER_PROCESS)
        runs = (b"".join(commits[start : start + size]) for start in range(0, len(commits), size))
        return [
            self._start("diff-index", "--cached", *_CHANGES, "HEAD", "--"),
            *(self._start("diff-tree", "--stdin", *_CHANGES, stdin=run) for run in runs),
        ]

    @cached_property
    def _index(self) -> str:
        return _as_text(self._output(self._listing)) if self._listing else ""

    @cached_property
    def _sparse(self) -> set[str]:
        skipped = re.findall(r"\0S [^\t]*\t([^\0]*)", f"\0{self._index}")
        return {each.removesuffix("/") for path in skipped for each in _with_folders(path)}

    @cached_property
    def _removed_files(self) -> dict[str, str]:
        """The commit that last removed each."""
        # A tracked file that is not on the disk was deleted, and that is not staged yet.
        commits = {
            path: UNCOMMITTED
            for tag, _, path in _INDEX_ENTRY.findall(self._index)
            if tag != "S" and (parts := path.rpartition("/"))[2] not in self._tree.entries(parts[0])
        }
        for change in self.changes:
            if not change.new_blob:
                commits.setdefault(change.path, change.commit)
        return commits

    @cached_property
    def _removals_by_name(self) -> dict[str, list[Removal]]:
        by_name: dict[str, list[Removal]] = {}
        seen: set[str] = set()
        for file, commit in self._removed_files.items():
            for path in set(_with_folders(file)) - seen:
                seen.add(path)
                name = posixpath.basename(path.removesuffix("/"))
                by_name.setdefault(name, []).append(Removal(commit, path))
        return by_name

    def _moved_to(self, removal: Removal) -> str:
        commit, path = removal.commit, removal.path
        if commit not in self._renames:
            command = ("diff-index", "--cached") if commit == UNCOMMITTED else ("diff-tree",)
            options = (*_DIFF, "-M", "--name-status", "--diff-filter=R")
            output = self._run(*command, *options, "HEAD" if commit == UNCOMMITTED else commit)
            self._renames[commit] = dict(_RENAME.findall(_as_text(output)))
        renames = self._renames[commit]
        if not path.endswith("/"):
            return renames.get(path, "")
        folders = Counter(
            new.removesuffix(old[len(path) :])
            for old, new in renames.items()
            if old.startswith(path) and new.endswith(old[len(path) - 1 :])
        )
        return max(folders, key=folders.__getitem__, default="")

    def _text_before(self, commit: str, path: str) -> str:
        if (commit, path) not in self._old_texts:
            name = f"{'HEAD' if commit == UNCOMMITTED else commit + '^'}:./{path}"
            output = self._run(*_READ, stdin=name.encode("utf-8", "surrogateescape"))
            self._old_texts[commit, path] = _squeezed(decode(output.partition(b"\n")[2]).text)
        return self._old_texts[commit, path]

    def _run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self._output(self._git.start(*arguments, stdin=stdin))

    def _start(self, *arguments: str, stdin: bytes = b"") -> GitCall:
        return self._cleanup.enter_context(closing(self._git.start(*arguments, stdin=stdin)))

    def _output(self, call: GitCall) -> bytes:
        try:
            return call.output()
        except GitError as error:
            self.gap = f"git history is incomplete: {error}"
            return b""


def describe(commit: str, verb: str, successor: str) -> str:
    """Say what a commit did, as in "was moved to src/b.py in 3f2a1c9"."""
    when = "an uncommitted change" if commit == UNCOMMITTED else commit[:7]
    return f"was {verb} to {successor} in {when}" if successor else f"was removed in {when}"


def _as_text(output: bytes) -> str:
    return output.decode("utf-8", "surrogateescape")


def _with_folders(path: str) -> list[str]:
    return [path, *(path[: slash.end()] for slash in re.finditer("/", path))]


def _squeezed(text: str) -> str:
    return " ".join(text.split())


@gatherer
def open_history(tree: Tree, cleanup: ExitStack) -> History:
    return History(tree, cleanup)
