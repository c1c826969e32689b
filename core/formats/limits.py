"""What an import refuses. Each limit is well above real use."""

MAX_UPLOAD_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 2 << 30
MAX_FILES = 500_000
MAX_DOCUMENT_LENGTH = 10_000_000
"""Characters, before a document is split into sentences."""
MAX_TEXT_LENGTH = 20_000
"""Characters in a passage."""
MAX_ENTITIES = 200
"""In a passage. Its pairs grow with the square of this."""
MAX_NAME_LENGTH = 500
"""Characters in a label, an entity type or an annotator's name."""
MAX_META_DEPTH = 50
