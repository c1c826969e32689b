import shutil
from dataclasses import replace

import pytest

from core.corpus import Relation
from db.users import Role
from tests.support import RELATIONS, Team, eventually, gold
from webapp.home import Home
from webapp.jobs.supervisor import Supervisor
from webapp.jobs.train import train_here
from webapp.services import relations, training


def quiet(done, message, loss=None):
    pass


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    team = Team(Home(tmp_path_factory.mktemp("trained")))
    team.import_demo()
    team.add("rae", Role.REVIEWER)
    team.work()
    for card in team.cards("rae", 120):
        team.answer("rae", card, *gold(card))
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
    assert ("born in", "few-shot") in sources(trained)


def test_a_renamed_relation_stays_few_shot_and_a_new_one_joins_the_list(trained):
    member = trained.member("rae")
    relations.edit(member, relations.listed(member)[0][0].id, replace(RELATIONS[0], name="started by"))
    relations.add(member, Relation("died in", "the person died in the place"))
    assert {("started by", "few-shot"), ("died in", "zero-shot")} <= sources(trained)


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
    assert ("born in", "few-shot") in sources(trained)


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
    assert ("born in", "quick learner") in sources(team)
    assert "retrained" in team.project.problem


def test_too_few_labels_fail_with_advice(team):
    team.work()
    team.answer("ann", team.cards("ann", 1)[0])
    assert "too few labels" in train_here(team.home, team.project.id, quiet).message
