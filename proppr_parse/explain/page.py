"""An explanation as HTML: a page of its own, or a part of the studio's."""

from __future__ import annotations

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from proppr_parse.explain import wording
from proppr_parse.explain.explanation import Explanation
from proppr_parse.explain.proof_drawing import draw_proofs
from proppr_parse.trees.drawing import draw_tree

STYLE = Path(__file__).with_name("templates") / "explanation.css"

_TREE_WIDTH = 900
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def as_fragment(explanation: Explanation) -> Markup:
    contrast = explanation.contrast
    answers = (
        (contrast.winner, contrast.loser)
        if contrast
        else (explanation.chosen_answer, explanation.asked_answer)
    )
    drawn = [each for each in explanation.candidates if each.answer in answers and each.proofs]
    graph = Markup(draw_proofs(explanation, drawn)) if drawn else None
    template = _TEMPLATES.get_template("explanation.html")
    return Markup(template.render(vars(explanation), explanation=explanation, wording=wording, graph=graph))


def as_page(explanation: Explanation) -> str:
    sentence, token = explanation.sentence, explanation.token
    before = [None] * (token - 1)
    heads = [*before, explanation.head if explanation.asked is None else explanation.asked]
    labels = [*before, explanation.asked_label]
    return _TEMPLATES.get_template("page.html").render(
        title=wording.headline(explanation),
        style=Markup(STYLE.read_text(encoding="utf-8")),
        tree=Markup(draw_tree(sentence, heads, token, other_labels=labels, width=_TREE_WIDTH)),
        explanation=as_fragment(explanation),
        model=sentence.model,
        has_rival=explanation.asked_answer not in (None, explanation.chosen_answer),
    )


def as_notebook_cell(explanation: Explanation) -> str:
    """In a frame, which keeps the page's style and the notebook's apart."""
    frame = Markup('<iframe sandbox srcdoc="{}" style="width:100%;height:640px;border:0"></iframe>')
    return str(frame.format(as_page(explanation)))
