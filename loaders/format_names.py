"""The names of a corpus's formats, apart from their readers, which the command line imports only to read."""

TEXT_FORMATS = ("conllu", "vertical", "subtitles", "wiki", "table", "tagged", "plain")
"""In the order in which they are tried."""
