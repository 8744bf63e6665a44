"""The page in headless Chromium. The tests share a browser and a server, whose files are reset for each."""

import re
import shutil
import threading

import pytest

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.studio import workbench

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
server = pytest.importorskip("proppr_parse.studio.server", reason="needs Flask", exc_type=ImportError)
expect = playwright.expect

PATIENCE = 60_000
BETTER_TAGS = "tags(D, H) :- {pair(A, B, Z), zone(Z) : haspos(D, A), haspos(H, B), zone(D, H, Z)}.\n"
POSTS = "他们明天不去北京\n这家店的咖啡真好喝\n"


@pytest.fixture(scope="module")
def context():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium or Chrome on PATH")
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        context = browser.new_context()
        context.set_default_timeout(PATIENCE)
        yield context


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write_rules):
    folder = write_rules(tmp_path_factory.mktemp("browser"))
    (folder / "posts.txt").write_text(POSTS, "utf-8")
    return folder


@pytest.fixture(scope="module")
def new_bench(folder, few_labelled_trees):
    files = folder / "main.ppr", folder / "mine.conllu", [few_labelled_trees]
    return lambda: workbench.Workbench(*files, jobs=1, posts=folder / "posts.txt")


@pytest.fixture(scope="module")
def running(new_bench):
    with server.Server(new_bench()) as running:
        yield running


@pytest.fixture
def page(context, running, folder, write_rules):
    write_rules(folder)
    for name in ("mine.conllu", "main.studio/unsaved.json"):
        (folder / name).unlink(missing_ok=True)
    running.bench.retrain().wait()
    page, errors, addresses = context.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(running.url)
    page.wait_for_selector("#tree svg")
    yield page
    page.goto("about:blank")
    page.close()
    assert not errors
    assert all(address.startswith("http://127.0.0.1:") for address in addresses)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def parse(page, text, words=None):
    page.fill("#text", text)
    page.press("#text", "Enter")
    expect(page.locator("#tree svg")).to_have_attribute("aria-label", words or re.compile(" ?".join(text)))


def parse_words(page, text):
    page.fill("#text", text)
    page.check("#split")
    expect(page.locator("#tree svg")).to_have_attribute("aria-label", text)


def expect_head(page, token, head):
    expect(page.locator(f'#tree .arc[data-token="{token}"]')).to_have_attribute("data-head", str(head))


def set_heads(page, *heads):
    page.locator("#correcting").evaluate("details => details.open = true")
    for token, head in enumerate(heads, 1):
        page.select_option(f"#head-{token}", str(head))
        expect_head(page, token, head)


def wait_until_kept(page):
    page.evaluate("import('./static/unsaved.js').then((unsaved) => unsaved.sendUnsaved())")


def test_edit_break_mend_retrain_and_restore(page, running, folder):
    first, before = running.bench.run.number, page.inner_text("#las")
    click(page, "parts/tags.ppr")
    original = page.input_value("#source")
    better = BETTER_TAGS + original.split("\n", 1)[1]
    page.fill("#source", "% 注释\n" + better.replace("haspos(H", "haspso(H"))
    expect(page.locator("#faults")).to_contain_text("did you mean haspos/2?")
    expect(page.locator("#highlighted > div").nth(1)).to_have_class("faulty")

    page.fill("#source", better.replace("zone(Z)", "zone(D)"))
    page.click("#retrain")
    expect(page.locator("#state")).to_contain_text("Not trained")
    page.press("#source", "Control+Home")
    page.keyboard.press("Enter")
    expect(page.locator("#faults .faulty")).to_contain_text(re.compile("tags.ppr:2.*is a token"))

    page.fill("#source", "a(X) :- (b(X) ; c(X)) {f(X) : (d(X) ; e(X)); g(0.5), h(X)}.")
    expect(page.locator("#highlighted .template")).to_have_text(["f", "g", "h"])
    page.fill("#source", better)
    page.keyboard.press("Control+s")
    expect(page.locator("#score")).to_contain_text(f"from run {first}")
    expect(page.locator("#faults li")).to_have_count(0)
    assert (folder / "parts/tags.ppr").read_text("utf-8") == better
    scores = page.inner_text("#score")
    page.keyboard.press("Control+s")
    expect(page.locator("#state")).to_contain_text("nothing has changed")
    assert page.inner_text("#score") == scores

    click(page, "Dev errors")
    page.select_option("#view", "fixed")
    expect(page.locator(".sentence > p button").first).to_contain_text(", was ")
    assert page.locator(".sentence .word.marked").count() == page.locator(".sentence > p button").count()
    click(page, "Runs")
    expect(page.locator("#comparison .added")).to_have_text("+" + BETTER_TAGS.strip())
    click(page, f"Restore run {first}")
    expect(page.locator("#score")).to_contain_text(f"from run {first + 1}")
    assert (page.inner_text("#las"), (folder / "parts/tags.ppr").read_text("utf-8")) == (before, original)
    page.click("#undo")
    expect(page.locator("#source")).to_have_value(better)


