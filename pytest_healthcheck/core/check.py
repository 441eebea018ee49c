"""A check: a pure function from evidence to findings, with its description."""

import dataclasses
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from msgspec import Struct

from pytest_healthcheck.core.evidence import Need, needs_of, with_dependencies
from pytest_healthcheck.core.finding import Finding
from pytest_healthcheck.core.grading import Grading
from pytest_healthcheck.core.impact import Code, Impact
from pytest_healthcheck.core.status import Status

CheckFunction = Callable[..., Iterable[object] | None]

THRESHOLDS = "limits"
"""The parameter whose dataclass holds the check's own thresholds."""


class Effort(StrEnum):
    """What fixing a few of a check's findings usually takes."""

    QUICK_WIN = "quick-win"
    TECH_DEBT = "tech-debt"


class Check(Struct, frozen=True, eq=False, dict=True):
    id: str
    group: str
    function: CheckFunction
    name: str
    reason: str
    expected: str
    fix: str
    effort: Effort
    codes: Mapping[str, str]
    """The label of each finding code."""
    impacts: Mapping[str, Impact]
    grading: Grading | None
    counted: str
    markers: tuple[str, ...]
    essential: bool

    @cached_property
    def _parameters(self) -> dict[str, Need]:
        return needs_of(self.function)

    @cached_property
    def needs(self) -> dict[str, Need]:
        """The evidence that the function takes, by parameter name."""
        return {name: need for name, need in self._parameters.items() if name != THRESHOLDS}

    @cached_property
    def all_needs(self) -> frozenset[type]:
        """All evidence that the check needs, directly or through gatherers."""
        return with_dependencies(need.kind for need in self.needs.values())

    @cached_property
    def thresholds(self) -> Any:
        """The default thresholds, or None if the function takes none."""
        need = self._parameters.get(THRESHOLDS)
        if need is not None and not dataclasses.is_dataclass(need.kind):
            raise TypeError(f"the parameter {THRESHOLDS!r} must be a dataclass of thresholds")
        return need.kind() if need else None

    def impact_of(self, finding: Finding) -> Impact:
        """Where nothing declares an impact, ``fail()`` is broken and ``warn()`` is a risk."""
        default = Impact.BROKEN if finding.status is Status.FAIL else Impact.RISK
        return finding.impact or self.impacts.get(finding.code, default)


def check(
    id: str,
    *,
    fix: str = "",
    effort: Effort = Effort.QUICK_WIN,
    group: str = "",
    expected: str = "",
    codes: Mapping[str, Code | str] | None = None,
    grade: Grading | None = None,
    counted: str = "",
    markers: tuple[str, ...] = (),
    essential: bool = False,
) -> Callable[[CheckFunction], Check]:
    """Turn a function into a check. Its docstring gives the title, then the reason.

    Each parameter's annotation names the evidence to pass; ``X | None`` gives None where the
    gatherer of ``X`` skips. A parameter named ``limits`` gets its dataclass of thresholds.

    :param group: by default the id's part before the first dot.
    :param expected: what passes. ``{name}`` stands for a threshold. By default the title.
    :param codes: each finding code, with its impact and label, as in ``risk("no title")``.
    :param grade: grades WARN findings by count or by share.
    :param counted: follows the number of findings in the detail, as in "3 broken".
    :param markers: other groups whose marker selects the check too.
    :param essential: runs whenever any check of its target does, and is never baselined.
    """

    declared = codes or {}

    def decorate(function: CheckFunction) -> Check:
        title, _, reason = inspect.cleandoc(function.__doc__ or id).partition("\n\n")
        name = " ".join(title.split()).removesuffix(".")
        return Check(
            id=id,
            group=group or id.partition(".")[0],
            function=function,
            name=name,
            reason=" ".join(reason.split()),
            expected=expected or name.replace("{", "{{").replace("}", "}}") + ".",
            fix=fix,
            effort=Effort(effort),
            codes={key: c.label if isinstance(c, Code) else c for key, c in declared.items()},
            impacts={key: c.impact for key, c in declared.items() if isinstance(c, Code)},
            grading=grade,
            counted=counted,
            markers=markers,
            essential=essential,
        )

    return decorate


def checks_in(*modules: ModuleType) -> tuple[Check, ...]:
    """List the modules' checks in the order written."""
    found = (value for module in modules for value in vars(module).values())
    return tuple(dict.fromkeys(value for value in found if isinstance(value, Check)))


def discover_checks(package: ModuleType, first: str = "") -> tuple[Check, ...]:
    """List the checks in every module of a package, group by group.

    ``first`` names modules, between spaces, in the order of the report. Any others follow.
    """
    prefix = f"{package.__name__}."
    modules = [prefix + name for name in first.split()]
    modules += (module.name for module in pkgutil.walk_packages(package.__path__, prefix))
    checks = checks_in(*map(import_module, modules))
    groups = list(dict.fromkeys(each.group for each in checks))
    return tuple(sorted(checks, key=lambda each: groups.index(each.group)))
