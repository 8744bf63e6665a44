"""What the studio's page asks of its server, as JSON. Only that page may rely on it."""

from __future__ import annotations

from pathlib import Path
from typing import Any, TypeVar

from flask import Blueprint, Response, current_app, request

from proppr_parse.explain.explainer import explain
from proppr_parse.explain.page import as_fragment
from proppr_parse.parser import predicates as p
from proppr_parse.parser.pipeline import Post
from proppr_parse.studio.dev_errors import error_page
from proppr_parse.studio.documents import ChangedMeanwhile
from proppr_parse.studio.own_trees import treebank_form, why_no_tree, with_heads
from proppr_parse.studio.rule_files import Edit, faults_of
from proppr_parse.studio.workbench import Run, Workbench
from proppr_parse.support.errors import InputError
from proppr_parse.trees.drawing import draw_tree
from proppr_parse.trees.sentence import Sentence

Json = dict[str, Any]
Value = TypeVar("Value")

api = Blueprint("api", __name__, url_prefix="/api")


@api.errorhandler(InputError)
def refuse(error: InputError) -> tuple[Json, int]:
    return {"error": str(error)}, 409 if isinstance(error, ChangedMeanwhile) else 400


@api.get("/files")
def files() -> Json:
    rules = _bench().rules
    listed = [
        {"name": name, "text": each.text, "version": each.version, "readOnly": rules.why_read_only(name)}
        for name, each in rules.documents().items()
    ]
    return {"files": listed, "builtIn": sorted({signature.name for signature in p.BUILT_IN})}


@api.post("/check")
def check() -> Json:
    unsaved = {name: edit.text for name, edit in _edits().items()}
    faults, warnings = _bench().rules.check(unsaved)
    doubts = (_fault(each.place.fault(f"{each.cause} [{each.name}]")) for each in warnings)
    return {"faults": [*map(_fault, faults), *(doubt | {"isWarning": True} for doubt in doubts)]}


@api.post("/save")
def save() -> Json:
    notices = _bench().rules.save(_edits())
    _bench().retrain()
    return {"notices": notices, **files()}


@api.post("/cancel")
def cancel() -> Json:
    if training := _bench().training:
        training.cancel()
    return {}


@api.get("/status")
def status() -> Json:
    bench = _bench()
    training = bench.training or bench.retrain()
    state, run = training.state, bench.run  # in this order, so that "done" never comes with the old run
    return {
        "state": state,
        "progress": training.progress._asdict(),
        "warnings": training.warnings,
        "faults": [_fault(fault) for fault in faults_of(training.error)] if training.error else [],
        "run": run and _about(run, bench.scores[: run.number]),
        "treebank": {"name": bench.own_trees.path.name, "trees": bench.own_trees.count},
    }


@api.get("/model")
def model() -> Response:
    return Response(_bench().latest().parser.model.content, mimetype="application/octet-stream")


@api.post("/errors")
def errors() -> Json:
    view, tags, word = (_field(name, str) for name in ("view", "tags", "word"))
    return error_page(_bench().latest(), view, tags, word, _field("page", int))


@api.post("/parse")
def parse() -> Json:
    run = _bench().latest()
    parsed, sentence = _corrected(run)
    kinds = run.parser.analyzer.parsed_kinds
    tokens = [
        {"form": now.form, "head": now.head, "parsedHead": was.head, "confidence": was.confidence}
        | {"isWord": now.kind in kinds}
        for was, now in zip(parsed.tokens, sentence.tokens, strict=True)
    ]
    return {
        "run": run.number,
        "tokens": tokens,
        "svg": draw_tree(sentence),
        "fault": why_no_tree(sentence, run.parser),
    }


@api.post("/keep")
def keep() -> Json:
    run = _bench().latest()
    if _field("run", int) != run.number:
        raise ChangedMeanwhile("a new run has parsed this post again; look its arcs over first")
    tree = treebank_form(_corrected(run)[1], run.parser)
    return {"notices": _bench().keep_tree(tree)}


@api.post("/explain")
def explanation() -> Json:
    run, body = _bench().latest(), _body()
    head = None if body.get("head") is None else _field("head", int)
    found = explain(run.parser, _post(run), _field("token", int), head, draft=body.get("draft") is True)
    return {"html": as_fragment(found)}


def _bench() -> Workbench:
    return current_app.extensions["workbench"]


def _body() -> Json:
    if not isinstance(body := request.get_json(), dict):
        raise InputError("the request must be a JSON object")
    return body


def _field(name: str, kind: type[Value], within: object = None) -> Value:
    holder = _body() if within is None else within
    if not isinstance(holder, dict) or not isinstance(value := holder.get(name), kind):
        raise InputError(f"the request needs {name} as {kind.__name__}")
    if isinstance(value, str) and any("\ud800" <= char <= "\udfff" for char in value):
        raise InputError(f"the {name} has half of a character")
    return value


def _edits() -> dict[str, Edit]:
    return {
        _field("name", str, each): Edit(_field("text", str, each), _field("version", str, each))
        for each in _field("files", list)
    }


def _post(run: Run) -> Post:
    if "dev" not in _body():
        text = _field("text", str)
        return text.split() if _body().get("split") else text
    if not 0 <= (index := _field("dev", int)) < len(run.gold):
        raise InputError(f"there is no dev sentence {index}")
    return run.gold[index]


def _corrected(run: Run) -> tuple[Sentence, Sentence]:
    """The post as parsed, and with the user's heads."""
    (parsed,) = run.parser.parse([_post(run)])
    heads = {_field("token", int, each): _field("head", int, each) for each in _field("heads", list)}
    return parsed, with_heads(parsed, heads, run.parser.analyzer.parsed_kinds)


def _about(run: Run, scores: list[float]) -> Json:
    sizes = {"trees": run.trees, "devTrees": len(run.gold), "seconds": run.seconds}
    return {"number": run.number, "scores": scores, "hasDraft": run.parser.passes.defines(p.DRAFT), **sizes}


def _fault(fault: InputError) -> Json:
    """The loader names files by their paths, and the page by their names in the program."""
    file, folder = fault.file, _bench().rules.main.parent
    if file and Path(file).is_relative_to(folder) and Path(file).exists():
        file = Path(file).relative_to(folder).as_posix()
    return {"file": file, "line": fault.line, "column": fault.column, "cause": fault.cause}
