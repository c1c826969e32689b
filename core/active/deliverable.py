"""A project's models as a folder that predicts anywhere, with no database."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from safetensors.torch import save_file

from core.active.adaptation import Adaptation
from core.active.predictor import FewShot, Predictor
from core.active.quick import QuickLearner
from core.active.suggester import Suggester
from core.corpus import Relation
from core.errors import RelmarkError
from core.fewshot.model import PromptModel
from core.rawtext.terms import Term
from core.weights import read_tensors
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.model import Ufsc


@dataclass(frozen=True)
class Manifest:
    relations: list[Relation]
    entity_types: list[str]
    few_shot_relations: list[int | None]
    few_shot_weight: float
    threshold: float
    entity_model: str | None
    terms: list[Term]
    format: int = 1


def save(
    folder: Path,
    predictor: Predictor,
    base_folder: Path,
    few_shot_folder: Path | None,
    entity_model: str | None,
    terms: list[Term],
) -> None:
    """The base goes along, because the quick learner's weights only fit the base that they were learned on."""
    suggester, few_shot = predictor.suggester, predictor.few_shot
    shutil.copytree(base_folder, folder / "base")
    if few_shot_folder:
        shutil.copytree(few_shot_folder, folder / "few-shot")
    if suggester.adaptation:
        save_file(vars(suggester.adaptation), folder / "adaptation.safetensors")
    if suggester.learner:
        suggester.learner.save(folder / "quick-learner.safetensors")
    manifest = Manifest(
        suggester.index.relations,
        sorted(suggester.index.entity_types),
        list(few_shot.relations) if few_shot else [],
        few_shot.weight if few_shot else 0,
        suggester.threshold,
        entity_model,
        terms,
    )
    (folder / "model.json").write_bytes(TypeAdapter(Manifest).dump_json(manifest, indent=2))


def load(folder: Path) -> tuple[Predictor, Manifest]:
    try:
        manifest = TypeAdapter(Manifest).validate_json((folder / "model.json").read_bytes())
    except (OSError, ValidationError) as error:
        raise RelmarkError(
            f"{folder} is not a model folder: it has no valid model.json. Unzip the download."
        ) from error
    if manifest.format != Manifest.format:
        raise RelmarkError(f"{folder} was written by a newer Relmark. Upgrade Relmark to use it.")
    base = Ufsc.load(folder / "base")
    suggester = Suggester(DescriptionIndex(base, manifest.relations, manifest.entity_types))
    suggester.threshold = manifest.threshold
    if (adapted := folder / "adaptation.safetensors").exists():
        suggester.adaptation = Adaptation(**read_tensors(adapted))
    if (quick := folder / "quick-learner.safetensors").exists():
        suggester.learner = QuickLearner.load(quick)
    few_shot = None
    if manifest.few_shot_relations:
        few_shot = FewShot(PromptModel.load(folder / "few-shot"), manifest.few_shot_relations, manifest.few_shot_weight)
    return Predictor(base, suggester, few_shot), manifest
