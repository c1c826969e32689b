"""Writes the fixture of the newest schema version. Run it once with each new migration, and keep the old ones.

python -m tests.webapp.homes.write
"""

import json
import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import Team
from webapp.home import Home
from webapp.services import accounts, entities, schedules

with TemporaryDirectory() as folder:
    team = Team(Home(Path(folder)))
    team.import_demo(6)
    team.import_demo(2, with_labels=True)
    team.staffed().set_rules(guidelines="Label what the sentence says.")
    first, second, third = team.label_all("ann", 3)
    team.answer("bo", first, ("acquired", True), ("created", False))
    team.answer("rae", first, ("acquired", True), review=True)
    team.answer("bo", second, kind="flag", comment="Unclear")
    entities.edit(team.member("ann"), entities.EntityEdit(third["passage"], 0, None, (0, 1), "MISC"), "tab")
    accounts.set_password(team.home, team.member("ann").user, "a long password")
    schedules.set_schedule(team.home, team.project.id, "labels", 50)

    connection = sqlite3.connect(team.home.db.path)
    (version,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    connection.execute("DELETE FROM leases")
    stem = Path(__file__).parent / version
    stem.with_suffix(".sql").write_text("\n".join(connection.iterdump()) + "\n", encoding="utf-8")
    stem.with_suffix(".jsonl").write_text("".join(json.dumps(row) + "\n" for row in team.export(every_annotator=True)))
