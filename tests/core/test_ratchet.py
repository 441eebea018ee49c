"""The baseline's rules, on a custom check that does nothing special for them."""

import json

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.baseline_file import load_baseline
from pytest_healthcheck.core.check import check
from pytest_healthcheck.core.errors import CheckError, ConfigError, Skip
from pytest_healthcheck.core.finding import Location, Measure, Partial, fail, warn
from pytest_healthcheck.core.settings import Ignore, Settings
from tests.support.baseline import StoredBaseline
from tests.support.judging import judge_all


class Scenario(StoredBaseline):
    def __init__(self, path):
        super().__init__(path, self._judge)
        self.items, self.settings = [], Settings()

    def _judge(self, baseline):
        @check("acme.it", codes={"odd": "odd thing"})
        def custom():
            for item in self.items:
                if isinstance(item, Exception):
                    raise item
                yield item

        return judge_all([custom], self.settings, baseline=baseline)

    def after(self, before, now):
        self.items = before
        self.update()
        self.items = now
        return self.run()


@pytest.fixture
def scenario(tmp_path):
    return Scenario(tmp_path / "known.json")


def odd(*places, make=warn, **options):
    at = [Location(place.split(":")[0], int(place.split(":")[1])) for place in places]
    return make("odd", "thing", "is odd", at=at, **options)


def timed(value, bounds=(2.5, 4), unit="s"):
    """Return what a check yields for a value. If the bounds descend, less is worse."""
    sign = 1 if bounds[0] < bounds[1] else -1
    crossed = sum(sign * value >= sign * bound for bound in bounds)
    return [
        Measure("thing", value, unit, *bounds),
        *[odd(make=(warn, warn, fail)[crossed])][:crossed],
    ]


@pytest.mark.parametrize(
    ("before", "now", "worse"),
    [
        ([odd("a:1")], [odd("a:9")], None),
        ([odd("a:1", "b:1")], [odd("b:1")], None),
        ([odd("a:1", make=fail)], [odd("a:1")], None),
        ([odd("a:1")], [odd("a:1", make=fail)], "was WARN, now FAIL"),
        ([odd("a:1")], [odd("a:1", "a:2")], "was in 1 place, now in 2"),
        ([odd("a:1")], [odd("b:1")], "was in 1 place, and is now in a different one"),
        ([odd()], [odd(), odd()], "was in 1 place, now in 2"),
        ([odd("a:1", count=30)], [odd("b:1", count=30)], None),
        ([odd("a:1", count=30)], [odd("a:1", count=31)], "was in 30 places, now in 31"),
        ([odd("a:1", instance="x")], [odd("a:2", instance="x")], None),
        (
            [odd("a:1", instance="x")],
            [odd("a:1", instance="x"), odd("a:1", instance="y")],
            "was in 1 place, now in 2",
        ),
        (timed(2.96), timed(3.66), "was 2.96 s, now 3.66 s"),
        (timed(3), timed(3.59), None),
        (timed(3.9), timed(4.1), None),
        (timed(2.45), timed(2.55), None),
        (timed(2.45), timed(3), "was 2.45 s, now 3 s"),
        (timed(1), timed(2.55), ""),
        (timed(80, (90, 50), ""), timed(60, (90, 50), ""), "was 80, now 60"),
        (timed(60, (90, 50), ""), timed(80, (90, 50), ""), None),
    ],
)
def test_a_known_finding_may_get_better_but_not_worse(scenario, before, now, worse):
    changes = scenario.after(before, now)
    assert [finding.worse for finding in changes.new.values()] == [worse] * (worse is not None)
    assert (changes.is_green, changes.fixed) == (worse is None, set())


@pytest.mark.parametrize(("value", "is_green"), [(3.9, True), (4.5, False)])
def test_the_tolerance_is_doubled_on_a_busy_machine(scenario, value, is_green):
    measure, finding = timed(value)
    assert scenario.after(timed(3), [replace(measure, is_noisy=True), finding]).is_green is is_green


