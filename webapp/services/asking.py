"""Putting a question to the worker, which has the models. Labelling never does this."""

import time
from typing import Any, Literal

from core.errors import RelmarkError, UnavailableError
from db import questions
from webapp.home import Home

Kind = Literal["matches", "confident", "suspects", "quality", "predict"]
_PATIENCE_SECONDS = 120


def ask(home: Home, project_id: int, kind: Kind, **body: Any) -> Any:
    with home.db.write() as connection:
        question_id = questions.ask(connection, project_id, kind, body)
    deadline, reply = time.monotonic() + _PATIENCE_SECONDS, None
    while reply is None and time.monotonic() < deadline:
        time.sleep(0.02)
        with home.db.read() as connection:
            reply = questions.reply_to(connection, question_id)
    with home.db.write() as connection:
        questions.drop(connection, question_id)
    if reply is None:
        raise UnavailableError("The models are busy or still loading. Try again in a moment.")
    if "problem" in reply:
        raise RelmarkError(reply["problem"])
    return reply["result"]
