import pickle

import pytest

import proppr_parse as pp

POSTS = [
    "这家店的咖啡真好喝！明天再来。",
    "  好冷啊 困\n了\u200b",
    "iPhone 14  发烫😂👨‍👩‍👧 //@小王:是的╮(╯▽╰)╭",
    "好",
    " ",
    "",
]


def arcs(doc):
    return [(t.text, t.tag_, t.pos_, t.dep_, t.head.text) for t in doc if t.tag_ not in ("_SP", "")]


def expected(trees):
    return [arc for tree in trees for arc in arcs(tree.to_spacy())]


@pytest.fixture
def pipeline(spacy, shipped):
    def make(language="zh", **config):
        nlp = spacy.blank(language)
        nlp.add_pipe("proppr_parse", config=config).parser = shipped
        return nlp

    return make


@pytest.mark.parametrize("split", [False, True])
def test_characters_become_the_parsers_words_and_trees(pipeline, shipped, split):
    docs = pipeline(split=split).pipe([(post, n) for n, post in enumerate(POSTS)], as_tuples=True)
    for doc, number in docs:
        trees = shipped.parse(POSTS[number], split=split)
        assert doc.text == POSTS[number] and arcs(doc) == expected(trees)
        assert not arcs(doc) or len(list(doc.sents)) == len(trees)


def test_given_words_and_sentences_are_kept(spacy, pipeline, shipped):
    nlp, words = pipeline(), ["这家", "店", "真好喝", "明天再", "来"]
    starts = [True, False, False, True, False]
    doc = spacy.tokens.Doc(nlp.vocab, words, [False] * 5, sent_starts=starts)
    assert nlp(doc) is doc and arcs(doc) == expected(shipped.parse([words[:3], words[3:]]))
    assert [token.is_sent_start for token in doc] == starts
    assert [token.text for token in pipeline("xx")("喜 欢")] == ["喜", "欢"]


def test_a_pipeline_is_saved_with_its_model_and_user_words(spacy, shipped, tmp_path):
    model, words = tmp_path / "mine.model", tmp_path / "words.txt"
    shipped.save(model)
    words.write_text("家店 VV\n", "utf-8")
    nlp = spacy.blank("zh")
    nlp.add_pipe("proppr_parse", config={"model": str(model), "user_dict": str(words)})
    before, content = arcs(nlp(POSTS[0])), nlp.to_bytes()
    nlp.to_disk(tmp_path / "saved")
    model.unlink()
    words.unlink()
    assert before[1][:2] == ("家店", "VV")
    emptied = spacy.util.load_model_from_config(nlp.config)
    with pytest.raises(pp.InputError, match=r"mine\.model: cannot read the model"):
        emptied(POSTS[0])
    for again in (
        spacy.load(tmp_path / "saved"),
        emptied.from_bytes(content),
        pickle.loads(pickle.dumps(nlp)),
    ):
        assert arcs(again(POSTS[0])) == before