def test_undo_goes_by_whole_edits_and_outlasts_tabs_and_a_reload(page):
    original = page.input_value("#source")
    page.press("#source", "Control+End")
    page.keyboard.type("% one\n% two")
    click(page, "parts/tags.ppr")
    expect(page.locator("#undo")).to_be_disabled()
    wait_until_kept(page)
    page.reload()
    source = page.locator("#source")
    expect(source).to_have_value(original + "% one\n% two")
    for key, added in ("z", "% one\n"), ("z", "% one"), ("z", ""), ("Shift+z", "% one"):
        source.press(f"Control+{key}")
        expect(source).to_have_value(original + added)


def test_completion_help_and_a_chinese_input_method(page):
    source, method = page.locator("#source"), page.context.new_cdp_session(page)
    original = source.input_value()
    source.press("Control+End")
    page.keyboard.type("x(D) :- has")
    expect(page.locator("#completions li")).to_have_count(4)
    page.keyboard.type("w")
    page.keyboard.press("Tab")
    expect(page.locator("#help")).to_contain_text("hasword(T, W) W is T's word")

    def compose(letters, words):
        for length in range(1, len(letters) + 1):
            caret = {"selectionStart": length, "selectionEnd": length}
            method.send("Input.imeSetComposition", {"text": letters[:length], **caret})
        yield
        method.send("Input.insertText", {"text": words})

    for _ in compose("nei", "内"):
        expect(page.locator("#highlighted > div").last).to_have_text("x(D) :- hasword(nei")
        expect(page.locator("#completions")).to_be_hidden()
        with page.expect_response("**/api/files"):
            page.evaluate("dispatchEvent(new Event('focus'))")
    expect(source).to_have_value(original + "x(D) :- hasword(内")
    source.press("Control+z")
    expect(source).to_have_value(original + "x(D) :- hasword(")

    page.fill("#text", "")
    for _ in compose("tian", "甜"):
        page.dispatch_event("#text", "keydown", {"key": "Enter", "isComposing": True})
    page.press("#text", "Enter")
    expect(page.locator("#tree svg")).to_have_attribute("aria-label", "甜")


def test_a_click_explains_a_head_or_label_and_finds_the_rule_after_lines_are_added(page):
    parse_words(page, "西瓜 很 甜")
    page.locator('#tree .arc[data-token="2"] path').last.click()
    expect(page.locator(".why h2")).to_contain_text("2:很 ")
    page.click('#tree .word[data-token="1"]', modifiers=["Shift"])
    expect(page.locator('.candidate[data-head="1"] > summary')).to_contain_text("asked")
    click(page, "Explain the label")
    expect(page.locator(".why h2")).to_contain_text("2:很 has the label")
    click(page, "parts/tags.ppr")
    page.fill("#source", "% 一\n% 二\n" + page.input_value("#source"))
    page.locator(".differences .feature").first.click()
    expect(page.locator("#highlighted .visited")).to_contain_text("label(L, T, Dir)")

    click(page, "Dev errors")
    page.locator(".sentence > p button").first.click()
    expect(page.locator(".sentence .why")).to_contain_text(re.compile("asked|No proof"))
    page.fill("#word", "没有这个词")
    expect(page.locator("#sentences")).to_have_text("No dev arc is like that.")

    click(page, "Query")
    page.fill("#goals", "dep(S, V, nsubj")
    page.press("#goals", "Enter")
    expect(page.locator("#matches .note")).to_contain_text("end too soon")
    page.fill("#goals", "dep(S, V, nsubj)")
    page.press("#goals", "Enter")
    expect(page.locator("#matches .sentence").first.locator(".word.marked")).to_have_count(2)


def test_words_tags_heads_and_labels_are_corrected_saved_listed_and_deleted(page, folder):
    parse_words(page, "西 瓜 很甜")
    page.click("#correcting summary")
    scores = page.locator("#arcs meter").evaluate_all("meters => meters.map(meter => meter.value)")
    assert scores == sorted(scores)
    click(page, "Join into 西瓜")
    expect(page.locator("#tree svg")).to_have_attribute("aria-label", "西瓜 很甜")
    page.get_by_role("button", name="Split into 很 甜").press("Enter")
    expect(page.locator("#head-2")).to_be_focused()
    set_heads(page, 0, 3, 0)
    expect(page.locator("#keep")).to_be_disabled()
    page.drag_and_drop('#tree .word[data-token="1"]', '#tree .word[data-token="3"]')
    expect_head(page, 1, 3)
    page.locator("#label-1").press_sequentially("nsubj")
    page.select_option("#tag-1", "VV")
    expect(page.locator('#tree .word[data-token="1"]')).to_contain_text("VV")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#kept")).to_contain_text("Saved")
    (tree,) = read_treebank(folder / "mine.conllu")
    assert (tree.heads, tree.tokens[0].deprel, tree.tokens[0].tag) == ([3, 3, 0], "nsubj", "VV")

    click(page, "Least certain post")
    expect(page.locator("#post-status")).to_contain_text("of posts.txt")
    offered = page.input_value("#text")
    click(page, "Skip")
    expect(page.locator("#text")).to_have_value(POSTS.replace(offered, "").strip())

    click(page, "My trees")
    click(page, "Delete")
    expect(page.locator("#tree-count")).to_have_text("0 trees in mine.conllu")
    page.locator("#messages").get_by_role("button", name="Undo").click()
    click(page, "Open")
    expect(page.locator("#whose")).to_have_text("Your saved tree")
    expect(page.locator("#tag-1")).to_have_value("VV")


