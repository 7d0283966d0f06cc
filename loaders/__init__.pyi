from .archives import is_archive
from .arrays import NamedRows, read_array
from .association_tables import Association
from .associations import as_associations, read_associations
from .chunks import Chunk, Passage, Passages
from .corpus import corpus_files, read_corpus
from .documents import Document, read_documents, read_parallel, translations_among
from .errors import GraphDSMError, InputError
from .format_names import TEXT_FORMATS
from .frames import decode_picture
from .markup import without_markup
from .media import PictureFiles, Pictures, Sounds, read_sound_file
from .portions import Portion, Portions, ReadingLog, ReadingOptions
from .ratings import Rating, read_ratings
from .streams import numbered_lines
from .tables import language_code
from .tags import read_tags
from .triples import Triple, read_triples
from .vector_keys import vector_words
from .vectors import Vectors, read_vectors
from .waveforms import decode_sound
from .word_tables import Table, read_whole_table
from .words import read_lines, read_words

__all__ = [
    "TEXT_FORMATS",
    "Association",
    "Chunk",
    "Document",
    "GraphDSMError",
    "InputError",
    "NamedRows",
    "Passage",
    "Passages",
    "PictureFiles",
    "Pictures",
    "Portion",
    "Portions",
    "Rating",
    "ReadingLog",
    "ReadingOptions",
    "Sounds",
    "Table",
    "Triple",
    "Vectors",
    "as_associations",
    "corpus_files",
    "decode_picture",
    "decode_sound",
    "is_archive",
    "language_code",
    "numbered_lines",
    "read_array",
    "read_associations",
    "read_corpus",
    "read_documents",
    "read_lines",
    "read_parallel",
    "read_ratings",
    "read_sound_file",
    "read_tags",
    "read_triples",
    "read_vectors",
    "read_whole_table",
    "read_words",
    "translations_among",
    "vector_words",
    "without_markup",
]
