"""What the page asks about rules of any kind, as JSON: their files, their training and their runs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from flask import Blueprint, Response

from proppr_parse.studio.bench import Bench
from proppr_parse.studio.documents import ChangedMeanwhile, Document
from proppr_parse.studio.history import RunSummary
from proppr_parse.studio.request_fields import Json, current_bench, field
from proppr_parse.studio.rule_changes import differences, line_now
from proppr_parse.studio.rule_files import Edit, faults_of
from proppr_parse.support.errors import InputError

api = Blueprint("api", __name__, url_prefix="/api")


@api.app_errorhandler(InputError)
def refuse(error: InputError) -> tuple[Json, int]:
    return {"error": str(error)}, 409 if isinstance(error, ChangedMeanwhile) else 400


@api.get("/files")
def files() -> Json:
    rules = _bench().rules
    listed = [_file(name, document) for name, document in rules.documents().items()]
    described = rules.built_ins()
    return {"files": listed, "builtIn": sorted({each["name"] for each in described}), "help": described}


@api.post("/check")
def check() -> Json:
    unsaved = {name: edit.text for name, edit in _edits().items()}
    faults, warnings = _bench().rules.check(unsaved)
    doubts = (_fault(each.place.fault(f"{each.cause} [{each.name}]")) for each in warnings)
    found = [*map(_fault, faults), *_training_faults(unsaved)]
    return {"faults": [*found, *(doubt | {"isWarning": True} for doubt in doubts)]}


@api.post("/save")
def save() -> Json:
    notices = _bench().rules.save(_edits())
    _bench().retrain()
    return {"notices": notices, **files()}


@api.post("/locate")
def locate() -> Json:
    """Where a line of the run in use is in the text that is being edited."""
    bench = _bench()
    trained = bench.history.details(bench.latest().number).files.get(field("file", str), "")
    return {"line": line_now(trained, field("text", str), field("line", int))}


@api.get("/unsaved")
def unsaved_work() -> Json:
    return _bench().unsaved.read()


@api.post("/unsaved")
def remember() -> Json:
    _bench().unsaved.update(field("items", dict))
    return {}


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
    about = bench.about(run)
    return about | {
        "state": state,
        "training": training.number,
        "isStopping": training.is_stopping,
        "isRepeat": bench.repeated_run,
        "progress": training.progress._asdict(),
        "warnings": training.warnings,
        "faults": [_fault(fault) for fault in faults_of(training.error)] if training.error else [],
        "run": run and _run(bench.history.summary(run.number)) | about["run"],
    }


@api.get("/model")
def model() -> Response:
    return Response(_bench().model_file(), mimetype="application/octet-stream")


@api.get("/runs")
def runs() -> Json:
    return {"runs": [_run(run) for run in _bench().history.runs]}


@api.post("/runs/compare")
def compare_runs() -> Json:
    bench, numbers = _bench(), (field("first", int), field("second", int))
    first, second = map(bench.history.summary, numbers)
    old, new = map(bench.history.details, numbers)
    return {
        "measures": _measures(second, first),
        "isSameDev": first.dev == second.dev,
        "trainedOn": [first.trained_on, second.trained_on] if first.own != second.own else None,
        "files": differences(old.files, new.files),
        "settings": _changed_settings(old.settings, new.settings),
        "changes": bench.compare(*numbers),
    }


@api.post("/runs/rules")
def rules_of_run() -> Json:
    """Each file of a run as it is on disk, with the text that it had `then`. Nothing is written."""
    bench = _bench()
    details = bench.history.details(field("run", int))
    documents = bench.rules.reopen(details.files)
    return {
        "files": [_file(name, each) | {"then": details.files[name]} for name, each in documents.items()],
        "settings": _changed_settings(details.settings, bench.rules.flat_settings()),
    }


def _bench() -> Bench[Any]:
    return current_bench()


def _edits() -> dict[str, Edit]:
    return {
        field("name", str, each): Edit(field("text", str, each), field("version", str, each))
        for each in field("files", list)
    }


def _file(name: str, document: Document) -> Json:
    why_not = _bench().rules.why_read_only(name)
    return {"name": name, "text": document.text, "version": document.version, "readOnly": why_not}


def _run(run: RunSummary) -> Json:
    before = _bench().history.before(run.number)
    return {
        "number": run.number,
        "time": run.time,
        "seconds": run.seconds,
        "trainedOn": run.trained_on,
        "lines": [run.lines_added, run.lines_removed],
        "before": before and before.number,
        "hasOtherTrees": bool(before and before.own != run.own),
        "measures": _measures(run, before),
    }


def _measures(run: RunSummary, before: RunSummary | None) -> list[Json]:
    earlier = before.scores if before else {}
    return [{"name": name, "score": score, "before": earlier.get(name)} for name, score in run.scores.items()]


def _changed_settings(old: Json, new: Json) -> list[tuple[str, object, object]]:
    return [(name, value, new[name]) for name, value in old.items() if new.get(name, value) != value]


def _training_faults(unsaved: dict[str, str]) -> list[Json]:
    """What stopped the last training though `check` passed, at its lines of today."""
    bench = _bench()
    error, checked = bench.training.error if bench.training else None, bench.checked_files
    if error is None or checked is None:
        return []
    faults: list[Json] = [_fault(each) | {"isFromTraining": True} for each in faults_of(error)]
    for fault in faults:
        if fault["line"] and (name := fault["file"]) in checked:
            text = unsaved[name] if name in unsaved else bench.rules.document(name).text
            fault["line"] = line_now(checked[name], text, fault["line"])
    return faults


def _fault(fault: InputError) -> Json:
    """The loader names files by their paths, and the page by their names in the program."""
    file, folder = fault.file, _bench().rules.main.parent
    if file and Path(file).is_relative_to(folder) and Path(file).exists():
        file = Path(file).relative_to(folder).as_posix()
    return {"file": file, "line": fault.line, "column": fault.column, "cause": fault.cause}
