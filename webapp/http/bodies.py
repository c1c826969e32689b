"""What request bodies share."""

from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

MAX_ID = 2**63 - 1
Id = Annotated[int, Field(ge=1, le=MAX_ID)]
PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
Duration = Annotated[int, Field(ge=0, le=2**31 - 1)]


class Body(BaseModel):
    # A misspelt "reversed" would otherwise be stored as the wrong direction.
    model_config = ConfigDict(extra="forbid")
