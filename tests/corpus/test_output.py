import sys
import unicodedata
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools import Validator

from proppr_parse.corpus.conll import read_conll, read_treebank, rebuild_text
from proppr_parse.corpus.inputs import read_input
from proppr_parse.support.errors import InputError
from proppr_parse.text.splitting import split_sentences
from proppr_parse.trees.sentence import Sentence, Token

AWKWARD = " \t\r\n\x0b\x1c\x85\xa0\u2028\u2029\u3000\u200b\ufeff\0\U000e0001\ud83d\ude00\\|=#_%/sup0好"
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=20).map("".join)


def in_gap(character):
    return character.isspace() or unicodedata.category(character) in ("Cc", "Cf")


def parsed(text, name="1", width=2, is_gap=in_gap):
    """Cut the text into tokens of at most `width` characters, and chain them."""
    tokens, position = [], 0
    for gap, run in groupby(text, is_gap):
        end = position + len(list(run))
        for start in () if gap else range(position, end, width):
            stop = min(start + width, end)
            relation = "dep" if tokens else "root"
            tokens.append(
                Token(text[start:stop], "NN", len(tokens), 0.5, start, stop, upos="NOUN", deprel=relation)
            )
        position = end
    return Sentence(tokens, text, name, model="0.1 rules=ab weights=cd")


def complaints(path):
    state = Validator(lang="zh", level=2, output=None).validate_files([str(path)])
    # The validator warns of a wide space in SpacesAfter, where UDPipe too writes one.
    incidents = (incident for incident in state.error_tracker if incident.testid != "misc-extra-space")
    return [f"{incident.testid}: {incident.message}" for incident in incidents]


def test_what_a_post_looks_like():
    sentence = parsed(" 好冷啊 困\u2028了\u200b", "a b/c")
    sentence.tokens[1].top_heads = ((1, 0.5), (0, 0.25))
    assert sentence.to_conllu() == (
        "# newpar\n"
        "# sent_id = a%20b%2Fc\n"
        "# text = 好冷啊 困 了\n"
        "# model = 0.1 rules=ab weights=cd\n"
        "1\t好冷\t_\tNOUN\tNN\t_\t0\troot\t_\tSpacesBefore=\\s|SpaceAfter=No|TokenRange=1:3|Confidence=0.5000\n"
        "2\t啊\t_\tNOUN\tNN\t_\t1\tdep\t_\tTokenRange=3:4|Confidence=0.5000|TopHeads=1:0.5000,0:0.2500\n"
        "3\t困\t_\tNOUN\tNN\t_\t2\tdep\t_\tSpacesAfter=\\u2028|TokenRange=5:6|Confidence=0.5000\n"
        "4\t了\t_\tNOUN\tNN\t_\t3\tdep\t_\tSpacesAfter=\u200b|TokenRange=7:8|Confidence=0.5000\n\n"
    )
    assert parsed("好冷").to_conllx() == "1\t好冷\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"


@settings(max_examples=400)
@given(TEXTS, TEXTS.filter(bool), st.integers(1, 7), st.sampled_from([in_gap, str.isspace]))
def test_any_text_and_id_come_back(save, text, name, width, is_gap):
    sentence = parsed(text, name, width, is_gap)
    written = sentence.to_conllu()
    assert written.splitlines() == written.split("\n")[:-1]
    read = read_treebank(save(written))
    assert len(read) == bool(sentence.tokens)
    for again in read:
        assert rebuild_text(again) == again.text == text
        assert (again.id, again.model, again.tokens) == (name, sentence.model, sentence.tokens)
        assert again.to_conllu() == written


@settings(max_examples=10)
@given(st.lists(TEXTS, min_size=30, max_size=30))
def test_any_normalised_text_passes_the_validator(save, texts):
    texts = [unicodedata.normalize("NFC", "好" + text.replace("\ufffd", "")) for text in texts]
    written = "".join(parsed(text, f"{text}-{index}").to_conllu() for index, text in enumerate(texts))
    assert complaints(save(written)) == []


def test_a_form_stays_as_typed_even_where_the_validator_wants_nfc(save):
    path = save(parsed("e\u0301").to_conllu())
    assert read_treebank(path)[0].tokens[0].form == "e\u0301"
    assert {complaint.split(":")[0] for complaint in complaints(path)} == {"unicode-normalization"}


