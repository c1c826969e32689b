"""Types, file formats and models. Nothing here knows of the database or the web."""
