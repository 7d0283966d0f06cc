"""What a user does in Neo4j Browser, in Chromium."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect


@contextmanager
def offline_page(chromium):
    """A page whose requests may not leave the machine. One that tries fails the test."""
    context, leaving = chromium.new_context(viewport={"width": 1400, "height": 900}), []

    def is_outside(url):
        return urlsplit(url).hostname != "127.0.0.1"

    context.set_default_timeout(120_000)
    context.route(is_outside, lambda route: (leaving.append(route.request.url), route.abort()))
    page = context.new_page()
    page.on("websocket", lambda socket: is_outside(socket.url) and leaving.append(socket.url))
    try:
        yield page
    finally:
        context.close()
    assert leaving == []


def captions(frame):
    """Those of a frame's nodes, without the spaces at which they are broken into lines."""
    frame.locator("g.node").first.wait_for()
    return {"".join(text.split()) for text in frame.locator("g.node").all_text_contents()}


class Browser:
    def __init__(self, page):
        self.page, self.frames = page, page.get_by_test_id("frame")
        page.locator("pre.runnable").first.wait_for()

    @classmethod
    @contextmanager
    def opened(cls, chromium, link, password):
        with offline_page(chromium) as page:
            page.goto(link)
            page.get_by_test_id("password").fill(password)
            page.get_by_test_id("connect").click()
            yield cls(page)

    def type(self, **words):
        self._open_drawer("navigationGuides", "pre.runnable")
        for key, word in words.items():
            self.page.get_by_label(key, exact=True).fill(word)

    def titles(self):
        return self.page.locator("b:has(+ pre.runnable)").all_text_contents()

    def run_editor(self):
        return self._run(self.page.get_by_test_id("editor-Run"))

    def run_guide(self, title):
        return self._run(self.page.locator(f'b:text-is("{title}") + pre.runnable i'))

    def click_label(self, label):
        self._open_drawer("navigationDBMS", "[data-testid=sidebarMetaItem]")
        items = self.page.get_by_test_id("sidebarMetaItem")
        return self._run(items.first if label == "*" else items.get_by_text(label, exact=True))

    def _open_drawer(self, button, content):
        if not self.page.locator(content).count():
            self.page.get_by_test_id(button).click()

    def _run(self, button):
        """The new frame, once it has its answer. The last one is closed first, since each graph keeps Chromium busy."""
        if self.frames.count():
            self.frames.first.get_by_title("Close").first.click()
            expect(self.frames).to_have_count(0)
        button.click()
        self.frames.first.get_by_test_id("frame-loaded-contents").wait_for()
        return self.frames.first
