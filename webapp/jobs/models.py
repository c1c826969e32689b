"""A project's models, put together from what is stored."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from core.active.predictor import FewShot, Predictor
from core.active.suggester import MAX_LEARNED_LABELS, Suggester
from core.corpus import Relation
from core.errors import RelmarkError
from core.fewshot.model import PromptModel
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.shipped import shipped_base
from db import passages, relations, runs
from db.projects import Project
from db.relations import StoredRelation
from webapp.home import Home
from webapp.jobs.pool import Pool


def entity_types_for(home: Home, project_id: int, described: Iterable[Relation]) -> set[str]:
    """The corpus's entity types, which only matter to relations that declare some."""
    if not any(relation.head_types or relation.tail_types for relation in described):
        return set()
    with home.db.read() as connection:
        return passages.entity_types(connection, project_id)


def description_index(home: Home, project: Project) -> tuple[list[StoredRelation], DescriptionIndex]:
    with home.db.read() as connection:
        offered = relations.offered(connection, project.id)
    if not offered:
        raise RelmarkError(f"The project {project.name!r} has no relations. Describe one first.")
    described = [stored.relation for stored in offered]
    return offered, DescriptionIndex(shipped_base(), described, entity_types_for(home, project.id, described))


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
    offered, index = description_index(home, project)
    suggester = Suggester(index)
    rows, targets = pool.lessons(offered, MAX_LEARNED_LABELS)
    suggester.learn(pool.vectors(rows), targets)
    return offered, Predictor(shipped_base(), suggester, live_few_shot(home, project, offered))
