import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner
from udtools import Validator

from proppr_parse.cli.main import app
from proppr_parse.conventions import TREEBANKS, converted, harmonise, train_and_dev
from proppr_parse.conventions.punctuation import attach_punctuation
from proppr_parse.conventions.tree import Tree
from proppr_parse.conventions.treebanks import convert_tree
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.datasets import find_dataset
from proppr_parse.support.errors import InputError
from proppr_parse.trees.sentence import Sentence, Token


def sentence(text):
    """From words written as `form/UPOS/head/label`, with `UPOS.XPOS` where the tag matters."""
    tokens = []
    for form, tags, head, label in (word.split("/") for word in text.split()):
        upos, _, xpos = tags.partition(".")
        tokens.append(Token(form, xpos or upos, int(head), upos=upos, deprel=label))
    return Sentence(tokens, id="1")


def written(tree):
    return " ".join(f"{t.form}/{t.upos}/{t.head}/{t.deprel}" for t in tree.tokens)


def convert(name, text, recut=True):
    return written(convert_tree(sentence(text), TREEBANKS[f"UD_Chinese-{name}"], recut).to_sentence("1"))


CASES = {
    "traditional characters, aspect and classifiers": (
        "GSD-2016",
        "他/PRON/2/nsubj 牽/VERB/0/root 著/PART.AS/2/case:aspect 兩/NUM/5/nummod 條/NOUN.NNB/6/nmod "
        "狗/NOUN/2/dobj ./PUNCT/2/punct",
        "他/PRON/2/nsubj 牵/VERB/0/root 着/AUX/2/aux 两/NUM/6/nummod "
        "条/NOUN/4/clf 狗/NOUN/2/obj 。/PUNCT/2/punct",
    ),
    "the first clause is the root": (
        "GSD-2016",
        "雨/NOUN/2/nsubj 停/VERB/6/dep ,/PUNCT/6/punct 風/NOUN/6/nsubj 也/ADV.RB/6/mark 停/VERB/0/root",
        "雨/NOUN/2/nsubj 停/VERB/0/root ，/PUNCT/6/punct 风/NOUN/6/nsubj 也/SCONJ/6/mark 停/VERB/2/parataxis",
    ),
    "a title, a name and a conjunction": (
        "GSD-2016",
        "廚師/NOUN/4/appos 湯姆/PROPN/4/nmod ·/PUNCT/4/punct 格林伍/PROPN/0/root 和/CONJ/4/cc 貓/NOUN/4/conj",
        "厨师/NOUN/0/root 汤姆/PROPN/1/appos ·/PUNCT/4/punct 格林伍/PROPN/2/flat:name "
        "和/CCONJ/6/cc 猫/NOUN/2/conj",
    ),
    "a verb that was a copula": (
        "GSD-2016",
        "貓/NOUN/4/nsubj 跑/VERB.VV/4/cop 得/PART.DEV/4/mark 很快/ADJ/0/root",
        "猫/NOUN/2/nsubj 跑/VERB/0/root 得/PART/2/compound:ext 很/ADV/5/advmod 快/ADJ/2/xcomp",
    ),
    "a patient and a suffix": (
        "GSD-2016",
        "把/VERB.BB/4/aux:caus 洗衣/VERB/3/case:suff 機/PART.SFN/4/dobj 搬走/VERB/0/root",
        "把/ADP/2/case 洗衣机/NOUN/3/obl:patient 搬走/VERB/0/root",
    ),
    "a passive": (
        "GSD-2016",
        "魚/NOUN/4/nsubjpass 被/VERB.BB/4/auxpass 貓/NOUN/4/nsubj 叼走/VERB/0/root",
        "鱼/NOUN/4/nsubj:pass 被/AUX/4/aux:pass 猫/NOUN/4/obl:agent 叼走/VERB/0/root",
    ),
    "a condition and a demonstrative": (
        "GSDSimp",
        "如果/ADP/5/case 这/DET/3/det 只/NOUN/4/clf 猫/NOUN/5/nsubj "
        "饿/ADJ/7/ccomp 不会/AUX/7/aux 睡/VERB/0/root",
        "如果/SCONJ/5/mark 这/DET/4/det 只/NOUN/2/clf 猫/NOUN/5/nsubj 饿/ADJ/8/advcl 不/ADV/8/advmod "
        "会/AUX/8/aux 睡/VERB/0/root",
    ),
    "compounds, localisers and pronouns": (
        "PUD",
        "她/PRON/4/nmod 的/PART/1/case 木頭/NOUN/4/compound 箱子/NOUN/7/obl 裡/ADP/4/case:loc "
        "也/ADV/7/advmod 有/VERB/0/root",
        "她/PRON/4/det 的/PART/1/case 木头/NOUN/4/nmod 箱子/NOUN/7/obl "
        "里/ADP/4/case 也/SCONJ/7/mark 有/VERB/0/root",
    ),
    "verbs that share a subject": (
        "CFL",
        "猫/NOUN/2/nsubj 吃/VERB/0/root 饱/ADJ/2/compound:vv ，/PUNCT/5/punct 打盹/VERB/2/conj",
        "猫/NOUN/5/nsubj 吃/VERB/5/advcl 饱/VERB/2/mark ，/PUNCT/2/punct 打盹/VERB/0/root",
    ),
    "a causative": (
        "CFL",
        "让/VERB/0/root 猫/NOUN/1/obj 打盹/VERB/1/xcomp",
        "让/VERB/0/root 猫/NOUN/3/nsubj 打盹/VERB/1/ccomp",
    ),
    "serial verbs, digits and a separable verb": (
        "Beginner",
        "1/NUM/3/nummod 2/NUM/1/flat 点/NOUN/4/obl:tmod 去/VERB/0/root "
        "码头/NOUN/4/obj 上/VERB/4/compound:svc "
        "班/NOUN/6/obj",
        "12/NUM/2/nummod 点/NOUN/5/nmod:tmod 去/VERB/5/advcl 码头/NOUN/3/obj 上班/VERB/0/root",
    ),
    "a place after its verb": (
        "Beginner",
        "别/VERB/0/root 趴/VERB/1/ccomp 在/ADP/5/case 键盘/NOUN/5/nmod 上/NOUN/2/obl:arg",
        "别/ADV/2/advmod 趴/VERB/0/root 在/VERB/2/mark 键盘/NOUN/2/obj 上/ADP/4/case",
    ),
    "是 before a verb": (
        "Beginner",
        "鱼/NOUN/3/nsubj 是/AUX/3/cop 蒸/VERB/0/root 的/PART/3/mark",
        "鱼/NOUN/2/nsubj 是/VERB/0/root 蒸/VERB/2/xcomp 的/PART/2/discourse:sp",
    ),
}


