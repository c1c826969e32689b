"""WebAnno TSV 3, as INCEpTION exports it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from core.corpus import Passage
from core.formats.draft import Draft
from core.formats.limits import MAX_DOCUMENT_LENGTH
from core.formats.offsets import UTF16, locate, positions, utf16_offset
from core.formats.problems import ContentError, shown
from core.formats.source import Source
from core.rawtext.sentences import Span

_TOKEN = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d+)-(\d+)\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ORIGIN = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "b": "\b"}
_GRAMMAR = (".lexmorph.", ".segmentation.", ".syntax.")


@dataclass
class _Layer:
    kind: str
    name: str
    features: list[str]
    column: int

    @property
    def base(self) -> str:
        """The layer whose spans a relation layer links."""
        return self.features[-1].removeprefix("BT_")

    def values(self, cells: list[str]) -> list[list[str]]:
        """For each feature, the values of a token's stacked annotations. The naming feature is first."""
        own = sorted(
            zip(self.features or [""], cells[self.column :], strict=False),
            key=lambda feature: feature[0] not in ("value", "label"),
        )
        return [[] if cell in ("_", "") else _STACKED.findall(cell) for _, cell in own]


@dataclass
class _Token:
    line: int
    address: str
    span: Span
    cells: list[str]


@dataclass
class _File:
    layers: list[_Layer] = field(default_factory=list)
    tokens: list[_Token] = field(default_factory=list)
    sentences: list[Span] = field(default_factory=list)
    text: str = ""


def read(source: Source) -> Iterator[Passage]:
    file = _parsed(source)
    draft = Draft(file.text, source)
    meaningful = [layer for layer in file.layers if not any(part in layer.name for part in _GRAMMAR)]
    relations = [layer for layer in meaningful if layer.kind == "RL"]
    bases = {layer.base for layer in relations}
    spans = [layer for layer in file.layers if layer.name in bases] or [
        layer for layer in meaningful if layer.kind == "SP"
    ]
    for layer in spans:
        _add_entities(draft, layer, file.tokens)
    # INCEpTION's project export is annotation/DOCUMENT/USER.tsv.
    personal = source.location.parent.parent.name == "annotation"
    for layer in relations:
        _add_links(draft, layer, file.tokens, source.location.stem if personal else None)
    source.line = 0
    source.note("Layers with no part in relations, left out", len(file.layers) - len(spans) - len(relations))
    draft.searched = bool(draft.entities)
    name = source.name.rpartition("/")[0] if personal else ""
    yield from draft.document(name or source.name, sentences=file.sentences)


def _parsed(source: Source) -> _File:
    file = _File()
    pending: list[str] = []
    pieces: list[str] = []
    sentence, width, their_start, their_end, our_start, our_end = "", 0, 0, 0, 0, 0
    for line in source.lines():
        if line.startswith("#FORMAT=") and "TSV 3" not in line:
            raise ContentError(f"The file is {shown(line[8:])}. Export it as WebAnno TSV 3.")
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            name, *features = line[6:].strip().rstrip("|").split("|")
            file.layers.append(_Layer(line[3:5], name, features, width))
            width += len(features) or 1
        elif line.startswith("#Text="):
            pending.append(_unescaped(line[6:]))
        elif token := _TOKEN.fullmatch(line):
            start, end, cells = int(token[2]), int(token[3]), token[5].split("\t")
            if len(cells) < width or end > 2 * MAX_DOCUMENT_LENGTH:
                raise ContentError("A token's columns or offsets do not fit the file. Export it again.")
            if pending:
                # What stood between two sentences is not in the file; only its length is.
                gap = max(start - their_end, 0)
                sentence, pending = "\n".join(pending).rstrip(" "), []
                pieces += [" " * gap, sentence]
                their_start, their_end = start, start + utf16_offset(sentence, len(sentence))
                our_start, our_end = our_end + gap, our_end + gap + len(sentence)
                file.sentences.append((our_start, our_end))
            start, end = _in_sentence(sentence, start - their_start, end - their_start, token[4], source)
            file.tokens.append(_Token(source.line, token[1], (our_start + start, our_start + end), cells))
        elif line.strip() and not line.startswith("#"):
            raise ContentError(f"{shown(line)} is not a token's line. Mend or remove it.")
    file.text = "".join(pieces)
    return file


def _in_sentence(sentence: str, start: int, end: int, token: str, source: Source) -> Span:
    ours = positions(sentence, (UTF16,))
    if start in ours and end in ours and sentence[ours[start] : ours[end]] in (token, _unescaped(token)):
        return ours[start], ours[end]
    return locate(sentence, start, end, _unescaped(token), source)


def _add_entities(draft: Draft, layer: _Layer, tokens: list[_Token]) -> None:
    """A span over several tokens, or one of a stack, has a number that its tokens share."""
    found: dict[str, tuple[str | None, str, list[_Token]]] = {}
    for token in tokens:
        features = layer.values(token.cells)
        for at, value in enumerate(features[0]):
            number = _split(value)[1]
            found.setdefault(number or token.address, (_name(features, at), number, []))[2].append(token)
    for kind, number, covered in found.values():
        first, draft.source.line = covered[0], covered[0].line
        start, end = first.span[0], max(token.span[1] for token in covered)
        if start == end:
            draft.source.note("Entities of no width, left out")
            continue
        for key in (f"{layer.name} {first.address}", f"{layer.name} [{number}]"):
            draft.entity(start, end, kind, id=key)


def _add_links(draft: Draft, layer: _Layer, tokens: list[_Token], annotator: str | None) -> None:
    """A relation stands on its target's line, and names the token where it starts."""

    def entity(address: str, number: str | None) -> int:
        return draft.by_id(f"{layer.base} {address}" if number in (None, "0") else f"{layer.base} [{number}]")

    for token in tokens:
        draft.source.line = token.line
        *features, origins = layer.values(token.cells)
        for at, value in enumerate(origins):
            if not (origin := _ORIGIN.fullmatch(value)):
                raise ContentError(f"A relation starts at {shown(value)}. Write a token, such as 1-8[1_0].")
            head, tail = entity(origin[1], origin[2]), entity(token.address, origin[3])
            draft.link(head, tail, _name(features, at), annotator)


def _name(features: list[list[str]], at: int) -> str | None:
    values = (_split(stack[at])[0] for stack in features if at < len(stack))
    return next((_unescaped(value) for value in values if value not in ("*", "true", "false")), None)


def _split(value: str) -> tuple[str, str]:
    numbered = _NUMBERED.fullmatch(value)
    return (numbered[1], numbered[2] or "") if numbered else (value, "")


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value)
