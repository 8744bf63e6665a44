"""What the page asks about opinion rules, as JSON: a post's opinions, the reasons, and the dev errors."""

from __future__ import annotations

from collections.abc import Sequence

from flask import Blueprint

from proppr_parse.opinions.opinion import LabelledPost, Opinion, located
from proppr_parse.opinions.scoring import mistakes
from proppr_parse.studio.dev_errors import VIEWS, one_page
from proppr_parse.studio.opinion_bench import OpinionBench
from proppr_parse.studio.request_fields import Json, current_bench, field, optional
from proppr_parse.support.checks import require_choice

api = Blueprint("opinions", __name__, url_prefix="/api")


@api.post("/opinions")
def opinions() -> Json:
    (found,) = _bench().latest().extractor.extract(field("text", str))
    return {"opinions": [opinion.as_json() for opinion in found]}


@api.post("/explain")
def explanation() -> Json:
    asked = (optional(name, str) or None for name in ("aspect", "opinion"))
    return _bench().latest().extractor.explain(field("text", str), *asked).as_json()


@api.post("/errors")
def errors() -> Json:
    """The dev posts with a missed or wrong opinion, or with one that came or went since an earlier run."""
    bench = _bench()
    run, view, kind, word = bench.latest(), field("view", str), field("kind", str), field("word", str)
    require_choice("the view", view, VIEWS)
    before = bench.history.before(run.number)
    against = optional("against", int) or (before and before.number)
    earlier = (bench.found_by(against) if against else None) or run.found
    counts, entries = dict.fromkeys(VIEWS, 0), []
    for post, found, former in zip(run.gold, run.found, earlier, strict=True):
        now, then = _errors_in(post, found), _errors_in(post, former)
        views = {
            "wrong": list(now.values()),
            "broken": [error for key, error in now.items() if key not in then],
            "fixed": [error for key, error in then.items() if key not in now],
        }
        counts = {name: count + len(views[name]) for name, count in counts.items()}
        wanted = [
            e
            for e in views[view]
            if kind in ("", e["kind"]) and (word in e["aspect"] or word in e["opinion"])
        ]
        if wanted:
            entries.append({"id": post.id, "text": post.text, "errors": wanted})
    shown, pages = one_page(sorted(entries, key=lambda entry: len(str(entry["text"]))), field("page", int))
    return {"counts": counts, "posts": shown, **pages}


def _bench() -> OpinionBench:
    return current_bench()


def _errors_in(post: LabelledPost, found: Sequence[Opinion]) -> dict[object, Json]:
    _, missed, wrong = mistakes(post, found)
    return {
        (kind, each.aspect, each.aspect_span, each.opinion, each.opinion_span, each.polarity): {"kind": kind}
        | (each if each.aspect_span and each.opinion_span else located(each, post.text) or each).as_json()
        for kind, opinions in (("missed", missed), ("wrong", wrong))
        for each in opinions
    }
