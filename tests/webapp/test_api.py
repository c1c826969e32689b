import io
import json
import zipfile

import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from core.errors import RelmarkError
from db.users import Role
from tests.support import DEMO, Team, eventually
from webapp.home import Home
from webapp.http.app import create_app
from webapp.services import accounts, downloads


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("api"))
    token = accounts.issue(home, accounts.grant(home, "root", Role.ADMIN, None), "token")
    client = TestClient(create_app(home, None), headers={"Authorization": f"Bearer {token}"})
    client.team = Team(home)
    client.team.import_demo(20)
    with client.team.working():
        yield client


def test_the_loop_through_the_api(api):
    root = "/api/projects/firms"
    assert api.post("/api/projects", json={"name": "firms"}).status_code == 201
    assert "upload" in api.post(f"{root}/cards").json()["reason"]
    api.post(f"{root}/relations", json={"name": "founded by", "description": "the firm was started by the person"})
    row = {"text": "Ada founded Acme.", "entities": [{"start": 0, "end": 3, "type": "PER"}, {"start": 12, "end": 16}]}
    assert api.post(f"{root}/import", content=json.dumps(row)).json()["new_passages"] == 1

    (predicted,) = api.post(f"{root}/predict", json={"rows": [row]}).json()["rows"]
    assert [(r["head"], r["tail"], r["label"], r["source"]) for r in predicted["relations"]] == [
        (1, 0, "founded by", "model")
    ]
    (card,) = eventually(lambda: api.post(f"{root}/cards?limit=20").json()["cards"])
    assert (card["text"], card["head"]["text"], card["suggestions"][0]["reversed"]) == (row["text"], "Ada", True)
    for _ in range(2):
        reply = api.put(
            f"{root}/cards/{card['id']}/label", json={"relations": [{"name": "founded by", "reversed": True}]}
        )
        assert reply.is_success
    labelled = row | {"relations": [{"head": 1, "tail": 0, "label": "founded by", "annotator": "root"}]}
    assert api.get(f"{root}/export").json() == labelled

    run = api.post(f"{root}/runs").json()
    api.post(f"{root}/runs/cancel")
    assert api.get(f"{root}/runs/{run['id']}").json()["state"] == "cancelled"
    assert "model/model.json" in zipfile.ZipFile(io.BytesIO(api.get(f"{root}/model").content)).namelist()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "relations"),
        ({"relations": [{"name": "born in", "reverse": True}]}, "reverse"),
        ({"relations": [{"name": "made up"}]}, "made up"),
    ],
)
def test_a_bad_label_is_refused_with_its_cause(api, body, cause):
    reply = api.put("/api/projects/news/cards/1/label", json=body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_an_export_says_what_its_format_left_out(api):
    api.post("/api/projects", json={"name": "lossy"})
    api.post("/api/projects/lossy/import?without_labels=true", content=(DEMO / "corpus.jsonl").read_bytes())
    report = json.loads(api.get("/api/projects/lossy/export?format=tacred").headers["Relmark-Report"])
    assert any("left out" in line for line in report[1:])
    assert "/api/projects/{project}/predict" in api.get("/api/docs").text


def test_no_request_crashes_the_server(api, monkeypatch):
    def unavailable(*arguments):
        raise RelmarkError("A process for each example would be too slow.")

    monkeypatch.setattr(downloads, "_apart", unavailable)
    operations = [result.ok() for result in schemathesis.openapi.from_dict(api.app.openapi()).get_all_operations()]
    assert len(operations) > 12
    for operation in operations:
        modes = list(GenerationMode) if operation.body or operation.query else [GenerationMode.POSITIVE]

        @settings(max_examples=25, suppress_health_check=list(HealthCheck))
        @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes))
        def call(case):
            if "project" in (case.path_parameters or {}):
                case.path_parameters["project"] = "news"
            sent = case.as_transport_kwargs(base_url="http://testserver")
            content = sent.get("data") if "data" in sent else json.dumps(sent["json"]) if "json" in sent else None
            reply = api.request(
                sent["method"], sent["url"], params=sent["params"], content=content, headers=dict(sent["headers"])
            )
            assert reply.status_code < 500

        call()
