"""What the page asks about a parser, as JSON: parses, explanations, dev errors and the user's trees."""

from __future__ import annotations

import re
from dataclasses import replace

from flask import Blueprint

from proppr_parse.explain.explainer import explain
from proppr_parse.explain.page import as_fragment
from proppr_parse.parser.pipeline import Parser, Post
from proppr_parse.studio import corrections
from proppr_parse.studio.dev_errors import error_page, one_page
from proppr_parse.studio.dev_query import match_page
from proppr_parse.studio.documents import ChangedMeanwhile
from proppr_parse.studio.own_trees import SavedTree, with_post
from proppr_parse.studio.request_fields import (
    Json,
    body,
    current_bench,
    field,
    optional,
    picture_width,
    texts,
)
from proppr_parse.studio.workbench import IN_DEV, Run, Workbench
from proppr_parse.support.checks import require_choice
from proppr_parse.support.errors import InputError
from proppr_parse.text.kinds import KINDS
from proppr_parse.text.normalize import normalize
from proppr_parse.text.tagsets import UPOS
from proppr_parse.trees.drawing import draw_tree
from proppr_parse.trees.sentence import Sentence, Token

api = Blueprint("trees", __name__, url_prefix="/api")

_COLUMN = re.compile(r"\S+")


@api.post("/errors")
def errors() -> Json:
    bench = _bench()
    run = bench.latest()
    before = bench.history.before(run.number)
    against = optional("against", int) or (before and before.number)
    earlier = bench.parses_of(against, run.gold) if against else None
    page = error_page(
        run if earlier else replace(run, earlier=None),
        *(field("view", str), field("tags", str), field("word", str), field("page", int)),
        label=optional("label", str) or "",
        with_labels=run.has_labels and body().get("withLabels") is True,
        earlier=earlier,
        width=picture_width(),
    )
    return page | {"against": earlier and against}


@api.post("/query")
def query() -> Json:
    run = _bench().latest()
    trees = run.predicted if body().get("parsed") is True else run.gold
    return match_page(field("goals", str), trees, field("page", int), picture_width())


@api.post("/parse")
def parse() -> Json:
    """The tree that the user is at, beside what the run in use makes of the same words."""
    run = _bench().latest()
    parser, kinds = run.parser, run.parser.analyzer.parsed_kinds
    sentence, saved = _tree(run)
    parsed = corrections.parse_one(parser, sentence) if sentence.tokens else sentence
    tokens = []
    for now, was in zip(sentence.tokens, parsed.tokens, strict=True):
        now.confidence = was.confidence if now.head == was.head else None
        tokens.append(
            {"form": now.form, "tag": now.tag, "head": now.head, "label": now.deprel, "kind": now.kind}
            | {"parsedHead": was.head, "parsedLabel": was.deprel, "confidence": was.confidence}
            | {"isWord": now.kind in kinds}
        )
    return {
        "run": run.number,
        "text": sentence.text,
        "saved": saved and saved.key,
        "tokens": tokens,
        "svg": draw_tree(sentence, width=picture_width()),
        "fault": corrections.why_no_tree(sentence, parser),
        "refusal": IN_DEV if run.dev_texts.overlaps(sentence) else None,
        "tags": sorted(UPOS if _shows_upos(parser) else parser.analyzer.tagger.upos_of),
        "labels": parser.model.labels,
    }


@api.post("/keep")
def keep() -> Json:
    """`seen` lists the saved tree that the user started from. Without it, any of the post is replaced."""
    bench = _bench()
    run = bench.latest()
    if "tokens" not in body() and field("run", int) != run.number:
        raise ChangedMeanwhile("a new run has parsed this post again; look its arcs over first")
    sentence, _ = _tree(run)
    post, tree = sentence.text or "", corrections.treebank_form(sentence, run.parser)
    if run.dev_texts.overlaps(sentence):
        raise InputError(IN_DEV)
    notices = bench.keep_tree(with_post(tree, post), texts("seen") if "seen" in body() else None)
    saved = (each.key for each in bench.own_trees.saved() if _arcs(each.tree) == _arcs(tree))
    return {"notices": notices, "saved": next(saved, None)}


@api.post("/explain")
def explanation() -> Json:
    run = _bench().latest()
    post = _given_tree(run.parser) if "tokens" in body() else _post(run)
    asked = body().get("label")  # true, or a gold label, which training may never have met
    label = str(asked) if asked in run.parser.model.labels else bool(asked)
    draft = body().get("draft") is True
    found = explain(run.parser, post, field("token", int), optional("head", int), label=label, draft=draft)
    return {"html": as_fragment(found)}


