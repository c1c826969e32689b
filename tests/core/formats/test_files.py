import gzip
import io
import zipfile

import pytest

from core.errors import RelmarkError
from core.formats import limits
from core.formats.reading import read
from core.formats.report import Report

PROSE = "Marie Curie est née à Varsovie. Elle a étudié à Paris, où elle a découvert le “radium”.\n"


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_raw_text_in_any_encoding(encoding, load):
    passages = load("a.txt", (PROSE * 2).replace("\n", "\r\n").encode(encoding))
    assert len(passages) == 4
    for passage in passages:
        assert (PROSE * 2).startswith(passage.text, passage.offset)
        assert (passage.document, passage.entities) == ("a.txt", None)


def test_an_accent_after_a_long_plain_beginning(load, monkeypatch):
    monkeypatch.setattr("core.formats.source._SAMPLE_BYTES", 100)
    assert load("a.txt", "Ada left. " * 20 + "Zoë came.")[-1].text == "Zoë came."


def test_a_folder_and_its_zip_give_the_same(save, tmp_path, report):
    files = {
        "b/two.txt.gz": gzip.compress(b"Two."),
        "a.txt": b"One.",
        "logo.png": b"\x89PNG",
        "README.md": b"About.",
        "__MACOSX/._a.txt": b"\0\5",
        "relations.json": b'[{"name": "owns", "description": "has"}]',
    }
    for name, content in files.items():
        save(f"docs/{name}", content)
    for path in (tmp_path / "docs", save("docs.zip", zipped(files))):
        assert [passage.text for passage in read([path], report)] == ["One.", "Two."]
    assert report.relations["owns"].description == "has"
    assert report.notes["Files that are not a corpus or not in a known format, left out"].count == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "no text"),
        ("a.zip", zipped({}), "no text"),
        ("a.pdf", b"%PDF-1.4", "plain text"),
        ("a.bin", bytes(range(256)), "not a text file"),
        ("a.zip", zipped({"a.txt": "One."})[:-9], "damaged"),
        ("a.gz", gzip.compress(b"One." * 99)[:-9], "damaged"),
        ("a.json", b"[" * 100_000, "damaged"),
        ("a.ann", b"T1\tPER 0 3\tAda", "together"),
    ],
)
def test_unusable_files_say_why(name, content, cause, load):
    with pytest.raises(RelmarkError, match=f"{name}.*{cause}"):
        load(name, content)


def test_a_missing_file(tmp_path, report):
    with pytest.raises(RelmarkError, match=r"gone\.txt: No such file"):
        list(read([tmp_path / "gone.txt"], report))


@pytest.mark.parametrize("content", [zipped({"a.txt": "a " * 9999}), gzip.compress(b"a " * 9999)])
def test_too_much_is_refused_before_any_row(content, save, report, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 5000)
    with pytest.raises(RelmarkError, match="unpacks to more"):
        next(read([save("fine.txt", "One."), save("packed", content)], report))


def test_a_report_stays_small():
    report = Report()
    for number in range(5000):
        report.note("often", f"a:{number}")
        report.note(f"cause {number}")
    assert len(report.lines()) < 110
    assert report.lines()[1] == "often: 5,000 (a:0, a:1, a:2)"