def test_real_posts_come_back_and_pass_the_validator(shared, save):
    posts = [parsed(post.text, post.id, width=30) for post in read_input(shared / "data/weibo-raw/posts.txt")]
    path = save("".join(post.to_conllu() for post in posts))
    assert len(posts) == 10_000
    assert [rebuild_text(sentence) for sentence in read_conll(path)] == [post.text for post in posts]
    assert complaints(path) == []


def test_each_post_is_a_paragraph_however_it_is_split(save):
    posts = [parsed("好。冷。", "a", width=1), parsed("困\u3000了\u3000\u3000啊", "b", width=1)]
    for token in posts[0].tokens[1::2]:
        token.kind = "punct"
    first, second = split_sentences(posts[0])
    second.tokens[0].head, second.tokens[0].deprel, second.tokens[1].head = 0, "root", 1
    blocks = [sentence.to_conllu() for sentence in (first, second, posts[1])]
    assert [block.startswith("# newpar\n") for block in blocks] == [True, False, True]
    assert ["SpaceAfter=No" in block.splitlines()[-2] for block in blocks] == [True, False, False]
    assert "SpacesAfter=\u3000|" in blocks[2] and "SpacesAfter=\u3000\\u3000|" in blocks[2]
    assert complaints(save("".join(blocks))) == []


def test_no_tokens_write_nothing():
    assert parsed(" \u200b").to_conllu() == parsed("").to_conllx() == ""


def test_parsing_our_output_again_replaces_what_we_added(save):
    first, second = parsed("好冷啊 困\t"), parsed("好冷啊 困\t")
    first.tokens[0].top_heads = ((0, 0.5),)
    (again,) = read_conll(save(first.to_conllu()))
    for sentence in (again, second):
        sentence.model = "0.2 rules=ef"
        for token, head in zip(sentence.tokens, [2, 0, 2], strict=True):
            token.head, token.confidence, token.deprel = head, 0.75, "dep" if head else "root"
    assert again.to_conllu() == second.to_conllu()


def test_adjacency_is_symmetric_with_self_loops():
    sentence = Sentence([Token(form, head=head) for form, head in zip("这款机烫", [2, 3, 4, 0], strict=True)])
    assert sentence.adjacency().toarray().tolist() == [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 1]]
    assert Sentence([Token("a", head=2), Token("b", head=1)]).adjacency().toarray().tolist() == [
        [1, 1],
        [1, 1],
    ]
    assert Sentence().adjacency().shape == (0, 0)


@pytest.mark.parametrize(("head", "cause"), [(None, "has no head"), (2, "has a head out of range")])
def test_adjacency_names_the_sentence_that_has_no_tree(head, cause):
    with pytest.raises(InputError, match=f"word 1 of sentence 'p7' {cause}"):
        Sentence([Token("好", head=head)], id="p7").adjacency()


def test_a_spacy_doc_has_the_same_text_and_tree():
    sentence = parsed(" 好冷啊  困\n了 ")
    doc = sentence.to_spacy()
    assert doc.text == sentence.text
    words = [word for word in doc if word.tag_ != "_SP"]
    assert [(word.text, word.idx, word.head.text, word.dep_) for word in words] == [
        ("好冷", 1, "好冷", "ROOT"),
        ("啊", 3, "好冷", "dep"),
        ("困", 6, "啊", "dep"),
        ("了", 8, "困", "dep"),
    ]
    assert {(word.tag_, word.pos_) for word in words} == {("NN", "NOUN")}
    assert len(list(doc.sents)) == 1
    assert sentence.to_spacy(doc.vocab).vocab is doc.vocab


def test_a_spacy_doc_from_words_without_a_text():
    doc = Sentence([Token("很", "AD", 2, upos="AD"), Token("冷", head=0)]).to_spacy()
    assert (doc.text, doc[0].tag_, doc[0].pos_, doc[0].head.text) == ("很 冷", "AD", "", "冷")


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        (
            Sentence([Token("很"), Token("冷")], id="p7"),
            "word 1 of sentence 'p7' has no head; parse it first",
        ),
        (Sentence(text="很冷", id="p7"), "sentence 'p7' has no tree; parse it first"),
        (Sentence([Token("很", head=2), Token("冷", head=1)]), "the heads form a cycle: 1 -> 2 -> 1"),
    ],
)
def test_spacy_gets_no_sentence_without_a_tree(sentence, cause):
    with pytest.raises(InputError, match=cause):
        sentence.to_spacy()


def test_without_spacy_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(ImportError, match=r"pip install '\.\[spacy\]'"):
        parsed("好").to_spacy()