@api.post("/trees")
def own_trees() -> Json:
    """The user's trees, newest first, whose post holds the search or that have it as a tag or a label."""
    bench, search = _bench(), field("search", str).strip()
    wanted = normalize(corrections.unspaced(search))
    found = [
        each
        for each in reversed(bench.own_trees.saved())
        if wanted in normalize(corrections.unspaced(each.post))
        or any(search in (token.tag, token.upos, token.deprel) for token in each.tree.tokens)
    ]
    shown, pages = one_page(found, field("page", int))
    listed = [
        {"key": each.key, "post": each.post, "words": [token.form for token in each.tree.tokens]}
        | {"isInDev": bool(bench.run and bench.run.dev_texts.overlaps(each.tree))}
        for each in shown
    ]
    return {"trees": listed, "found": len(found), "count": bench.own_trees.count, **pages}


@api.post("/trees/delete")
def delete_tree() -> Json:
    return {"notices": _bench().own_trees.delete(field("key", str))}


@api.post("/trees/undelete")
def undelete_tree() -> Json:
    return {"notices": _bench().own_trees.undelete(field("key", str))}


@api.post("/next")
def next_post() -> Json:
    bench = _bench()
    if bench.queue is None:
        raise InputError("start the studio with --posts FILE to be offered posts")
    run = bench.latest()
    found = bench.queue.least_certain(run.parser, run.dev_texts, bench.own_trees.saved(), texts("skipped"))
    return {"post": found and found._asdict()}


def _bench() -> Workbench:
    return current_bench()


def _shows_upos(parser: Parser) -> bool:
    return parser.model.settings.tags == "upos"


def _arcs(tree: Sentence) -> list[tuple[object, ...]]:
    return [(token.form, token.head, token.deprel) for token in tree.tokens]


def _post(run: Run) -> Post:
    if "dev" not in body():
        text = field("text", str)
        return text.split() if body().get("split") else text
    if not 0 <= (index := field("dev", int)) < len(run.gold):
        raise InputError(f"there is no dev sentence {index}")
    return run.gold[index]


def _tree(run: Run) -> tuple[Sentence, SavedTree | None]:
    """The request's `tokens`; else the saved tree of its post; else a parse. Then its `words` and `heads`."""
    parser, kinds = run.parser, run.parser.analyzer.parsed_kinds
    sentence, saved = (_given_tree(parser), None) if "tokens" in body() else _starting_tree(run)
    if "words" in body():
        sentence = corrections.with_words(sentence, texts("words"), parser, body().get("keepArcs") is True)
    heads = {field("token", int, each): field("head", int, each) for each in optional("heads", list) or ()}
    return corrections.with_heads(sentence, heads, kinds), saved


def _starting_tree(run: Run) -> tuple[Sentence, SavedTree | None]:
    parser, own = run.parser, _bench().own_trees
    if key := optional("saved", str):
        chosen = own.with_key(key)
        return corrections.reopened(chosen.tree, corrections.parse_one(parser, chosen.post), parser), chosen
    parsed = corrections.parse_one(parser, _post(run))
    words = [token for token in parsed.tokens if token.kind in parser.analyzer.parsed_kinds]
    if not words or (saved := own.of_post(parsed.text or "", words)) is None:
        return parsed, None
    sentence = corrections.reopened(saved.tree, parsed, parser)
    is_recut = body().get("split") and corrections.characters(sentence.tokens) == corrections.characters(
        parsed.tokens
    )
    if is_recut:
        sentence = corrections.with_words(sentence, [token.form for token in parsed.tokens], parser, True)
    return sentence, saved


def _given_tree(parser: Parser) -> Sentence:
    tokens: list[Token] = []
    for each in field("tokens", list):
        form, tag, label, kind = (field(name, str, each) for name in ("form", "tag", "label", "kind"))
        require_choice("a token's kind", kind, KINDS)
        if not (form.strip() and _COLUMN.fullmatch(tag) and _COLUMN.fullmatch(label)):
            raise InputError(f"token {len(tokens) + 1} needs a word, and a tag and a label without spaces")
        upos = tag if tag in UPOS and _shows_upos(parser) else parser.analyzer.tagger.upos(tag)
        tokens.append(Token(form, tag, field("head", int, each), kind=kind, upos=upos, deprel=label))
    sentence = corrections.placed(tokens, field("text", str))
    sentence.checked_heads()
    return corrections.with_asides_attached(sentence, parser.analyzer.parsed_kinds)
