"""A project's models, put together from what is stored."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from core.active.predictor import FewShot, Predictor
from core.active.suggester import Suggester
from core.classes import Mask
from core.corpus import Relation
from core.errors import RelmarkError
from core.fewshot.model import PromptModel
from core.zeroshot.index import DescriptionIndex
from db import passages, relations, runs
from db.projects import Project
from db.relations import StoredRelation
from webapp.home import Home
from webapp.jobs.lessons import lessons
from webapp.jobs.pool import Pool


def entity_types_for(home: Home, project_id: int, described: Iterable[Relation]) -> set[str]:
    """The corpus's entity types, which only matter to relations that declare some."""
    if not any(relation.head_types or relation.tail_types for relation in described):
        return set()
    with home.db.read() as connection:
        return passages.entity_types(connection, project_id)


def suggester_for(pool: Pool, offered: Sequence[StoredRelation], among: Mask) -> Suggester:
    """From the descriptions and the corpus, before any label."""
    described = [stored.relation for stored in offered]
    types = entity_types_for(pool.home, pool.project_id, described)
    suggester = Suggester(DescriptionIndex(pool.base, described, types))
    suggester.adapt(pool.sample(among))
    return suggester


@lru_cache(maxsize=4)
def _prompt_model(folder: Path) -> PromptModel:
    return PromptModel.load(folder)


def live_few_shot(home: Home, project: Project, offered: Sequence[StoredRelation]) -> FewShot | None:
    with home.db.read() as connection:
        run = runs.get(connection, project.live_run_id) if project.live_run_id else None
    if run is None:
        return None
    model = _prompt_model(home.model_folder(run.id))
    # A relation that has a new meaning, or has gained or lost its direction, is not the one that the model learned.
    numbers = {
        (stored.id, stored.relation.symmetric): number
        for number, stored in enumerate(offered)
        if stored.redefined_after < run.last_label_id
    }
    learned = zip(run.result["relation_ids"], model.classes.symmetric.tolist(), strict=True)
    return FewShot(model, [numbers.get(relation) for relation in learned], run.result["weight"])


def project_predictor(home: Home, project: Project, pool: Pool) -> tuple[list[StoredRelation], Predictor]:
    with home.db.read() as connection:
        offered = relations.offered(connection, project.id)
    if not offered:
        raise RelmarkError(f"The project {project.name!r} has no relations. Describe one first.")
    rows, targets = lessons(pool, offered, pool.learnable)
    vectors, suggester = pool.vectors(rows), suggester_for(pool, offered, np.ones_like(pool.encoded))
    suggester.learn(vectors, targets)
    return offered, Predictor(pool.base, suggester, live_few_shot(home, project, offered))
