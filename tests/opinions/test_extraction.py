import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from proppr_parse import InputError, opinions
from proppr_parse.opinions.training import train_rules

POST = "屏幕很好，电池很差"
CANDIDATE = "not pronoun(A)."


def triples(extractor, text):
    return [(each.aspect, each.opinion, each.polarity) for each in extractor.extract(text)[0]]


def test_a_post_has_several_opinions_or_none(extractor):
    assert triples(extractor, POST) == [("屏幕", "很好", "positive"), ("电池", "很差", "negative")]
    assert extractor.extract(["我昨天换了屏幕和做工", "", " ", "。"]) == [[], [], [], []]


def test_spans_index_the_post_as_typed(extractor):
    text = "紅米的電池很差😀！\n\n屏幕很好"
    found, *_, later = extractor.extract(text)[0]
    assert (later.aspect_span, later.opinion_span) == ((11, 13), (13, 15))
    spans = found.product_span, found.aspect_span, found.opinion_span
    assert [text[slice(*span)] for span in spans] == [found.product, found.aspect, found.opinion]
    assert [found.product, found.aspect, found.opinion] == ["紅米", "電池", "很差"]


def test_a_repost_is_quoted_and_lends_no_words(extractor):
    (found,) = extractor.extract("屏幕很好//@小王:电池很差//@小李:相机//@小张:很好")
    assert [(each.aspect, each.quoted) for each in found] == [("屏幕", False), ("电池", True)]


def test_a_post_gets_the_same_opinions_in_any_company(extractor, reviews):
    texts = [post["text"] for post in reviews[::9]]
    assert extractor.extract(texts) == [extractor.extract(text)[0] for text in texts]


def test_a_long_post_is_read_to_its_end_and_a_longer_one_refused(extractor):
    found = {(each.aspect_span, each.opinion_span) for each in extractor.extract(f"{POST}。" * 100)[0]}
    assert found >= {((start, start + 2), (start + 2, start + 4)) for start in range(0, 1000, 5)}
    with pytest.raises(InputError, match="the limit is 200,000"):
        extractor.extract("好" * 200_001)


def test_listed_aspects_are_found_and_grouped(extractor):
    listing = extractor.using(aspects={"续航": ["电池", "待机"]})
    doubt, belief = (
        each.explain("待机", "待机", "机").accounts[0].taggers["aspect"]["crf"]
        for each in (extractor, listing)
    )
    assert doubt < 0.5 < belief
    assert [each.aspect_group for each in listing.extract(POST)[0]] == [None, "续航"]
    assert triples(listing.using(only_listed=True), POST) == [("电池", "很差", "negative")]


def test_a_sentiment_model_is_asked_about_each_aspect(extractor):
    def predict(items):
        return [SimpleNamespace(polarity="neutral" if item["start"] else "negative") for item in items]

    found = triples(extractor.using(sentiment=SimpleNamespace(predict=predict)), POST)
    assert [polarity for *_, polarity in found] == ["negative", "neutral"]


def test_a_rule_can_refuse_a_pair_and_explain_names_it(mended, tmp_path):
    (tmp_path / "lexicons").mkdir()
    (tmp_path / "lexicons" / "dull.tsv").write_text("屏幕\n", "utf-8")
    mended(CANDIDATE, "not is_dull(A).", "is_dull(S) :- spantext(S, T), dull(T).").save(tmp_path / "my.model")
    strict = opinions.load(tmp_path / "my.model")
    assert triples(strict, POST) == [("电池", "很差", "negative")]
    (account,) = strict.explain(POST, "屏幕", "很好").accounts
    assert (account.outcome, account.reason) == ("refused", "not is_dull(A) fails at my.ppr:8")


def test_a_rule_can_force_a_pair(mended):
    rule = "force(A, O, negative) :- spantext(O, 漏水), firstword(O, W), previous(W, N), wordspan(N, A)."
    forcing = mended(added=rule)
    assert triples(forcing, "屋顶 漏水") == [("屋顶", "漏水", "negative")]
    assert forcing.explain("屋顶 漏水").accounts[0].outcome == "forced"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (
            (CANDIDATE, "not pronuon(A)."),
            r"my.ppr:8:\d+: unknown predicate pronuon/1; did you mean pronoun/1",
        ),
        (
            ("feeling(neutral).", "feeling(neutral). feeling(meh)."),
            "must end in negative or neutral or positive",
        ),
        (("", "", "candidate(A, O) :- headword(O, A)."), "must give spans .* a proof gives a token"),
        ((CANDIDATE, "pronoun(A)."), "nothing to learn from"),
    ],
)
def test_faults_in_the_rules_are_named(mended, edit, cause):
    with pytest.raises(InputError, match=cause):
        mended(*edit).extract(POST)


def test_explain_says_why_and_why_not(extractor):
    found = extractor.explain(POST, aspect="电池").accounts[0]
    assert (found.outcome, found.opinion, found.confidence) == (
        "found",
        "很差",
        extractor.extract(POST)[0][1].confidence,
    )
    rules = extractor.model.sources["opinions.ppr"].splitlines()
    assert found.verdict_evidence and found.polarity_evidence[0].effect > 0
    for each in (*found.verdict_evidence, *found.polarity_evidence):
        assert each.feature.partition("(")[0] in rules[each.line - 1]
    assert extractor.explain(POST, "屏幕", "很差").accounts[0].outcome == "unsure"
    assert "do not take 换 for an opinion" in str(extractor.explain("我昨天换了屏幕和做工", "屏幕", "换"))
    with pytest.raises(InputError, match="'相机' is not in the post"):
        extractor.explain(POST, "相机")


def test_training_repeats_and_a_model_reloads(data, extractor, model_file):
    assert train_rules("rules/opinions.ppr", data).model.content == model_file.read_bytes()
    assert opinions.load(model_file).extract(POST) == extractor.extract(POST)
    assert extractor.model.parser == "weibo"


def test_a_model_of_format_1_still_reads():
    stored = opinions.load(Path(__file__).with_name("stored") / "format-1.model")
    assert triples(stored, POST) == [("屏幕", "很好", "positive"), ("电池", "很差", "negative")]


def test_too_few_posts_are_refused(reviews):
    with pytest.raises(InputError, match="training needs 20 posts with opinions"):
        opinions.train(train=reviews[:5])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "has format 2.*upgrade"),
        ({"threshold": "high"}, "damaged"),
        ({"weights": {}}, "damaged: its weights do not fit"),
        ({"network": {"kind": "recurrent"}}, "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, model_file, change, cause):
    with zipfile.ZipFile(model_file) as old, zipfile.ZipFile(tmp_path / "bad.model", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(json.loads(content) | change) if name.endswith("json") else content)
    with pytest.raises(InputError, match=f"bad.model: .*{cause}"):
        opinions.load(tmp_path / "bad.model")
