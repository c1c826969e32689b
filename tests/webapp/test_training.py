import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from core.active.retrain import retrain
from core.corpus import Relation
from db.users import Role
from tests.support import PASSAGES, RELATIONS, Team, eventually
from webapp.home import Home
from webapp.jobs import deliveries, predict, train
from webapp.jobs.supervisor import Supervisor
from webapp.jobs.train import few_shot_settings, train_here
from webapp.services import importing, relations, training


def quiet(done, message, loss=None):
    pass


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    team = Team(Home(tmp_path_factory.mktemp("trained")))
    team.import_demo()
    team.add("rae", Role.REVIEWER)
    team.work()
    team.label_all("rae", 120)
    team.run = train_here(team.home, team.project.id, quiet)
    return team


def sources(team):
    team.work()
    hand = team.cards("rae", 40)
    return {(suggestion["name"], suggestion["source"]) for card in hand for suggestion in card["suggestions"]}


def test_a_run_records_its_course_and_goes_live(trained):
    run = trained.run
    assert (run.state, run.progress, trained.project.live_run_id) == ("done", 1, run.id)
    assert sum(run.losses[-10:]) < sum(run.losses[:10])
    assert "Validating" in run.log
    assert ("created", "few-shot") in sources(trained)


def test_a_renamed_relation_stays_few_shot_and_a_new_one_joins_the_list(trained):
    member = trained.member("rae")
    relations.edit(member, relations.listed(member)[0][0].id, replace(RELATIONS[0], name="started by"))
    relations.add(member, Relation("died in", "the person died in the place"))
    assert {("started by", "few-shot"), ("died in", "zero-shot")} <= sources(trained)


def test_a_redefined_relation_leaves_the_few_shot_model(trained):
    member, other = trained.member("rae"), Relation("rivals", "the two firms compete")
    relation_id = next(stored.id for stored, _ in relations.listed(member) if stored.name == "acquired")
    assert ("acquired", "few-shot") in sources(trained)
    relations.edit(member, relation_id, other, new_meaning=True)
    assert {source for name, source in sources(trained) if name == "rivals"} == {"zero-shot"}


def test_failed_and_cancelled_runs_leave_the_model_serving(trained, monkeypatch):
    def cancel(done, message, loss=None):
        if message == "Training" and training.latest_runs(trained.home, trained.project.id)[0].state == "running":
            training.cancel(trained.home, trained.project.id)

    assert train_here(trained.home, trained.project.id, cancel).state == "cancelled"
    monkeypatch.setenv("RELMARK_FEW_SHOT_ENCODER", str(trained.home.path / "no-such-encoder"))
    failed = train_here(trained.home, trained.project.id, quiet)
    assert failed.state == "failed"
    assert "could not be loaded" in failed.message
    assert trained.project.live_run_id == trained.run.id
    assert ("created", "few-shot") in sources(trained)


def test_a_killed_job_fails_visibly_and_leaves_the_model_serving(trained):
    run = training.request_run(trained.home, trained.project.id, "test")
    supervisor = Supervisor(trained.home)

    def state():
        return training.find_run(trained.home, trained.project.id, run.id).state

    supervisor.start()
    try:
        eventually(lambda: state() == "running")
        supervisor._job[1].kill()
        eventually(lambda: state() == "failed")
    finally:
        supervisor.stop()
    assert trained.project.live_run_id == trained.run.id


def test_a_damaged_model_is_reported_and_labelling_goes_on(trained):
    copy = trained.home.path.with_name("damaged")
    shutil.copytree(trained.home.path, copy)
    team = Team(Home(copy))
    (team.home.model_folder(trained.run.id) / "weights.safetensors").write_bytes(b"damaged")
    assert ("created", "quick learner") in sources(team)
    assert "retrained" in team.project.problem


def test_too_few_labels_fail_with_advice(team):
    team.work()
    team.answer("ann", team.cards("ann", 1)[0])
    assert "too few labels" in train_here(team.home, team.project.id, quiet).message


def test_an_admin_can_go_on_without_a_model_and_roll_back_to_it(trained):
    training.use_run(trained.home, trained.project.id, None)
    assert "few-shot" not in {source for _, source in sources(trained)}
    training.use_run(trained.home, trained.project.id, trained.run.id)
    assert ("created", "few-shot") in sources(trained)


def test_a_saved_model_predicts_the_same_without_the_database(trained, tmp_path):
    deliveries.save_model(trained.home, trained.project, tmp_path / "model")
    live, _ = predict.from_project(trained.home, trained.project)
    saved, _ = predict.from_folder(tmp_path / "model")
    assert saved.few_shot and saved.suggester.learner
    assert list(saved.predict(PASSAGES[:30])) == list(live.predict(PASSAGES[:30]))


@pytest.mark.database("postgresql")
def test_a_worse_model_does_not_go_live_and_old_models_are_pruned(team, monkeypatch):
    team.import_demo(120, with_labels=True)
    importing.import_corpus(team.home, team.name, lambda report: PASSAGES[200:], importing.Options(as_test=True))

    def contrary(*arguments):
        trained = retrain(*arguments)
        trained.model.output.weight.data *= -20
        return replace(trained, weight=0.9)

    monkeypatch.setattr(
        train, "few_shot_settings", lambda base: replace(few_shot_settings(base), min_steps=4, max_steps=4)
    )
    monkeypatch.setattr(train, "retrain", contrary)
    monkeypatch.setattr(train, "_KEPT_MODELS", 1)
    runs = [train_here(team.home, team.project.id, quiet) for _ in range(2)]
    assert [(run.result["judged"], run.result["went_live"]) for run in runs] == [(True, False)] * 2
    assert team.project.live_run_id is None
    assert [training.has_model(team.home, run) for run in runs] == [False, True]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_model_that_fills_the_disk_goes_before_the_failure_is_recorded(trained, monkeypatch):
    run_id = training.request_run(trained.home, trained.project.id, "command").id
    folder, left = trained.home.model_folder(run_id), []
    folder.mkdir()
    (folder / "weights.safetensors").symlink_to("/dev/full")
    monkeypatch.setattr(train, "end_run", lambda *said: (left.append(folder.exists()), training.end_run(*said)))
    assert "No space left" in train_here(trained.home, trained.project.id, quiet).message
    assert left == [False]


def test_running_out_of_memory_is_explained(team, monkeypatch):
    team.import_demo(10, with_labels=True)
    monkeypatch.setattr(train, "retrain", lambda *arguments: torch.empty(1 << 50))
    run = train_here(team.home, team.project.id, quiet)
    assert (run.state, run.message[:25]) == ("failed", "The job ran out of memory")


def test_a_saved_model_is_the_same_whether_or_not_a_worker_has_encoded_the_pairs(home):
    team = Team(home)
    team.import_demo(120)
    before = predict.from_project(home, team.project)[0].suggester.adaptation
    team.work()
    assert before.bias.allclose(predict.from_project(home, team.project)[0].suggester.adaptation.bias)
