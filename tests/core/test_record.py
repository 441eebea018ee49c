import pickle
from dataclasses import field, replace

from pytest_healthcheck.core.record import record


@record
class Point:
    x: int
    y: int = 0
    label: str = field(default="", compare=False, repr=False)


@record
class Marked(Point):
    pass


@record
class Named:
    def __repr__(self):
        return "mine"


def test_records_compare_and_hash_by_their_fields():
    assert {Point(1, label="a"), Point(x=1, y=0, label="b"), Point(1, 2)} == {Point(1), Point(1, 2)}
    assert Point(1) != Point(2)


def test_another_class_is_never_equal():
    assert Point(1) != Marked(1)
    assert Point(1) != (1, 0)


def test_a_record_is_a_dataclass_that_pickles():
    assert pickle.loads(pickle.dumps(replace(Marked(1), y=2))) == Marked(1, 2)


def test_the_repr_leaves_out_hidden_fields_and_yields_to_the_classs_own():
    assert (repr(Marked(1, label="secret")), repr(Named())) == ("Marked(x=1, y=0)", "mine")
