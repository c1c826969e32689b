from hypothesis import given
from hypothesis import strategies as st

from core.corpus import Entity
from core.tokens import Tokens, window

spans = st.tuples(st.integers(0, 299), st.integers(1, 4)).map(lambda s: range(s[0], min(s[0] + s[1], 300)))
TOKENS = Tokens(list(range(300)), list(range(0, 600, 2)), list(range(1, 601, 2)))


def mention(span):
    return Entity(2 * span.start, 2 * span.stop - 1)


@given(spans, spans, st.integers(16, 400))
def test_a_window_keeps_both_mentions_however_far_apart(first, second, size):
    view = window(TOKENS, (mention(first), mention(second)), size)
    assert len(view.ids) == min(size, 300)
    assert view.ids == sorted(view.ids)
    assert [view.ids[i] for i in view.first] == list(first)
    assert [view.ids[i] for i in view.second] == list(second)


@given(spans, spans)
def test_markers_enclose_their_mentions_also_when_they_overlap(first, second):
    ids, places = window(TOKENS, (mention(first), mention(second)), 64).with_markers([-1, -2, -3, -4])
    assert [ids[place] for place in places] == [-1, -2, -3, -4]
    assert [i for i in ids[places[0] : places[1]] if i >= 0] == list(first)
    assert [i for i in ids[places[2] : places[3]] if i >= 0] == list(second)


def test_a_mention_with_no_token_gets_the_nearest():
    assert TOKENS.span(Entity(3, 4)) == range(2, 3)
    assert TOKENS.span(Entity(900, 901)) == range(299, 300)
