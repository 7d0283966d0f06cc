"""The sizes past which an input is refused. docs/formats.md lists them for users."""

MB = 1 << 20

LINE_BYTES = 32 * MB
"""A line of a table or of vectors; in a corpus, a stretch with no white space."""

JSON_BYTES = 1024 * MB
"""A ``.json`` file, which is parsed whole and often has one line."""

CORPUS_COLUMNS = 200
"""How many of a document's columns or attributes are looked at and kept."""

SHEET_CELLS = 50_000_000
"""The rectangle that a workbook's sheet uses, which is held whole."""

FREE_EXPANSION_BYTES = 128 * MB
EXPANSION_RATIO = 500
"""Compressed data may grow past ``FREE_EXPANSION_BYTES`` only while it stays under this ratio."""

PICTURE_PIXELS = 150_000_000
PICTURE_BYTES = 1024 * MB
"""A file of a picture, a video or a sound."""

SOUND_SECONDS = 600
"""The rest of a longer recording is not listened to."""

VECTOR_DIMENSIONS = 65_536
VECTOR_VALUES = 4_000_000_000
