"""Which format a file is in, judged by its content."""

from core.formats import arrow
from core.formats.outgoing import STAMP
from core.formats.problems import ContentError
from core.formats.records import Record, is_json, records
from core.formats.source import Source
from core.formats.tables import reading as tables
from core.formats.tables.columns import known_roles
from core.formats.tables.grid import is_spreadsheet
from core.formats.tools import semeval

_DOCUMENTS = (".doc", ".docx", ".odt", ".pdf", ".ppt", ".pptx", ".rtf")


def detect(source: Source) -> str:
    if source.suffix in _DOCUMENTS:
        raise ContentError(f"Relmark does not read {source.suffix} files. Save this one as plain text.")
    if source.suffix == ".ann":
        return "brat"
    if is_spreadsheet(source):
        return "xlsx"
    if arrow.holds(source) or is_json(source):
        # A row with only a text could be anyone's, so the first row with more decides.
        return next(filter(None, (_format_of(row, source) for row in records(source))), "native")
    first = source.beginning().partition("\n")[0]
    if first.startswith("#FORMAT=WebAnno"):
        return "webanno"
    if semeval.ITEM.fullmatch(first):
        return "semeval"
    return "csv" if source.suffix in (".csv", ".tsv", ".tab") or tables.has_header(source) else "text"


def _format_of(row: Record, source: Source) -> str | None:
    entity = _first(row.get("entities"))
    if "text" in row and isinstance(entity, dict) and "start" in entity and "spans" not in row:
        return "native"
    if isinstance(row.get("data"), dict):
        return "label-studio"
    if "subj_start" in row and row.keys() & {"token", "tokens"}:
        return "tacred"
    if isinstance(row.get("h"), dict):
        return "opennre"
    if isinstance(row.get("spans"), list) or row.keys() & {"_input_hash", "_task_hash"}:
        return "prodigy"
    if isinstance(row.get("tokens"), list) and "text" not in row:
        return "spert"
    if STAMP in row:
        return "prodigy" if "tokens" in row else "doccano"
    listed = (entity, _first(row.get("label")), _first(row.get("labels")))
    if "Comments" in row or any(_is_doccano_span(one) for one in listed):
        return "doccano"
    if "text" not in row and any(_is_fewrel_example(_first(value)) for value in row.values()):
        return "fewrel"
    if row.keys() & {"entities", "relations"}:
        return "native" if entity is not None else None
    roles = known_roles([key for key in row if row[key] != []], source.columns)
    bare = "text" in row and roles.keys() <= {"text", "id", "document", "offset"}
    if bare and not source.columns and (not arrow.holds(source) or "partial" in row):
        return None
    return "records" if row else None


def _first(value: object) -> object:
    return value[0] if isinstance(value, list) and value else None


def _is_doccano_span(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and "start_offset" in value)


def _is_fewrel_example(value: object) -> bool:
    return isinstance(value, dict) and "tokens" in value
