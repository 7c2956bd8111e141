"""The page in a real Chromium: the one that CHROMIUM names, or else the one on PATH."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from server_process import CANAL, HANDBOOK, TOKEN, Server

from ansptr import Reader
from ansptr.documents import cache
from ansptr.formats.read import read_dataset

MARKUP = "<img src=x onerror=alert(1)>"
PASTED = f"🎉🎉🎉 Good news. {CANAL}"
SELECT = """(node, words) => {
  const text = [...node.childNodes].findLast((child) => child.data?.includes(words));
  const at = text.data.indexOf(words);
  getSelection().setBaseAndExtent(text, at, text, at + words.length);
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    named = os.environ.get("CHROMIUM")
    found = next(
        filter(None, map(shutil.which, [named] if named else ["chromium", "chromium-browser"])), None
    )
    if not found and not named:
        pytest.skip("Chromium is not on PATH; install it, or name it in CHROMIUM")
    assert found, f"CHROMIUM names {named}, which is not installed"
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=found, args=[offline, "--disable-quic"])


@pytest.fixture(scope="module")
def server(tmp_path_factory, browser):
    top = tmp_path_factory.mktemp("page")
    (top / "docs").mkdir()
    (top / "docs/handbook.md").write_text(HANDBOOK)
    filler = "🌊 Waves rolled in.\n\n" * 2500
    (top / "docs/log.txt").write_text(
        f"First line.\n\n{filler}The lighthouse is 31 metres tall.\n\n{filler}The end."
    )
    (top / f"docs/{MARKUP}.md").write_text(
        f"# `{MARKUP}`\n\nThe kettle is guaranteed for three years, says `<script>alert(2)</script>`."
    )
    (top / f"docs/{MARKUP}.bin").write_text("x")
    with Server("docs", "--feedback", "marks.csv", cwd=top) as running:
        yield running


