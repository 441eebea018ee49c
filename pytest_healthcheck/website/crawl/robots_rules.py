"""Parses and matches robots.txt as Google does: RFC 9309, with the typos that Google accepts."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from msgspec import Struct, field

# A key only has to start with one of these.
_KEY = re.compile(
    r"(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<sitemap>site-?map)"
    r"|(?P<disallow>diss?all?ow|diasllow|disallaw)",
    re.IGNORECASE,
)
_AGENT = re.compile(r"\*(?!\S)|[a-z_-]*")
_TO_NORMALIZE = re.compile(r"%[0-9a-fA-F]{2}|[^\x00-\x7f]+")


class Rule(Struct, frozen=True):
    pattern: str
    allows: bool

    def matches(self, target: str) -> bool:
        """``*`` matches any text, and a final ``$`` the end. This never backtracks."""
        whole = self.pattern[:-1] if self.pattern.endswith("$") else f"{self.pattern}*"
        if "*" not in whole:
            return target == whole
        first, *middle, last = whole.split("*")
        if not target.startswith(first):
            return False
        position = len(first)
        for part in middle:
            if (found := target.find(part, position)) < 0:
                return False
            position = found + len(part)
        return target.endswith(last, position)


class RobotsRules(Struct, frozen=True):
    groups: Mapping[str, list[list[Rule]]] = field(default_factory=dict)
    """The groups that name each user agent, by its name in lower case."""
    sitemaps: tuple[str, ...] = ()

    def allows(self, target: str, agent: str) -> bool:
        """Judge a percent-encoded path and query. The longest rule wins, and Allow wins a tie."""
        groups = self.groups.get(agent.lower()) or self.groups.get("*", [])
        matching = (rule for group in groups for rule in group if rule.matches(target))
        return max(((len(rule.pattern), rule.allows) for rule in matching), default=(0, True))[1]


def parse_robots(text: str) -> RobotsRules:
    """Only a rule ends a group's list of user agents: blank lines and Crawl-delay do not."""
    groups: dict[str, list[list[Rule]]] = {}
    group: list[Rule] = []
    sitemaps, has_rules = [], False
    for line in re.split(r"[\r\n]", text):
        key, value = _directive(line)
        if key == "agent":
            group, has_rules = [] if has_rules else group, False
            name = _AGENT.match(value.lower())
            named = groups.setdefault(name[0] if name else "", [])
            if not named or named[-1] is not group:
                named.append(group)
        elif key == "sitemap" and value:
            sitemaps.append(value)
        elif key in ("allow", "disallow"):
            has_rules = True
            pattern = _TO_NORMALIZE.sub(lambda found: quote(found[0], "%").upper(), value)
            if pattern:
                group.append(Rule(pattern, key == "allow"))
            folder, slash, file = pattern.rpartition("/")
            if key == "allow" and slash and file.startswith("index.htm"):
                group.append(Rule(f"{folder}/$", True))
    groups.pop("", None)
    return RobotsRules(groups, tuple(sitemaps))


def _directive(line: str) -> tuple[str | None, str]:
    line = line.partition("#")[0]
    # The colon may be missing from a line of two words.
    parts = line.split(":", 1) if ":" in line else line.split()
    key = _KEY.match(parts[0].strip()) if len(parts) == 2 else None
    return (key.lastgroup, parts[1].strip()) if key else (None, "")
