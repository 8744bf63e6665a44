from dataclasses import replace

import numpy as np
import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.errors import ModelError
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.text.english_scanner import english_kind
from proppr_parse.text.english_words import listed_tags
from proppr_parse.text.languages import CHINESE, ENGLISH, language_of
from proppr_parse.text.splitting import split_sentences
from proppr_parse.text.stored import pack_names
from proppr_parse.trees.sentence import Sentence, Token

LINES = (
    "I/PRON do/AUX n't/PART like/VERB the/DET soup/NOUN ./PUNCT",
    "The/DET screen/NOUN is/AUX very/ADV bright/ADJ (/PUNCT too/ADV bright/ADJ )/PUNCT",
    "RT/X @amy/X :/PUNCT @bob/PROPN loves/VERB cats/NOUN :)/SYM URL12/X",
)
FRAGMENTS = [*"aI1 '’-.#@:)<3_&*/\n\u200b\u0301好😂", "n't", "'s", "its a", "dont", "Mr", "http://", "-LRB-"]


@pytest.fixture(scope="module")
def english(treebank):
    return Analyzer.from_arrays(Analyzer.train(treebank(*LINES * 3)).to_arrays())


@pytest.mark.parametrize(
    "marked",
    [
        "I ca|n't say it|'s bad|, but they|’d|’ve been WO|N'T",
        "the chef|'s knife|, the chefs|' knives|, o'clock and O'Neil",
        "i|m sure it|s a dud that|s gon|na break|; its lid does|nt shut|, I can|not lie",
        "a well|-|made|, state|-|of|-|the|-|art non-stick pan|--|by e-mail",
        "Dr. Lee of the U.S. paid $|1,299.99 (|20|% off|) at 8:30|pm on 3/4/2021|.",
        "ports|, cables|, etc. are extra|, e.g. w/ USB|/|HDMI|.|I know",
        "the 2nd 13|-|inch i5 has 16|GB at 2.4|GHz|, 4G and OS 10.6.8 from the 90s",
        "wow|!!?|really|...|no|.. \"|fine|\" '|ok|'",
        "@amy_b|: #tasty|#food is #|1|! see https://example.com/a?b=1|, or mail amy@example.com|.",
        "good|:) bad :-( love <3 meh -_- ^^ :D note|:|Done (|really|)|: yes",
        "yum|😍😍|ok 👍🏽 AT&T R&B fish & chips f*ck goin' C++ café",
        "it does n't fit -LRB- I 'm told -RRB- , `` we 'll see ''",
    ],
)
def test_words_are_cut_as_in_universal_dependencies(english, words, marked):
    assert words(marked.replace("|", ""), english) == marked.replace("|", " ").split()


def test_a_token_has_the_same_kind_raw_and_already_cut(english, analyze):
    kinds = {
        **{"n't": "latin", "#yum": "latin", "@amy": "mention", "3.5": "number", "-LRB-": "punct"},
        **{":-)": "kaomoji", "😂😂": "emoji", "URL7": "url", "www.example.com": "url", "->": "symbol"},
    }
    assert {token.form: token.kind for token in analyze(" ".join(kinds), english)} == kinds
    assert {form: english_kind(form) for form in kinds} == kinds


@given(st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=20).map("".join))
@example("".join(piece * 3000 for piece in ("a-", "a'", "1.", ":", "#1")))
def test_no_visible_character_is_lost(english, text):
    post = Sentence(text=text)
    english.tokenize([post])
    english.tag([post])
    position = 0
    for token in post.tokens:
        assert position <= token.start < token.end and text[token.start : token.end] == token.form
        assert regex.fullmatch(r"[\p{Z}\p{Cc}\p{Cf}\p{M}]*", text[position : token.start])
        assert not regex.search(r"\s", token.form)
        position = token.end
    assert regex.fullmatch(r"[\p{Z}\p{Cc}\p{Cf}\p{M}]*", text[position:])


def test_a_treebank_that_keeps_words_whole_is_followed(treebank, words):
    whole = Analyzer.train(treebank("I don't like well-made soup", "it's a so-so day - sorry, long-term"))
    assert words("She isn't half-way", Analyzer.from_arrays(whole.to_arrays())) == [
        "She",
        "isn't",
        "half-way",
    ]


