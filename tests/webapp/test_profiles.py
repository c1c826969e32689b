import json

import pytest
from click.testing import CliRunner

from core.corpus import Relation
from core.encoder import EncoderSource
from core.errors import RelmarkError
from core.profiles import SHIPPED_BASES, UNREADABLE, Languages
from tests.support import DEMO, PASSAGES, SMALL_ENCODER, Team
from webapp.cli import relmark
from webapp.home import Home
from webapp.jobs import pool
from webapp.jobs.train import few_shot_settings
from webapp.services import backups, profiles, training

pytestmark = pytest.mark.database("sqlite")

CHINESE = {"text": "鲁迅出生于绍兴。", "entities": [{"start": 0, "end": 2}, {"start": 5, "end": 7}]}
GERMAN = "Die Firma wurde von einer Ingenieurin gegründet und hat ihren Sitz seit vielen Jahren in München."


@pytest.mark.parametrize(
    ("texts", "foreign"),
    [
        ([], False),
        (["Antonín Dvořák, Nelahozeves"], False),
        ([passage.text for passage in PASSAGES], False),
        ([passage.text for passage in PASSAGES[:20]] + ["Привет из Москвы"], False),
        (["Привет из Москвы"], True),
        ([GERMAN] * 10, True),
    ],
)
def test_the_language_of_a_corpus_is_told(texts, foreign):
    languages = Languages()
    for text in texts:
        languages.add(text)
    assert languages.are_foreign() == foreign


def test_chinese_text_gets_the_profile_that_reads_it(home):
    team = Team(home)
    described = [Relation("出生地", "这个人出生在这个地方"), Relation("导演", "这部作品由这个人执导")]
    assert not any(UNREADABLE in line for line in team.import_rows([CHINESE], described).lines())
    team.staffed().work()
    (card,) = team.cards("ann")
    assert (team.project.profile, card["unreadable"], card["suggestions"][0]["name"]) == (
        "multilingual",
        False,
        "出生地",
    )


def test_text_that_a_projects_profile_cannot_read_is_named_as_such(team):
    team.work()
    rows = [CHINESE, *({"text": text, "entities": []} for text in ("Привет из Москвы", "Dvořák wrote of 中 😀😀😀"))]
    assert f"{UNREADABLE}: 2" in team.import_rows(rows).lines()
    team.work()
    assert [card["text"] for card in team.cards("ann") if card["unreadable"]] == [CHINESE["text"]]
    assert team.project.profile == "fast"


def test_a_machine_with_a_gpu_chooses_the_accurate_profile(home, monkeypatch):
    monkeypatch.setattr(pool, "has_gpu", lambda: True)
    team = Team(home)
    team.import_demo(3)
    team.staffed().work()
    assert team.project.profile == "accurate"
    assert len(team.cards("ann")) == team.project.pair_count


def test_changing_the_profile_encodes_anew_and_keeps_the_labels(team):
    team.label_all("ann", 20)
    (before,), labels = team.home.path.glob("vectors/*/*.bin"), team.export()
    profiles.change(team.home, team.project.id, "multilingual")
    assert team.project.encoded_count == 0
    assert team.cards("bo", 1)
    team.work()
    (after,) = team.home.path.glob("vectors/*/*.bin")
    assert (after != before, team.project.encoded_count, team.export()) == (True, team.project.pair_count, labels)
    assert "quick learner" in {one["source"] for card in team.cards("bo") for one in card["suggestions"]}


def test_a_profile_must_exist_and_waits_for_training(team):
    with pytest.raises(RelmarkError, match="Choose from fast"):
        profiles.change(team.home, team.project.id, "../bases")
    team.label_all("ann", 2)
    training.request_run(team.home, team.project.id, "test")
    with pytest.raises(RelmarkError, match="training"):
        profiles.change(team.home, team.project.id, "accurate")


def test_a_teams_own_base_is_pinned_used_and_backed_up(team, tmp_path, monkeypatch):
    def run(*arguments):
        result = CliRunner().invoke(
            relmark, ["--home", str(team.home.path), *map(str, arguments)], catch_exceptions=False
        )
        assert result.exit_code == 0, result.stderr
        return result.stdout.strip()

    run("train-base", DEMO, "--encoder", SMALL_ENCODER, "--steps", 2, "--out", tmp_path / "our base")
    encoder = EncoderSource(**json.loads((tmp_path / "our base" / "settings.json").read_text())["encoder"])
    assert len(encoder.revision) == 40
    name = run("profile", "news", tmp_path / "our base")
    assert name.startswith("our-base-") and run("profile", "news") == name

    backups.back_up(team.home, tmp_path / "backup.zip")
    backups.restore(tmp_path / "restored", tmp_path / "backup.zip")
    restored = Team(Home(tmp_path / "restored"))
    restored.work()
    assert len(restored.cards("ann")) == restored.project.pair_count
    monkeypatch.delenv("RELMARK_FEW_SHOT_ENCODER")
    assert few_shot_settings(restored.home.base_folder(restored.project)).encoder == encoder


def test_the_shipped_weights_keep_to_their_allowance():
    assert sum(file.stat().st_size for file in SHIPPED_BASES.glob("*/weights.safetensors")) < 50e6
