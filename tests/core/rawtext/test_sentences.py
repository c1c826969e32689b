import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.rawtext.sentences import sentence_spans


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["😀 Dr. Ada met J. K. Rowling in the U.S. last year.", "She left."],
        ["孔正锡是导演。", "他是谁？"],
        ["A line that\r\nwraps.", "Another."],
    ],
)
def test_boundaries(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_long_document_is_cut_as_a_short_one_is():
    expected = ["Dr. Ada met J. K. Rowling.", "孔正锡是导演。"] * 5000
    assert sentences(" ".join(expected)) == expected


def test_a_long_list_is_cut_at_its_lines():
    assert sentences("an item with no full stop\n" * 100) == ["an item with no full stop"] * 100


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.text('Aa. \r\n"(。😀é\u0301!…»'))
def test_no_character_is_lost_or_repeated(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
