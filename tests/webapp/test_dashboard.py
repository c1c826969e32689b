from collections import Counter
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from webapp.pages.dashboard import _DAYS_SHOWN, _by_day


@given(st.lists(st.datetimes(datetime(2026, 3, 1), datetime(2026, 4, 30), timezones=st.just(UTC)), max_size=80))
def test_the_last_days_are_counted_in_local_time(times):
    times.sort()
    counted = Counter(f"{time.astimezone():%d %b %Y}" for time in times)
    assert _by_day(times) == list(counted.items())[-_DAYS_SHOWN:]
