"""Which column plays which role."""

from collections.abc import Collection, Mapping, Sequence

from core.formats.problems import UnclearColumnsError, shown
from core.formats.source import Source
from core.formats.tables.grid import header_key
from core.formats.tools.semeval import is_tagged

_ENDS = {
    "head": ("head", "h", "subject", "subj", "entity1", "e1", "arg1", "headentity", "sourceentity", "头实体"),
    "tail": ("tail", "t", "object", "obj", "entity2", "e2", "arg2", "tailentity", "targetentity", "尾实体"),
}
_PARTS = {
    "": ("", "text", "mention", "name"),
    "_start": ("start", "offset", "begin", "startoffset", "startchar"),
    "_end": ("end", "endoffset", "endchar"),
    "_type": ("type", "label"),
}
_HEADERS = {
    "text": (
        "text",
        "sentence",
        "sentences",
        "sent",
        "passage",
        "content",
        "context",
        "body",
        "句子",
        "文本",
    ),
    **{
        end + part: tuple(name + ending for name in names for ending in endings)
        for end, names in _ENDS.items()
        for part, endings in _PARTS.items()
    },
    "label": (
        "label",
        "relation",
        "relationtype",
        "relationlabel",
        "relationship",
        "predicate",
        "rel",
        "关系",
    ),
    "annotator": ("annotator",),
    "probability": ("probability",),
    "id": ("id",),
    "document": ("document", "documentid", "docid"),
    "offset": ("offset",),
}
_ROLES = {header: role for role, headers in _HEADERS.items() for header in headers}

COLUMN_ROLES = tuple(_HEADERS)


def known_roles(headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
    """The columns that could play each role. A person's choice comes first; "" switches a role off."""
    picked = {role: header for role, header in chosen.items() if header}
    found: dict[str, list[int]] = {}
    for at, header in enumerate(headers):
        key = header_key(header)
        roles = [role for role, name in picked.items() if name == header or _resembles(name, key, headers)]
        if not roles and key in _ROLES and _ROLES[key] not in chosen:
            roles = [_ROLES[key]]
        for role in roles:
            found.setdefault(role, []).append(at)
    return found


def assign(headers: Sequence[str], first_row: Sequence[str], source: Source) -> dict[str, int]:
    candidates = known_roles(headers, source.columns)
    roles = {role: columns[0] for role, columns in candidates.items()}
    if doubt := _doubt(headers, dict(enumerate(first_row)), candidates, source.columns):
        named = [header for header in headers if header]
        raise UnclearColumnsError(
            f"{source.place}: {doubt} The headers are {', '.join(map(shown, named[:30]))}. "
            "Choose the columns, or name them text, head, tail and label.",
            named,
            {role: headers[at] for role, at in roles.items()},
        )
    return roles


def has_pairs(roles: Collection[str]) -> bool:
    return all(end in roles or (f"{end}_start" in roles and f"{end}_end" in roles) for end in _ENDS)


def _resembles(name: str, key: str, headers: Sequence[str]) -> bool:
    return bool(key) and header_key(name) == key and name not in headers


def _doubt(
    headers: Sequence[str], cells: dict[int, str], roles: dict[str, list[int]], chosen: Mapping[str, str]
) -> str | None:
    for role, header in chosen.items():
        if header and role not in roles:
            return f"There is no column {shown(header)}."
    for role, columns in roles.items():
        if len(columns) > 1:
            return f"Both {shown(headers[columns[0]])} and {shown(headers[columns[1]])} could be the {role}."
    if "text" not in roles:
        return "It is unclear which column holds the text."
    text = cells.get(roles["text"][0], "")
    if has_pairs(roles) or is_tagged(text):
        taken = {columns[0] for columns in roles.values()}
        spare = [header for at, header in enumerate(headers) if header and at not in taken]
        if spare and "label" not in roles and not chosen:
            return "It is unclear whether a column holds the relation."
        return None
    # Whoever chose columns has said whether there are pairs. Otherwise headers or cells hint at it.
    named = [role for role in chosen if chosen[role]] or list(roles)
    quoted = [cell for cell in cells.values() if len(cell.strip()) > 1 and cell != text and cell.strip() in text]
    if any(role.startswith((*_ENDS, "label")) for role in named) or (len(quoted) > 1 and not chosen):
        return "It is unclear which columns hold the head and the tail."
    return None