def test_unsaved_work_outlasts_another_parse_and_a_restart(page, new_bench, monkeypatch):
    with server.Server(new_bench()) as first:
        page.goto(first.url)
        page.wait_for_selector("#tree svg")
        parse_words(page, "西瓜 很 甜")
        set_heads(page, 2, 0, 1)
        page.uncheck("#split")
        parse(page, "他们明天不去")
        expect(page.locator("#whose")).to_contain_text("Run")
        wait_until_kept(page)
    expect(page.locator("#score")).to_have_class("stale")
    edited = page.input_value("#source") + "% while it was stopped"
    page.fill("#source", edited)

    fit_model, go_on = workbench.fit_model, threading.Event()
    monkeypatch.setattr(workbench, "fit_model", lambda *given: go_on.wait() and fit_model(*given))
    with server.Server(new_bench(), first.port) as second:
        page.goto(second.url)
        expect(page.locator("#post-status")).to_contain_text("when the first run has finished")
        expect(page.locator("#score")).to_be_empty()
        expect(page.locator("#source")).to_have_value(edited)
        page.click("#cancel")
        expect(page.locator("#state")).to_contain_text("Cancelling")
        go_on.set()
        expect(page.locator("#state")).to_have_text("Cancelled.")
        second.bench.retrain()  # as another tab would
        page.wait_for_selector("#tree svg")
        parse(page, "西瓜很甜", "西瓜 很 甜")
        expect(page.locator("#whose")).to_have_text("Your corrections, not saved")
        expect_head(page, 3, 1)


def test_a_change_in_another_editor_is_not_overwritten(page, folder):
    theirs, mine = (page.input_value("#source") + line for line in ("% theirs\n", "% mine\n"))
    page.fill("#source", mine)
    (folder / "main.ppr").write_text(theirs, "utf-8")
    page.click("#retrain")
    expect(page.locator("#conflict")).to_be_visible()
    assert ((folder / "main.ppr").read_text("utf-8"), page.input_value("#source")) == (theirs, mine)
    page.click("#take-theirs")
    expect(page.locator("#source")).to_have_value(theirs)
    page.click("#undo")
    expect(page.locator("#source")).to_have_value(mine)


def test_in_a_narrow_window_all_is_in_view_and_markup_stays_text(page, running):
    page.set_viewport_size({"width": 480, "height": 700})
    parse(page, "我觉得这家店的西瓜很甜，下次还来！" * 8)
    # In one step, as the resize may draw the tree again at any moment.
    widths = "['#tree svg', '#tree'].map(each => document.querySelector(each).getBoundingClientRect().width)"
    picture, pane = page.evaluate(widths)
    assert 0 < picture <= pane
    page.click('#tree .word[data-token="1"]')
    expect(page.locator(".why h2")).to_be_in_viewport()
    parse(page, "".join(token.form for token in running.bench.run.gold[0].tokens))
    page.click("#correcting summary")
    expect(page.locator("#tree-fault")).to_contain_text("in the dev set")

    parse_words(page, "<script>window.attacked=true</script> <img/src=x> 很 甜")
    page.click('#tree .word[data-token="1"]')
    expect(page.locator(".why h2")).to_contain_text("1:<script>window.attacked=true</script>")
    expect(page.locator("#highlighted")).to_contain_text("<script>")
    click(page, "Save tree")
    expect(page.locator("#kept")).to_contain_text("Saved")
    click(page, "My trees")
    click(page, "Delete")
    expect(page.locator("#messages p")).to_be_in_viewport(ratio=1)
    assert page.locator("body script, body img").count() == 0
    assert page.evaluate("[window.attacked, document.documentElement.scrollWidth]") == [None, 480]


def test_opinion_rules_show_their_errors_and_the_reasons(context, opinion_studio):
    with server.Server(opinion_studio.bench) as running, context.new_page() as page:
        page.goto(running.url)
        page.fill("#review", "相机很好")
        page.press("#review", "Enter")
        click(page, "相机 → 很好")
        page.locator(".why .place").first.click()
        expect(page.locator("#highlighted .visited")).to_be_visible()
        click(page, "Dev errors")
        page.select_option("#error-kind", "missed")
        expect(page.locator("#sentences .post :is(.aspect, .said)")).to_have_text(["售后", "无语"])
        click(page, "售后 → 无语")
        expect(page.locator("#sentences .why")).to_contain_text("Not found")
