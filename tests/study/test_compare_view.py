"""The explorer's comparison, in Chromium."""
# ruff: noqa: F811

from playwright.sync_api import expect

from tests.explorer.chromium import browser, labels, settled, tab  # noqa: F401


def test_from_the_ranking_to_a_word_and_its_sentences(tab, net):
    with net.explore(browser=False, port=0) as explorer:
        tab.goto(explorer.url)
        tab.get_by_role("link", name="Compare").click()
        expect(tab.locator("aside li b").first).to_have_text("bank")
        tab.locator("aside li a").first.click()
        expect(tab.locator("h1")).to_have_text("bank")
        settled(tab)
        change = net.compare("1800-1899", "1900-1999", "bank")
        assert labels(tab) == {"bank", *change["lost"], *change["kept"], *change["gained"]}
        quoted = [x["text"] for side in change["sides"] for x in side["sentences"]]
        assert tab.locator("blockquote p").all_text_contents() == quoted
        tab.get_by_label("First side").select_option(label="1900-1999")
        expect(tab.locator(".centre small")).to_have_text(["1900-1999", "1800-1899"])
