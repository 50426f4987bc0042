import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


@pytest.fixture
def for_all():
    """Run a check on values drawn from strategies, the same ones in every run."""

    def run(check, *strategies, examples=300):
        @settings(
            max_examples=examples,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.tuples(*strategies))
        def holds(values):
            check(*values)

        holds()

    return run
