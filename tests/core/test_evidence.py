import pytest

from pytest_healthcheck.core.evidence import Evidence, gatherer


def test_a_gatherer_that_pytest_timed_out_is_not_run_again():
    class Slow:
        pass

    calls = []

    @gatherer
    def slow() -> Slow:
        calls.append("crawl")
        pytest.fail("Timeout")

    evidence = Evidence()
    for _ in range(2):
        with pytest.raises(pytest.fail.Exception, match="Timeout"):
            evidence.get(Slow)
    assert calls == ["crawl"]
