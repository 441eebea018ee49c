"""What the spelling of a word says: whether it can be a path in the project, and which."""

import posixpath
import re

from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.text.shell import from_project_folder
from pytest_healthcheck.harness.text.vocabulary import path_words, wording

_PLACE_IN_FILE = re.compile(r"(?<=\w)(?:::?[\w.:,~–-]+(?:\(\))?|#[\w-]+)$")
# File-based routers have folders such as (shop), @modal and [id].
_PATH = re.compile(r"(?:[\w./+-]|(?<=/)@|(?<![^/])\([\w-]+\)(?=/))+")
_ROUTE_PARAMETER = re.compile(r"(?<=/)\[[a-z]\w*\](?=/(?:[^/]+/)*(?:page|route|layout)\.[jt]sx?$)")
_LINK = re.compile(r"[^:<>{}\[\]$*%|…\\~]+")
_ENDING = re.compile(
    r"_[^_]|\.(?:test|spec|d|stories|module|config|g|e2e)\."
    r"|(?:\.\w+)+(?<!rc)\.(?:[jt]sx?|cs|dart|go|py|s?css|swift|vue)$"
)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|in|me|sh|rs|land)/|localhost/|www\.")


def path_of(mention: Mention) -> str | None:
    """Return the path that is written, without a line or anchor. None if it is not a path."""
    text = from_project_folder(mention.written).removeprefix("${CLAUDE_SKILL_DIR}/")
    if mention.kind == "code" and text.startswith("@") and extension(text) == "md":
        text = text[1:]
    if "\\" in text and extension(text):
        text = text.replace("\\", "/")
    text = (
        _PLACE_IN_FILE.sub("", text)
        if extension(text.partition(":")[0].partition("#")[0])
        else text
    )
    # Go writes a folder with all below it as `folder/...`.
    text = text.removesuffix("...") if text.startswith("./") and text.endswith("/...") else text
    form = _LINK if mention.is_pointer else _PATH
    if (
        not form.fullmatch(_ROUTE_PARAMETER.sub("x", text))
        or "..." in text
        or "//" in text
        or _HOST.match(text)
    ):
        return None
    *folders, name = text.split("/")
    # `Vue.js/React` and `a.py/b.py` are pairs, and `.test.ts` is an ending.
    is_pair = any(extension(folder) for folder in folders)
    is_ending = not folders and bool(_ENDING.match(name)) and not mention.is_pointer
    return None if is_pair or is_ending or not text.strip("./") or text[0] in "-+" else text


def extension(path: str, *kinds: str) -> str:
    """Return the extension, if files of these kinds, or of any, are known to have it."""
    found = posixpath.splitext(path)[1][1:].lower()
    known = path_words("extensions", *(kinds or ("source", "configuration", "other")))
    return found if found in known else ""


def is_file_name(path: str) -> bool:
    name = posixpath.basename(path)
    is_known = name in path_words("names", "files") or name.startswith("Dockerfile.")
    return bool(extension(path)) or is_known


def is_code(path: str) -> bool:
    """Whether people write it, and no program or way of working does."""
    return extension(path, "source") not in ("", "md")


def is_placeholder(path: str) -> bool:
    return bool(wording("placeholder").search(path))


def has_wildcard(name: str) -> bool:
    return bool(re.search(r"[*?<>{}\[\]$%|…~:=\"']|\.\.\.", name))


def is_work_product(path: str) -> bool:
    """Whether it is a state file, or a folder that may be empty, which git cannot hold."""
    if is_file_name(path) or path.startswith("Docs/_working/"):
        return bool(wording("run-state").search(path))
    parts = path.split("/")
    if parts[0] in path_words("names", "code-folders"):
        return parts[0].startswith("test") and parts[-1] in path_words("names", "test-output")
    return not path_words("names", "work-folders").isdisjoint(parts)


def is_sample(path: str) -> bool:
    """Whether it is there to be copied, as ``.env.example`` is."""
    return extension(path) in ("example", "sample", "template")


def is_built(path: str) -> bool:
    """Whether it is build output, or a personal file."""
    parts = path.split("/")
    is_personal = re.search(r"\.local(?:\.|$)", parts[-1]) or (
        parts[-1].startswith(".env") and not extension(parts[-1])
    )
    made = path_words("names", "made")
    if not path_words("names", "source-roots").isdisjoint(parts[:-1]) and extension(
        path, "source"
    ) not in ("", "js"):
        made -= path_words("names", "module-names").difference(parts[:1])
    return bool(is_personal and not is_sample(path)) or not made.isdisjoint(parts)


def top_of(path: str) -> str:
    """Return the first folder of a path that goes on below it."""
    top, _, rest = path.removeprefix("./").removeprefix("/").partition("/")
    return top if rest else ""


def is_common(folder: str) -> bool:
    return folder.lower() in path_words("names", "code-folders", "other-folders")


def is_meant_as_path(path: str, mention: Mention, is_anchored: bool) -> bool:
    """Distinguish paths from branches, word pairs, modules, packages and people's handles.

    :param is_anchored: its first folder exists.
    """
    top, is_file, is_relative = top_of(path), is_file_name(path), path.startswith(("./", "../"))
    is_familiar = is_anchored or is_common(top)
    match mention.kind:
        case "link":
            return is_file or is_familiar or is_relative or path.endswith("/")
        case "import":
            return is_relative or extension(path) == "md" or (is_file and (is_familiar or not top))
        case "script":
            return is_relative or is_file or is_anchored
        case "argument":
            return is_familiar
        case "prose" if path.endswith("/"):
            return is_anchored and is_common(top) if top else not mention.after.startswith("§")
        case "prose":
            return is_file and (is_familiar or extension(path) != "js" or path.count("/") > 1)
    if path.endswith("/"):
        return path.partition("/")[0] not in path_words("names", "branch-prefixes")
    return is_file or is_anchored or top == "src"
