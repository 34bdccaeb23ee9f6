import hypothesis
import pytest

import xpcheck


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def _settings(**more):
    return hypothesis.settings(database=None, deadline=None, derandomize=True, **more)


class Runner:
    """Hypothesis's runner or ours, behind the same calls."""

    def __init__(self, is_ours):
        self.is_ours = is_ours

    def each(self, strategy, check, examples=40):
        def test(x):
            check(x)

        if self.is_ours:
            xpcheck.given(x=strategy, max_examples=examples)(test)()
        else:
            _settings(max_examples=examples)(hypothesis.given(x=strategy)(test))()

    def examples(self, strategy, count=40):
        seen = []
        self.each(strategy, seen.append, count)
        return seen

    def minimal(self, strategy, predicate=lambda _: True):
        if self.is_ours:
            return xpcheck.find(strategy, predicate)
        return hypothesis.find(strategy, predicate, settings=_settings(max_examples=300))


@pytest.fixture(params=["hypothesis", "xpcheck"])
def runner(request):
    return Runner(request.param == "xpcheck")


@pytest.fixture
def hypothesis_runner():
    return Runner(False)