@pytest.fixture
def page(browser):
    """Any script error, alert or breach of the policy fails the test."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert not faults


def ask(page, question):
    box = page.locator("section:visible input")
    box.fill(question)
    box.press("Enter")
    return page.locator("section:visible article").first


def test_ask_by_keyboard_open_the_source_and_share_the_question(page, server):
    page.goto(server.url)
    expect(page.get_by_label("Question", exact=True)).to_be_focused()
    page.keyboard.type("How soon is the deposit returned?\n")
    best = page.locator("article").first
    expect(best.locator("mark")).to_contain_text("fourteen days")
    for part in ("Handbook › The hall", "handbook.md, line 5", "% confidence"):
        expect(best).to_contain_text(part)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Link copied")).to_be_visible()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog mark")).to_have_text(best.locator("mark").inner_text())
    expect(page.locator("dialog")).to_contain_text("Martha Quill")
    page.keyboard.press("Escape")
    expect(best.locator(".source")).to_be_focused()

    link = page.evaluate("navigator.clipboard.readText()")
    ask(page, "Who won the world cup of chess?")
    expect(page.get_by_role("heading", name="No likely answer")).to_be_visible()
    expect(page.get_by_role("heading", name="Nearest sections")).to_be_visible()
    expect(page.locator("article").first).to_be_visible()
    expect(page.locator("article mark")).to_have_count(0)
    page.go_back()
    expect(best.locator("mark")).to_contain_text("fourteen days")
    page.goto("about:blank")
    page.goto(link)
    expect(best.locator("mark")).to_contain_text("fourteen days")


def test_a_long_document_opens_at_the_answer_on_a_phone(page, server):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(server.url)
    ask(page, question := "How tall is the lighthouse?").locator("mark").click()
    [found] = server.call("/ask", {"question": question}).json
    assert "31 metres" in found["text"]
    mark = page.locator("dialog mark")
    expect(mark).to_have_text(found["text"])
    expect(mark).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    for name in ("Show earlier text", "Show later text"):
        page.get_by_role("button", name=name).click()
        expect(page.get_by_role("button", name=name)).to_be_hidden()
    whole = server.call("/document", {"source": "docs/log.txt"}).json["text"]
    assert page.locator("dialog .text").text_content() == whole


def test_markup_in_documents_names_and_questions_stays_text(page, server):
    page.goto(server.url)
    best = ask(page, f"How long is the kettle guaranteed for? {MARKUP}")
    expect(best.locator(".text")).to_contain_text("<script>alert(2)</script>")
    expect(best.locator(".path")).to_have_text(MARKUP)
    expect(best.locator(".source")).to_contain_text(f"{MARKUP}.md")
    best.locator(".source").click()
    expect(page.locator("dialog h2")).to_have_text(f"{MARKUP}.md")
    expect(page.locator("dialog .text")).to_contain_text("<script>alert(2)</script>")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Files").click()
    expect(page.locator("#files details").first).to_contain_text(f"{MARKUP}.binis not a type of document")
    expect(page.locator("#files details").last).to_contain_text(f"{MARKUP}.md")
    expect(page.locator("body script, main img, dialog img")).to_have_count(0)


def test_feedback_from_documents_and_a_pasted_text_is_trained_on(page, server, ansptr):
    def save(text, words):
        text.evaluate(SELECT, words)
        expect(page.get_by_label("The right words")).to_have_value(words)
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_label("The right words")).to_be_hidden()

    page.goto(server.url)
    best = ask(page, "When was the mill built?")
    best.get_by_role("button", name="This is right").click()
    expect(best).to_contain_text("Saved")
    ask(page, "How many people does the hall seat?").locator(".source").click()
    expect(page.locator("dialog mark")).to_be_visible()
    save(page.locator("dialog .text"), "Martha Quill")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Paste a text").click()
    page.get_by_label("Text", exact=True).fill(PASTED)
    best = ask(page, "When did the canal open?")
    expect(best.locator("mark")).to_have_text("August 1914")
    save(best.locator(".text"), "82 km")
    best.get_by_role("button", name="Correct it").press("Enter")
    page.keyboard.type("1915\n")
    expect(page.get_by_text("Those words are not in the text.")).to_be_visible()
    page.get_by_label("The right words").fill("in  august")
    page.keyboard.press("Enter")
    expect(page.get_by_label("The right words")).to_be_hidden()

    examples = read_dataset(marks := server.folder / "marks.csv").examples
    assert [e.answers[0].text for e in examples] == ["1820", "Martha Quill", "82 km", "in August"]
    assert all(e.context.startswith(*e.answers[0]) for e in examples)
    assert examples[-1].context == PASTED
    assert "f1" in ansptr("run", marks, "--out", "mine", "--init", "starter", "--epochs", 1).json
    assert Reader.load("mine").answer("When did the canal open?", CANAL)


def test_the_api_page_tries_a_route_with_no_network(page, server):
    page.goto(f"{server.url}docs")
    route = page.locator("details", has=page.get_by_text("POST /answer", exact=True))
    route.locator("summary").click()
    expect(route).to_contain_text("characters up to 200,000")
    route.get_by_role("button", name="Send").click()
    expect(route.locator("pre")).to_contain_text('"text": "August 1914"')


def test_with_no_documents_there_is_one_view_behind_the_token(page, tmp_path):
    with Server(cwd=tmp_path, token=TOKEN) as server:
        page.goto(server.url)
        ask(page, "wrong")
        expect(page.get_by_text("That is not the token.")).to_be_visible()
        ask(page, TOKEN)
        page.get_by_label("Text", exact=True).fill(CANAL)
        expect(ask(page, "When did the canal open?").locator("mark")).to_have_text("August 1914")
        expect(page.get_by_role("navigation")).to_be_hidden()
        expect(page.get_by_role("button", name="This is right")).to_have_count(0)


def test_a_question_waits_for_the_first_indexing(page, tmp_path):
    for number in range(250):  # enough to be stored, so that its lock holds the indexing up
        (tmp_path / f"{number}.txt").write_text(CANAL if number == 7 else "Nothing.")
    lock = ExitStack()
    lock.enter_context(cache.refreshing(cache.index_path([os.path.realpath(tmp_path)])))
    with lock, Server(tmp_path, cwd=tmp_path, wait=False) as server:
        assert "being indexed" in server.call("/health").cause(503)
        assert "being indexed" in server.call("/ask", {"question": "When?"}).cause(503)
        page.goto(f"{server.url}#q=When did the canal open?")
        expect(page.get_by_role("progressbar")).to_be_visible()
        lock.close()
        expect(page.locator("article mark").first).to_have_text("August 1914")
        expect(page.get_by_role("link", name="250 documents")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_be_hidden()
