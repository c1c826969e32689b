import json
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from core.formats.native import to_row
from tests.support import DEMO, PASSAGES, RELMARK, SHARED_DATA
from webapp.cli import relmark
from webapp.home import Home
from webapp.services import accounts

DESCRIBED = ["--relations", DEMO / "relations.json"]


@pytest.fixture
def run(tmp_path):
    def run(*arguments, stdin=None):
        environment = {"RELMARK_HOME": str(tmp_path / "home")}
        result = CliRunner().invoke(relmark, list(map(str, arguments)), stdin, environment, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def sample(tmp_path):
    path = tmp_path / "sample.jsonl"
    path.write_text("".join(json.dumps(to_row(passage)) + "\n" for passage in PASSAGES[:60]))
    return path


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def test_import_train_predict_and_export(run, sample, tmp_path):
    run("import", "news", sample, *DESCRIBED)
    assert json.loads(run("train", "news"))["went_live"]
    run("save-model", "news", tmp_path / "model")
    predicted = rows(run("predict", sample, "--project", "news"))
    assert predicted == rows(run("predict", sample, "--model", tmp_path / "model"))
    assert [row["entities"] for row in predicted] == [row["entities"] for row in rows(run("export", "news"))]
    assert all(0 < link["probability"] <= 1 for row in predicted for link in row["relations"])


def test_predicting_ignores_the_files_labels(run, sample, tmp_path):
    bare = tmp_path / "bare.jsonl"
    bare.write_text(
        "".join(json.dumps({"text": r["text"], "entities": r["entities"]}) + "\n" for r in rows(sample.read_text()))
    )
    assert run("predict", sample, *DESCRIBED) == run("predict", bare, *DESCRIBED)


def test_a_simulation_repeats_and_writes_its_predictions(run, sample, tmp_path):
    command = ["simulate", sample, "--test", sample, *DESCRIBED, "--budget", 30, "--no-retrain", "--seed", 3]
    curve = rows(run(*command, "--predictions", tmp_path / "predicted.jsonl"))
    assert [point["labels"] for point in curve] == [0, 25, 30]
    assert curve == rows(run(*command))
    assert len(rows((tmp_path / "predicted.jsonl").read_text())) == 60


def test_users_get_passwords_and_tokens(run, tmp_path):
    run("users", "add", "ann", "--role", "reviewer", "--password-stdin", stdin="a long password\r\n")
    assert "/invite?key=" in run("users", "add", "bo", "--role", "annotator")
    home = Home(tmp_path / "home")
    assert accounts.with_password(home, "ann", "a long password")
    assert accounts.holder(home, "token", run("users", "token", "bo").strip()).name == "bo"


def test_doctor_passes_a_sound_home_and_finds_a_damaged_one(run, tmp_path):
    assert run("doctor").count("ok  ") == 6
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "relmark.db").write_bytes(b"not a database" * 100)
    result = CliRunner().invoke(relmark, ["doctor", "--home", str(tmp_path / "broken")])
    assert result.exit_code == 1
    assert "FAILED  database" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "nowhere"], "no project named 'nowhere'"),
        (["import", "a/b", DEMO / "corpus.jsonl"], "slash"),
        (["import", "news", DEMO / "corpus.jsonl", "--format", "brat"], "brat"),
        (["users", "token", "nobody"], "nobody named"),
        (["restore", DEMO / "corpus.jsonl"], "not a Relmark backup"),
    ],
)
def test_a_failure_is_a_message_and_no_traceback(arguments, cause, tmp_path):
    result = subprocess.run([RELMARK, "--home", tmp_path, *arguments], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("module", "heavy"), [("webapp.cli", "sqlalchemy"), ("webapp.http.app, webapp.server", "torch")]
)
def test_slow_libraries_stay_out_of_the_help_and_the_web_process(module, heavy):
    subprocess.run([sys.executable, "-c", f"import sys, {module}; sys.exit('{heavy}' in sys.modules)"], check=True)


def test_every_command_and_option_is_documented():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()

    def check(command, name):
        assert name in manual
        for parameter in command.params:
            assert not isinstance(parameter, click.Option) or any(
                o in manual for o in parameter.opts + parameter.secondary_opts
            )
        for part, subcommand in getattr(command, "commands", {}).items():
            check(subcommand, f"{name} {part}")

    check(relmark, "relmark")


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the public corpora")
@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("label-studio", 141),
        ("prodigy", 263),
        ("doccano/official_export_example.jsonl", 3),
        ("doccano/official_import_test.jsonl", 3),
        ("brat/ddi", 8),
        ("semeval/TEST_FILE_FULL.TXT", 2263),
        ("opennre", 1229),
        ("fewrel", 1000),
        ("csv/test.csv", 1000),
    ],
)
def test_other_tools_relations_all_reach_the_export(run, path, count):
    run("import", "theirs", SHARED_DATA / "formats" / path)
    exported = rows(run("export", "theirs", "--labels", "all"))
    assert sum(bool(link["label"]) for row in exported for link in row.get("relations", ())) == count
    assert "Stored 0 new passages and 0 labels" in run("import", "theirs", SHARED_DATA / "formats" / path)