@pytest.mark.parametrize(("name", "source", "expected"), CASES.values(), ids=CASES)
def test_each_treebank_comes_to_the_convention(name, source, expected):
    assert convert(name, source) == expected


def test_a_treebanks_own_words_can_be_kept():
    tree = "洗衣/VERB/2/compound 机/PART/3/nsubj 最大/ADJ/0/root"
    assert convert("GSDSimp", tree, recut=False) == tree
    assert convert("GSDSimp", tree) == "洗衣机/NOUN/3/nsubj 最/ADV/3/advmod 大/ADJ/0/root"


@pytest.mark.parametrize("word", ["不错/ADJ", "不过/ADV", "没有/VERB", "很多/ADJ", "最近/ADJ", "意味着/VERB"])
def test_lexical_words_stay_whole(word):
    assert convert("GSDSimp", f"{word}/0/root") == f"{word}/0/root"


def test_harmonising_changes_only_function_words_and_leaves_its_input_alone():
    text = "#/PUNCT/2/punct 我/PRON/4/nmod 的/PART/2/case 猫/NOUN/6/nsubj 也/ADV/6/advmod 困/ADJ/0/root"
    tree = sentence(text)
    assert written(harmonise(tree)) == text.replace("4/nmod", "4/det").replace("ADV/6/advmod", "SCONJ/6/mark")
    assert written(tree) == text


