"""What a run will do. The controller decides it once, and workers get a copy."""

from collections.abc import Mapping
from contextlib import ExitStack

from msgspec import Struct

from pytest_healthcheck import options
from pytest_healthcheck.core.baseline import NO_BASELINE, Baseline
from pytest_healthcheck.core.baseline_file import load_baseline
from pytest_healthcheck.core.case import Case, cases_of
from pytest_healthcheck.core.errors import ConfigError, did_you_mean
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.suite import NoTarget, Suite, Target
from pytest_healthcheck.runner.activation import Activation
from pytest_healthcheck.runner.catalogue import configured_checks


class Plan(Struct, frozen=True):
    activation: Activation
    settings: Settings
    targets: tuple[Target, ...]
    baseline: Baseline
    notices: tuple[str, ...]

    @property
    def suites(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(target.suite for target in self.targets))

    def cases(self, suites: Mapping[str, Suite]) -> dict[str, Case]:
        """Every test of the run by its id, by target and then by catalogue."""
        return {
            case.nodeid: case
            for name in self.suites
            for case in cases_of(
                suites[name],
                [target for target in self.targets if target.suite == name],
                configured_checks(suites[name], self.settings),
            )
        }

    def set_up(self, suites: Mapping[str, Suite], cleanup: ExitStack) -> None:
        for target in self.targets:
            cleanup.enter_context(suites[target.suite].set_up(target.subject, self.settings))


def suite_names(activation: Activation) -> tuple[str, ...]:
    return options.SUITES if activation.everything else activation.suites


def make_plan(activation: Activation, settings: Settings, suites: Mapping[str, Suite]) -> Plan:
    targets: list[Target] = []
    absent = []
    for name, suite in suites.items():
        try:
            if name not in activation.suites and not suite.is_present(settings):
                raise NoTarget
            targets += suite.targets(settings)
        except NoTarget:
            if name in activation.suites:
                raise
            absent.append(name)
    if not targets:
        raise ConfigError(f"no harness, website project or fleet registry found in {settings.root}")
    notices = settings.notices
    if absent:
        notices += (f"Not run, because this project has no target for it: {', '.join(absent)}.",)
    baseline = NO_BASELINE
    if settings.baseline is not None:
        baseline = load_baseline(settings.baseline, updating=settings.baseline_update)
    return Plan(activation, settings, tuple(targets), baseline, notices)


def is_named(nodeid: str, pasted: str) -> bool:
    """Whether a pasted id names this test, its function or its suite."""
    return nodeid == pasted or nodeid.startswith((f"{pasted}::", f"{pasted}["))


def verify_ids(activation: Activation, cases: Mapping[str, Case]) -> None:
    for pasted in activation.ids:
        if not any(is_named(nodeid, pasted) for nodeid in cases):
            raise ConfigError(f"no check has the id {pasted!r}{did_you_mean(pasted, cases)}")
