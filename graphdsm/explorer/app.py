"""The explorer's web application: the page, its questions, pictures and sounds, for this machine's browser alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from graphdsm.errors import GraphDSMError, InputError, UnknownWordError
from graphdsm.explorer.page import front_end
from graphdsm.explorer.routes import ROUTES, answer
from graphdsm.explorer.session import Session
from graphdsm.store.sounds import MEDIA_TYPE, read_excerpts
from graphdsm.store.thumbnails import read_thumbnails

HOSTS = ["127.0.0.1", "localhost"]
"""Under any other name, the request comes from a site that has pointed its own name at this machine."""
_HEADERS = {
    # A notebook on this machine may show the page in a frame.
    "Content-Security-Policy": "frame-ancestors http://127.0.0.1:* http://localhost:* vscode-webview: vscode-file:",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def application(session: Session) -> Starlette:
    html = front_end()

    def page(request: Request) -> Response:
        return HTMLResponse(html)

    def question(request: Request) -> Response:
        if (route := request.path_params["route"]) not in ROUTES:
            return JSONResponse({"error": "There is no such question."}, 404)
        return JSONResponse(answer(session, route, request.query_params))

    def file(read: Callable[..., dict[str, bytes]], media_type: str, request: Request) -> Response:
        name = request.query_params.get("name", "")
        data = session.net.store.consistent(lambda: read(session.net, [name])).get(name)
        return Response(data, 200 if data else 204, media_type=media_type)

    endpoints: dict[str, Callable[[Request], Response]] = {
        "/": page,
        "/api/{route}": question,
        "/picture": partial(file, read_thumbnails, "image/jpeg"),
        "/sound": partial(file, read_excerpts, MEDIA_TYPE),
    }
    routes = [Route(path, _guarded(endpoint)) for path, endpoint in endpoints.items()]
    return Starlette(routes=routes, middleware=[Middleware(TrustedHostMiddleware, HOSTS, www_redirect=False)])


def _guarded(endpoint: Callable[[Request], Response]) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        try:
            refusal = PlainTextResponse("The explorer answers only its own page.", 403)
            response = refusal if _is_foreign(request) else endpoint(request)
        except GraphDSMError as error:
            # That a word is unknown is an answer like another, and no failure of the server.
            is_answer = isinstance(error, InputError | UnknownWordError)
            response = JSONResponse({"error": str(error)}, 200 if is_answer else 503)
        response.headers.update(_HEADERS)
        return response

    return respond


def _is_foreign(request: Request) -> bool:
    """Whether another page asks. Such a page may link to ours, which holds no data, and do nothing else."""
    own, headers = f"http://{request.headers['host']}", request.headers
    follows_link = request.url.path == "/" and headers.get("sec-fetch-mode") == "navigate"
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    return headers.get("origin", own) != own or (from_elsewhere and not follows_link)