@st.composite
def projective_trees(draw):
    forms = draw(
        st.lists(st.sampled_from("猫猫猫，。“”（）"), min_size=1, max_size=12).map(lambda f: [*f, "猫"])
    )
    forms = draw(st.permutations(forms))
    tokens = [Token(form, head=0, upos="NOUN" if form == "猫" else "PUNCT") for form in forms]

    def attach(numbers, head):
        if numbers:
            at = draw(st.integers(0, len(numbers) - 1))
            tokens[numbers[at] - 1].head = head
            cut = draw(st.integers(at + 1, len(numbers))) if head else len(numbers)
            attach(numbers[:at], numbers[at])
            attach(numbers[at + 1 : cut], numbers[at])
            attach(numbers[cut:], head)

    words = [number for number, form in enumerate(forms, 1) if form == "猫"]
    attach(words, 0)
    for token in tokens:
        if token.upos == "PUNCT":
            token.head, token.deprel = words[0], "punct"
    return Sentence(tokens)


@given(projective_trees())
def test_punctuation_crosses_no_arc(given_tree):
    tree = Tree(given_tree)
    attach_punctuation(tree)
    arcs = [sorted(arc) for arc in enumerate(tree.to_sentence("1").heads, 1)]
    assert not [(a, b) for a in arcs for b in arcs if a[0] < b[0] < a[1] < b[1]]


def test_the_command_converts_an_installed_treebank(tmp_path, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(tmp_path))
    with pytest.raises(InputError, match="run: proppr-parse data fetch UD_Chinese-CFL"):
        converted("ud_chinese-cfl")
    with pytest.raises(InputError, match="weibo is not a Chinese UD treebank: choose UD_Chinese-GSDSimp"):
        converted("weibo")
    with pytest.raises(InputError, match="no split 'dev': choose test"):
        converted("UD_Chinese-CFL", split="dev")

    path = find_dataset("UD_Chinese-CFL").splits["test"]
    path.parent.mkdir(parents=True)
    _, source, expected = CASES["a causative"]
    unresolved = sentence("猫/NOUN/0/root 狗/NOUN/1/dep")
    path.write_text(unresolved.to_conllu() + sentence(source).to_conllu(), "utf-8")
    command = ["data", "convert", "UD_Chinese-CFL", "-o"]
    CliRunner().invoke(app, [*command, str(tmp_path / "out.conllu")], catch_exceptions=False)
    (tree,) = read_treebank(tmp_path / "out.conllu")
    assert (tree.id, tree.text, written(tree)) == ("CFL-2", "让猫打盹", expected)
    with pytest.raises(InputError, match="would replace"):
        CliRunner().invoke(app, [*command, str(path)], catch_exceptions=False)


def test_the_trees_of_2016_come_to_agree_with_todays(shared, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(shared / "data"))
    old, new = converted("UD_Chinese-GSD-2016", False, "dev"), converted("UD_Chinese-GSDSimp", False)
    pairs = [pair for a, b in zip(old, new, strict=True) for pair in zip(a.tokens, b.tokens, strict=True)]
    assert sum((a.head, a.deprel) == (b.head, b.deprel) for a, b in pairs) > 0.98 * len(pairs)


def test_the_real_treebanks_are_split_and_nearly_all_valid(shared, monkeypatch, tmp_path):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(shared / "data"))
    train, dev = train_and_dev()
    assert (len(train), len(dev)) == (7954, 236)
    assert len({tree.id for tree in train + dev}) == 7954 + 236
    sample = train[::25]
    (tmp_path / "trees.conllu").write_text("".join(tree.to_conllu() for tree in sample), "utf-8")
    state = Validator(lang="zh", level=3, output=None).validate_files([str(tmp_path / "trees.conllu")])
    faults = [incident for incident in state.error_tracker if incident.is_error()]
    assert all(fault.level == 3 for fault in faults)
    assert len({fault.sentid for fault in faults}) < 0.04 * len(sample)
