"""The explorer: one front end, in ``web``, for the local server, the exported page and Jupyter.

The front end asks questions, and each function in ``routes`` answers one in plain data. An exported page holds
some of those answers, and ``web/embedded.js`` gives them in the server's place.
"""
