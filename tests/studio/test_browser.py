import re
import shutil
import threading

import pytest

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.studio import workbench

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
server = pytest.importorskip("proppr_parse.studio.server", reason="needs Flask", exc_type=ImportError)
expect = playwright.expect

PATIENCE = 180_000  # the first run may have to compile the engine
BETTER_TAGS = "tags(D, H) :- {pair(A, B, Z), zone(Z) : haspos(D, A), haspos(H, B), zone(D, H, Z)}.\n"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium or Chrome on PATH")
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, rule_folder, few_trees):
    bench = workbench.Workbench(rule_folder / "main.ppr", rule_folder / "mine.conllu", [few_trees], jobs=1)
    with server.Server(bench) as running, browser.new_context() as context:
        page, errors, addresses = context.new_page(), [], []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(running.url)
        page.wait_for_selector("#tree svg")
        yield page
        assert not errors
        assert all(f"http://127.0.0.1:{running.port}/" in address for address in addresses)


def parse_words(page, text):
    page.fill("#text", text)
    page.check("#split")
    expect(page.locator("#tree svg")).to_have_attribute("aria-label", text)


def test_edit_break_mend_and_retrain(page, rule_folder):
    before = float(page.inner_text("#uas"))
    page.get_by_role("button", name="parts/tags.ppr").click()
    page.fill("#source", "% 注释\n" + BETTER_TAGS.replace("haspos(H", "haspso(H"))
    expect(page.locator("#faults")).to_contain_text("did you mean haspos/2?")
    expect(page.locator("#highlighted > div").nth(1)).to_have_class("faulty")
    page.click("#retrain")
    expect(page.locator("#state")).to_contain_text("Not trained")

    page.fill("#source", BETTER_TAGS.replace("haspos(D, A)", "haspos(D, A), haspos(D, NN)"))
    expect(page.locator("#faults .doubtful")).to_contain_text("single-use-variable")
    page.fill("#source", BETTER_TAGS)
    expect(page.locator("#faults li")).to_have_count(0)
    expect(page.locator("#highlighted .template").first).to_have_text("pair")
    page.keyboard.press("Control+s")
    expect(page.locator("#change")).to_contain_text(f"from {before:.2f}")
    page.click('#tree .word[data-token="1"]')
    expect(page.locator(".why")).to_contain_text("zone(right1)")
    assert (rule_folder / "parts/tags.ppr").read_text("utf-8") == BETTER_TAGS


def test_cancelling_keeps_the_last_run(page, monkeypatch):
    fit_model, go_on = workbench.fit_model, threading.Event()
    monkeypatch.setattr(workbench, "fit_model", lambda *given: go_on.wait() and fit_model(*given))
    page.click("#retrain")
    expect(page.locator("#progress")).to_be_visible()
    with page.expect_response("**/api/cancel"):
        page.click("#cancel")
    go_on.set()
    expect(page.locator("#state")).to_have_text("Cancelled. Run 1 is still in use.")


def test_a_click_on_an_arc_explains_it_and_leads_to_the_rule(page):
    parse_words(page, "西瓜 很 甜")
    page.locator('#tree .arc[data-token="2"] path').last.click()
    expect(page.locator(".why h2")).to_contain_text("2:很 depends on")
    page.click('#tree .word[data-token="1"]', modifiers=["Shift"])
    expect(page.locator('.candidate[data-head="1"] > summary')).to_contain_text("asked")
    page.locator('.differences .place[data-file="parts/tags.ppr"]').first.click()
    expect(page.locator("#highlighted .visited")).to_contain_text("pair(A, B)")


def test_a_dev_error_is_explained_against_the_gold_head(page):
    page.get_by_role("button", name="Dev errors").click()
    page.locator(".sentence > p button").first.click()
    expect(page.locator(".sentence .why")).to_contain_text(re.compile("asked|No proof"))
    page.fill("#word", "没有这个词")
    expect(page.locator("#sentences")).to_have_text("No dev arc is like that.")


def test_corrected_heads_are_saved_and_learned_from(page, rule_folder):
    parse_words(page, "西瓜 很 甜")
    page.click("#correcting summary")
    scores = page.locator("#arcs meter").evaluate_all("meters => meters.map(meter => meter.value)")
    assert scores == sorted(scores)
    for token, head in ((3, 0), (2, 3), (1, 0)):
        page.select_option(f"#head-{token}", str(head))
        expect(page.locator(f'#tree .arc[data-token="{token}"]')).to_have_attribute("data-head", str(head))
    expect(page.locator("#keep")).to_be_disabled()
    page.select_option("#head-1", "2")
    page.click("#keep")
    expect(page.locator("#kept")).to_contain_text("Saved")
    assert [tree.heads for tree in read_treebank(rule_folder / "mine.conllu")] == [[2, 3, 0]]
    page.click("#retrain")
    expect(page.locator("#state")).to_contain_text("Run 2: 55 trees")


def test_a_change_in_another_editor_is_not_overwritten(page, rule_folder):
    theirs = page.input_value("#source") + "% theirs\n"
    page.fill("#source", page.input_value("#source") + "% mine\n")
    (rule_folder / "main.ppr").write_text(theirs, "utf-8")
    page.click("#retrain")
    expect(page.locator("#conflict")).to_be_visible()
    assert (rule_folder / "main.ppr").read_text("utf-8") == theirs
    assert page.input_value("#source").endswith("% mine\n")
    page.click("#take-theirs")
    expect(page.locator("#source")).to_have_value(theirs)


def test_markup_stays_text_and_a_narrow_window_does_not_overflow(page):
    page.set_viewport_size({"width": 380, "height": 700})
    parse_words(page, "<script>window.attacked=true</script> <img/src=x> 很 甜")
    page.click('#tree .word[data-token="1"]')
    expect(page.locator(".why h2")).to_contain_text("1:<script>window.attacked=true</script>")
    expect(page.locator("#highlighted")).to_contain_text("<script>")
    assert page.locator("body script, body img").count() == 0
    assert page.evaluate("[window.attacked, document.documentElement.scrollWidth]") == [None, 380]
