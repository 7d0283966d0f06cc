"""The questions that the front end may ask, each answered by a function of a ``Session`` and a ``Question``."""

from collections.abc import Callable

from graphdsm.explorer.routes import compare, cypher, evidence, network, pairs, search, suggestions, themes, words
from graphdsm.explorer.session import Answer, Question, Session

ROUTES: dict[str, Callable[[Session, Question], Answer]] = {
    "network": network.network,
    "suggestions": suggestions.suggestions,
    "around": words.around,
    "details": words.details,
    "senses": evidence.senses,
    "why": evidence.why,
    "shared": pairs.shared,
    "path": pairs.path,
    "changes": compare.changes,
    "change": compare.change,
    "themes": themes.themes,
    "theme": themes.theme,
    "search": search.search,
    "cypher": cypher.cypher,
}


def answer(session: Session, route: str, question: Question) -> Answer:
    """From one build throughout, even while a database is being replaced."""
    return session.net.store.consistent(lambda: ROUTES[route](session, question))
