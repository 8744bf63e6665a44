"""An explanation as text whose columns line up under Chinese characters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from proppr_parse.explain import wording
from proppr_parse.explain.explanation import Candidate, Contrast, Explanation, Feature
from proppr_parse.explain.wording import answer_name, score_text
from proppr_parse.support.text_tables import table
from proppr_parse.trees.sentence import Sentence
from proppr_parse.trees.svg import printable

_WIDTH = 100
_CANDIDATES, _DIFFERENCES, _FEATURES, _BAR = 5, 6, 2, 20

Row = Sequence[str]


def as_text(explanation: Explanation, all_proofs: bool) -> str:
    sentence, contrast = explanation.sentence, explanation.contrast
    parts = [
        *_sentence(sentence, explanation.label is not None),
        [wording.headline(explanation) + ".", *(note.text for note in explanation.notes)],
    ]
    if explanation.candidates:
        parts.append(_table(list(_candidates(explanation, all_proofs))))
    if explanation.failures:
        rows = [(failure.goal, f"{failure.file}:{failure.line}") for failure in explanation.failures]
        parts.append([wording.failure_heading(explanation) + ":", *_table(rows)])
    if contrast:
        rows_apart = _table(list(_differences(sentence, contrast, all_proofs)))
        parts.append([wording.contrast_heading(sentence, contrast) + ":" * bool(rows_apart), *rows_apart])
    if all_proofs or len(explanation.candidates) == 1:
        parts += (part for each in explanation.candidates for part in _proofs(sentence, each))
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts)


def _table(rows: Sequence[Row]) -> list[str]:
    return table("<" * (len(rows[0]) + 1), (), [("", *row) for row in rows]).split("\n") if rows else []


def _sentence(sentence: Sentence, with_labels: bool) -> Iterator[list[str]]:
    titles = ("token", "", "tag", "head", "label")[: 4 + with_labels]
    columns: list[Row] = [titles]
    for number, token in enumerate(sentence.tokens, 1):
        column = (str(number), printable(token.form), token.tag, str(token.head), token.deprel)[: len(titles)]
        if len(columns) > 1 and sum(2 + max(map(cell_len, each)) for each in (*columns, column)) > _WIDTH:
            yield _table(list(zip(*columns, strict=True)))
            columns = [titles]
        columns.append(column)
    yield _table(list(zip(*columns, strict=True)))


def _candidates(explanation: Explanation, every: bool) -> Iterator[Row]:
    yield "label" if explanation.is_about_label else "head", "score", "", ""
    shown = explanation.candidates if every else wording.leading_candidates(explanation, _CANDIDATES)
    for each in shown:
        name, roles = answer_name(explanation.sentence, each.answer), wording.roles(explanation, each)
        yield name, score_text(each.score), "#" * round(_BAR * each.score), ", ".join(roles)
    if rest := [each.score for each in explanation.candidates if each not in shown]:
        yield f"{len(rest)} more", score_text(sum(rest)), "", ""


def _differences(sentence: Sentence, contrast: Contrast, every: bool) -> Iterator[Row]:
    count = len(contrast.differences) if every else _DIFFERENCES
    for each in filter(None, (*contrast.differences[:count], wording.remainder(contrast, count))):
        gain = f"x{wording.times(each.ratio)} for {answer_name(sentence, wording.favoured(contrast, each))}"
        yield gain, each.rule, "", f"{each.file}:{each.line}" if each.file else ""
        for head, features in (contrast.winner, each.winner_features), (contrast.loser, each.loser_features):
            for feature in features if every else features[:_FEATURES]:
                yield f"    {answer_name(sentence, head)} has", *_feature(feature)


def _feature(feature: Feature) -> Row:
    return f"  {feature.name}", wording.weight_text(feature), f"{feature.file}:{feature.line}"


def _proofs(sentence: Sentence, candidate: Candidate) -> Iterator[list[str]]:
    name = answer_name(sentence, candidate.answer)
    for number, proof in enumerate(candidate.proofs, 1):
        rows: list[Row] = [("chance", "step", "weight", "")]
        for step in proof.steps:
            rows.append((score_text(step.chance), step.goal, "", f"{step.file}:{step.line}"))
            rows += (
                ("", *_feature(each)) for each in step.features if step.kind == "clause" or each.value != 1
            )
        if proof.followed < 1:
            rows.append((score_text(proof.followed), "the share that push followed", "", ""))
        yield [f"Proof {number} of {name} gives {score_text(proof.score)}:", *_table(rows)]
    if candidate.unlisted:
        yield [f"The other proofs of {name} give {score_text(candidate.unlisted)} in all."]