def test_the_treebank_picks_the_language(treebank):
    assert language_of(treebank(*LINES, "I like 饺子")) is ENGLISH
    assert language_of(treebank("我 的 iPhone 14 Pro Max")) is CHINESE


def test_an_unknown_language_is_refused(english):
    with pytest.raises(ModelError, match="unknown language"):
        Analyzer.from_arrays(english.to_arrays() | {"language": pack_names(["french"])})


def test_user_words_are_kept_whole_and_tagged(english, analyze):
    tokens = analyze("my wi-fi isn't", english.with_user_words(["Wi-Fi PROPN"]))
    assert [token.form for token in tokens] == ["my", "wi-fi", "is", "n't"]
    assert tokens[1].tag == "PROPN"


def test_new_words_links_and_spellings_are_tagged_like_known_ones(english, analyze):
    tokens = analyze("RT @cy: the waiter is n’t -LRB- rude -RRB- ;-) http://example.com", english)
    assert " ".join(token.upos for token in tokens) == "X X PUNCT DET NOUN AUX PART PUNCT ADJ PUNCT SYM X"


def test_a_kind_that_the_treebank_lacks_gets_no_chinese_tag(english, analyze):
    assert "emoji" not in english.parsed_kinds
    assert analyze("soup 😂", english)[1].tag == "SYM"


def test_without_tags_to_learn_the_listed_ones_are_given(treebank, analyze):
    tokens = analyze("Ann ate the noodles slowly!", Analyzer.train(treebank("no tags here .")))
    assert [token.tag for token in tokens] == ["PROPN", "VERB", "DET", "NOUN", "ADV", "PUNCT"]


def test_penn_tags_get_their_upos(treebank, analyze):
    analyzer = Analyzer.train(treebank("we/PRP ate/VBD noodles/NNS"))
    assert [token.upos for token in analyze("we ate noodles", analyzer)] == ["PRON", "VERB", "NOUN"]


@pytest.mark.parametrize(
    ("word", "tags"),
    [("tried", "VERB"), ("stopped", "VERB"), ("tastier", "ADJ"), ("orders", "NOUN VERB"), ("zzzing", "")],
)
def test_inflected_words_have_their_stems_tags(word, tags):
    assert listed_tags(word) == tuple(tags.split())


def test_an_abbreviation_ends_no_sentence(english, analyze):
    text = "Mr. Lee paid 3.50 for it. Never again!"
    pieces = split_sentences(Sentence(analyze(text, english), text))
    assert [piece.text for piece in pieces] == ["Mr. Lee paid 3.50 for it. ", "Never again!"]


def test_accuracy_on_tweets_and_reviews(shared):
    folder = shared / "data/treebanks"
    train, tweets = (
        read_treebank(folder / f"tweebank-v2/en-ud-tweet-{split}.fixed.conllu") for split in ("train", "dev")
    )
    web = read_treebank(folder / "UD_English-EWT/en_ewt-ud-dev.conllu")
    for token in (token for sentence in train for token in sentence.tokens):
        token.tag = token.upos
    analyzer = Analyzer.train(train)
    assert {"punct", "url", "emoji", "kaomoji"} <= analyzer.parsed_kinds

    def spans(sentences):
        return {
            (number, end - len(token.form), end)
            for number, sentence in enumerate(sentences)
            for token, end in zip(
                sentence.tokens, np.cumsum([len(t.form) for t in sentence.tokens]), strict=True
            )
        }

    for gold in (tweets, [sentence for sentence in web if sentence.id.startswith("reviews")]):
        raw = [Sentence(text=sentence.text) for sentence in gold]
        analyzer.tokenize(raw)
        assert 200 * len(spans(gold) & spans(raw)) / (len(spans(gold)) + len(spans(raw))) > 98.5
        cut = [
            replace(sentence, tokens=[Token(token.form) for token in sentence.tokens]) for sentence in gold
        ]
        analyzer.tag(cut)
        ours, theirs = ([token.upos for tree in trees for token in tree.tokens] for trees in (cut, gold))
        assert np.mean(np.array(ours) == np.array(theirs)) > 0.91
