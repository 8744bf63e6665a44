from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.trees.drawing import draw_tree
from proppr_parse.trees.sentence import Sentence, Token

SVG = "{http://www.w3.org/2000/svg}"


def sentence(words, heads):
    return Sentence([Token(form, "NN", head) for form, head in zip(words, heads, strict=True)])


def arcs(picture):
    groups = (g for g in ElementTree.fromstring(picture).iter(f"{SVG}g") if g.get("class") == "arc")
    return sorted((int(group.get("data-token")), int(group.get("data-head"))) for group in groups)


def test_a_sentence_draws_one_arc_for_each_word():
    tree = sentence(["西瓜", "很", "甜"], [3, 3, 0])
    assert arcs(tree.to_svg()) == [(1, 3), (2, 3), (3, 0)]
    assert tree._repr_svg_() == tree.to_svg()


def test_other_heads_are_drawn_only_where_they_differ():
    picture = draw_tree(sentence(["西瓜", "很", "甜"], [2, 3, 0]), [3, 3, 0])
    assert arcs(picture) == [(1, 2), (1, 3), (2, 3), (3, 0)]


def test_heads_that_make_no_tree_can_be_drawn():
    assert arcs(sentence("甲乙丙丁", [2, 1, None, 9]).to_svg()) == [(1, 2), (2, 1)]
    assert arcs(Sentence().to_svg()) == []


def test_markup_stays_text_and_control_characters_are_replaced():
    picture = ElementTree.fromstring(sentence(['"><script>alert(1)</script>', "a\x00&"], [0, 1]).to_svg())
    assert {'"><script>alert(1)</script>', "a\ufffd&"} <= {text.text for text in picture.iter(f"{SVG}text")}
    assert not list(picture.iter(f"{SVG}script"))


def labels(picture):
    texts = ElementTree.fromstring(picture).iter(f"{SVG}text")
    return sorted(text.text for text in texts if text.get("class") == "label")


def test_labels_are_drawn_and_another_label_only_where_it_differs():
    tree = sentence(["西瓜", "很", "甜"], [3, 3, 0])
    assert labels(tree.to_svg()) == ["root"]
    for token, label in zip(tree.tokens, ["nsubj:pass", "dep", "root"], strict=True):
        token.deprel = label
    picture = draw_tree(tree, [3, 3, 0], other_labels=["nsubj", "advmod", "root"], former={1: (2, "obj")})
    assert labels(picture) == ["advmod", "dep", "nsubj:pass", "obj", "root"]
    assert arcs(picture) == [(1, 2), (1, 3), (2, 3), (2, 3), (3, 0)]


@given(st.lists(st.integers(0, 30), min_size=30, max_size=30), st.integers(90, 900))
def test_a_wrapped_tree_fits_its_width_and_keeps_every_arc(heads, width):
    tree = sentence(["西瓜", "，", "很甜很甜"] * 10, heads)
    for token in tree.tokens[1::3]:
        token.kind = "punct"
    picture = draw_tree(tree, width=width + 20)
    assert float(ElementTree.fromstring(picture).get("width")) <= width + 20
    assert arcs(picture) == arcs(tree.to_svg())


def test_an_arc_from_another_row_names_its_head():
    assert labels(draw_tree(sentence(["西瓜", "甜"], [2, 0]), width=60)) == ["from 2 甜", "root"]
