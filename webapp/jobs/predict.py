"""Predicting for rows that are in no project."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from core import profiles
from core.active import deliverable
from core.active.predictor import Predictor
from core.active.suggester import Suggester
from core.corpus import Passage, in_chunks
from core.device import has_gpu
from core.errors import RelmarkError
from core.formats.native import to_row
from core.formats.records import write_lines
from core.formats.relations import read_relations
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.loading import load_base
from db import projects
from db.projects import EntityFinding, Project
from webapp.home import Home
from webapp.jobs import models
from webapp.jobs.pool import Pool, entity_finder


@dataclass
class Survey:
    """What a first reading of the rows found."""

    types: set[str] = field(default_factory=set)
    languages: profiles.Languages = field(default_factory=profiles.Languages)


def survey(passages: Iterable[Passage]) -> Survey:
    found = Survey()
    for passage in passages:
        found.types |= {entity.type for entity in passage.entities or () if entity.type}
        found.languages.add(passage.text)
    return found


def base_for(found: Survey, profile: str | None = None) -> Path:
    """The folder of a shipped profile or of any base. Without one, the text and the hardware choose."""
    profile = profile or ("multilingual" if found.languages.are_foreign() else profiles.for_hardware(has_gpu()))
    if profile not in profiles.SHIPPED and not Path(profile).is_dir():
        raise RelmarkError(f"The profile must be one of {', '.join(profiles.SHIPPED)}, or a base's folder.")
    return profiles.SHIPPED_BASES / profile if profile in profiles.SHIPPED else Path(profile)


def from_descriptions(relations_file: Path, base_folder: Path, types: Collection[str]) -> Predictor:
    relations = read_relations(relations_file)
    if not relations:
        raise RelmarkError(f"{relations_file} lists no relations.")
    base = load_base(base_folder)
    return Predictor(base, Suggester(DescriptionIndex(base, relations, types)))


def from_folder(folder: Path) -> tuple[Predictor, EntityFinding]:
    predictor, manifest = deliverable.load(folder)
    return predictor, EntityFinding(manifest.entity_model, tuple(manifest.terms))


def from_project(home: Home, project: Project) -> tuple[Predictor, EntityFinding]:
    with home.db.read() as connection:
        finding = projects.entity_finding(connection, project.id)
    return models.project_predictor(home, project, Pool(home, project))[1], finding


def with_entities(passages: Iterable[Passage], finding: EntityFinding) -> Iterator[Passage]:
    for chunk in in_chunks(passages, 256):
        raw = [passage.text for passage in chunk if passage.entities is None]
        found = iter(entity_finder(finding).find(raw) if raw else ())
        yield from (replace(one, entities=next(found)) if one.entities is None else one for one in chunk)


def write_predictions(passages: Iterable[Passage], out: BinaryIO) -> None:
    write_lines((to_row(passage, predicted=True) for passage in passages), out)
