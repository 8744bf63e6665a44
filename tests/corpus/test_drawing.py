from xml.etree import ElementTree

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
