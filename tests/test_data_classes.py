"""One idiom for data: msgspec's Struct, except for what users hold or configure."""

import dataclasses
import pkgutil
from importlib import import_module

import pytest
from msgspec import Struct

import pytest_healthcheck
from pytest_healthcheck.core import settings
from pytest_healthcheck.core.configured_check import Severity
from pytest_healthcheck.core.finding import Finding, Note
from pytest_healthcheck.core.grading import ByCount, ByShare
from pytest_healthcheck.http.request import Request
from pytest_healthcheck.website.browser.streams import HttpHead
from pytest_healthcheck.website.browser.thresholds import Thresholds
from tests.support import catalogue


def classes():
    for found in pkgutil.walk_packages(pytest_healthcheck.__path__, "pytest_healthcheck."):
        if not found.name.endswith("__main__"):
            values = vars(import_module(found.name)).values()
            yield from (v for v in values if isinstance(v, type) and v.__module__ == found.name)


def test_only_public_types_and_configuration_are_dataclasses():
    public = [getattr(pytest_healthcheck, name) for name in pytest_healthcheck.__all__]
    thresholds = [type(configured.thresholds) for configured in catalogue.every_check()]
    allowed = [*public, Finding, *vars(settings).values(), Severity, ByCount, ByShare]
    bases = {base for each in allowed + thresholds for base in getattr(each, "__mro__", ())}
    others = [
        each
        for each in classes()
        if (dataclasses.is_dataclass(each) or hasattr(each, "_fields"))
        and not (each in bases or issubclass(each, Thresholds))
    ]
    assert others == []


def test_a_struct_cannot_be_changed():
    note = Note("text")
    assert isinstance(note, Struct)
    with pytest.raises(AttributeError):
        note.text = "other"


def test_a_struct_with_secrets_does_not_print_them():
    assert repr(HttpHead("GET / HTTP/1.1", [("Cookie", "s3cret")])) == "<HttpHead>"
    assert Request.__repr__ is HttpHead.__repr__