def test_the_tolerance_is_a_setting(scenario):
    scenario.settings = Settings(baseline_tolerance=5)
    assert not scenario.after(timed(3), timed(3.3)).is_green


def test_updates_within_the_tolerance_change_nothing_so_that_a_value_cannot_creep(scenario):
    scenario.after(timed(3), timed(3.5))
    stored = scenario.path.read_text()
    assert not scenario.after(timed(3.5), timed(3.9)).is_green
    assert scenario.path.read_text() == stored


def test_a_worse_finding_leads_with_its_new_place(scenario):
    (finding,) = scenario.after([odd("a:1")], [odd("a:1", "z:4")]).new.values()
    assert list(map(str, finding.locations)) == ["z:4", "a:1"]


def test_an_update_tightens_the_ratchet(scenario):
    scenario.after([odd("a:1", "b:1")], [])
    assert not scenario.after([odd("a:1")], [odd("a:1", "b:1")]).is_green


def test_a_fixed_finding_says_what_was_wrong(scenario):
    (fixed,) = scenario.after([odd("a:1")], []).results["acme.it"].fixed
    assert (fixed.subject, fixed.label) == ("thing", "odd thing")


@pytest.mark.parametrize("now", [[Partial()], [CheckError("broke")], [Skip("does not apply")]])
def test_what_was_not_checked_is_kept_and_not_fixed(scenario, now):
    assert not scenario.after([odd("a:1")], now).fixed
    assert scenario.after(now, [odd("a:1")]).is_green


def test_an_ignored_finding_is_kept_and_not_fixed(scenario):
    findings = [warn("odd", f"/{number}", "is odd") for number in range(5)]
    scenario.after(findings, findings)
    stored, scenario.settings = scenario.path.read_text(), Settings(ignore=(Ignore("acme.it"),))
    changes = scenario.run()
    assert (changes.fixed, changes.results["acme.it"].ignored) == (set(), 5)
    scenario.update()
    assert scenario.path.read_text() == stored


def test_a_gap_is_never_stored_and_never_known(scenario):
    assert not scenario.after([odd(gap=True)], [odd(gap=True)]).is_green
    assert "thing" not in scenario.path.read_text()
    assert not scenario.after([odd()], [odd(gap=True)]).is_green


def test_an_entry_of_format_1_matches_by_status_alone_until_an_update(scenario):
    entry = {"target": "target", "check": "acme.it", "code": "odd", "subject": "thing"}
    other = {**entry, "target": "other", "status": "FAIL"}
    findings = [{**entry, "status": "WARN"}, other]
    scenario.path.write_text(json.dumps({"baseline": 1, "findings": findings}))
    scenario.items = [odd("a:1", "b:1")]
    assert scenario.run().is_green
    assert not scenario.after([odd("a:1")], [odd("a:1", "b:1")]).is_green
    targets = [known.target for known in load_baseline(scenario.path, updating=False).findings()]
    assert sorted(targets) == ["other", "target"]


def in_target(**content):
    return {"baseline": 2, "targets": [{"name": "a", "root": "/", **content}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([], "is not a baseline"),
        ({"baseline": 1}, '"findings" is not a list'),
        ({"baseline": 1, "findings": [{}]}, "finding 1 needs the keys"),
        ({"baseline": 2, "targets": [{}]}, 'the "name" of target 1 is not a string'),
        (in_target(pages=[1]), "a page of a is not a string"),
        (in_target(findings={"c": {"x": {"s": "PASS"}}}), "status of c s is not WARN or FAIL"),
        (in_target(findings={"c": {"x": {"s": {"places": {"p": "1"}}}}}), "not a whole number"),
        (in_target(findings={"c": {"x": {"s": {"value": "1"}}}}), "is not a number"),
    ],
)
def test_a_damaged_file_is_named_with_the_cause(scenario, content, message):
    scenario.path.write_text(json.dumps(content))
    with pytest.raises(ConfigError, match=f"known.json.*{message}"):
        scenario.run()
