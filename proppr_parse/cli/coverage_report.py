"""The text that `check` prints about a treebank."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proppr_parse.support.text_tables import counted, table

if TYPE_CHECKING:
    from proppr_parse.measure.coverage import Coverage, Lost, QueryCoverage
    from proppr_parse.measure.overlap import Overlap

_TAG_PAIRS_SHOWN = 8


def describe_coverage(coverage: Coverage) -> str:
    possible = coverage.tokens - coverage.unproved - coverage.ruled_out
    summary = (
        f"The rules can give {possible:,} of the {counted(coverage.tokens, 'gold arc')} in "
        f"{counted(coverage.sentences, 'training tree')} ({possible / coverage.tokens:.2%})."
    )
    parts = [*map(_query, coverage.queries), summary]
    if possible < coverage.tokens:
        parts[-1] += f"\nWithout a proof: {coverage.unproved:,}."
        if coverage.ruled_out:
            parts[-1] += f" Ruled out by forbid or force: {coverage.ruled_out:,}."
        parts.append(_lost("Distance", coverage.lost_by_distance))
        parts.append(_lost("Gold tags", coverage.lost_by_tags[:_TAG_PAIRS_SHOWN]))
    return "\n\n".join(parts)


def describe_overlap(overlap: Overlap) -> str:
    lines = [
        f"Dev sentences that training has too: {len(overlap.repeats):,} of {overlap.sentences:,}.",
        f"Dev tokens whose word training lacks: {overlap.new_tokens:,} of {overlap.tokens:,} "
        f"({overlap.new_tokens / overlap.tokens:.1%}).",
    ]
    if overlap.new_tags:
        lines.append(f"Dev tags that training lacks: {', '.join(overlap.new_tags)}.")
    return "\n".join(lines)


def _query(query: QueryCoverage) -> str:
    lookups = sum(use.lookups for use in query.rules)
    title = (
        f"{query.query}: proves the gold answer for {query.proved / query.tokens:.2%} of tokens, with "
        f"{query.answers / query.tokens:.1f} answers and {lookups / query.tokens:.1f} feature lookups a token"
    )
    rows = [
        (
            use.rule,
            use.tried,
            use.fired,
            f"{use.gold / query.tokens:.1%}",
            use.features,
            f"{use.lookups / max(lookups, 1):.1%}",
            f"{use.file}:{use.line}",
        )
        for use in query.rules
    ]
    heading = "Rule", "Tried", "Fired", "Gold", "Features", "Cost", "Place"
    return f"{title}\n{table('<>>>>><', heading, rows)}"


def _lost(title: str, groups: list[Lost]) -> str:
    return table("<>>", (title, "Lost", "Of"), ((group.name, group.lost, group.arcs) for group in groups))
