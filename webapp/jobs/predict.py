"""Predicting for rows that are in no project."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from core.active import deliverable
from core.active.predictor import Predictor
from core.active.suggester import Suggester
from core.corpus import Passage, in_chunks
from core.errors import RelmarkError
from core.formats.native import to_row
from core.formats.records import write_lines
from core.formats.relations import read_relations
from core.scripts import NOT_ENGLISH, is_beyond_the_models
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.shipped import shipped_base
from db import projects
from db.projects import EntityFinding, Project
from webapp.home import Home
from webapp.jobs import models
from webapp.jobs.pool import Pool, entity_finder


def entity_types(passages: Iterable[Passage], warn: Callable[[str], None]) -> set[str]:
    types, unreadable = set(), 0
    for passage in passages:
        types |= {entity.type for entity in passage.entities or () if entity.type}
        unreadable += is_beyond_the_models(passage.text)
    if unreadable:
        warn(f"{NOT_ENGLISH}: {unreadable:,}")
    return types


def from_descriptions(relations_file: Path, types: Collection[str]) -> tuple[Predictor, EntityFinding]:
    relations = read_relations(relations_file)
    if not relations:
        raise RelmarkError(f"{relations_file} lists no relations.")
    return Predictor(shipped_base(), Suggester(DescriptionIndex(shipped_base(), relations, types))), EntityFinding()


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
