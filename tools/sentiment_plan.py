"""Which runs the sentiment tables need."""

from __future__ import annotations

from typing import Any, NamedTuple

from proppr_parse.sentiment.settings import GcnSettings

ENGLISH = ("twitter", "lap14", "rest14", "rest15", "rest16")
SMALL = ("rest15", "rest16")
RESTAURANTS = ("rest14", *SMALL)
SEEDS = (1, 2, 3)
LAMBDAS = (0.0, 0.2, 1.0)
# These save time on a CPU.
FOR_BERT = {"tuned_layers": 4, "epochs": 3}
FOR_DIAASQ = {"window": 40}


class Run(NamedTuple):
    """`others` are settings, as pairs. `parser` is for DiaASQ. With no `design`, dev chooses one."""

    dataset: str
    arch: str = "kuma"
    seed: int = 1
    bert: bool = False
    parser: str = "ud"
    others: tuple[tuple[str, Any], ...] = ()
    design: str | None = None

    @property
    def name(self) -> str:
        parts = [self.dataset, self.arch, "bert" if self.bert else "bilstm", *[self.parser] * self.chinese]
        others = (f"{name}={value}" for name, value in self.others)
        return "-".join([*parts, *others, self.design or "plain", str(self.seed)])

    @property
    def chinese(self) -> bool:
        return self.dataset == "diaasq"

    def but(self, **others: Any) -> Run:
        changed = (pair for pair in others.items() if pair[1] != getattr(GcnSettings, pair[0]))
        return self._replace(others=(*self.others, *changed))


def seeded(*runs: Run) -> list[Run]:
    """A seed at a time, so that the tables have every cell early."""
    return [run._replace(seed=seed) for seed in SEEDS for run in runs]


DESIGNS: dict[str, dict[str, Any]] = {
    "plain": {},
    "per-block-biased": {"graph_per_block": True, "distance_bias": True},
}
VARIANTS = {
    "sanGCN": Run("rest16", "san"),
    "sparseGCN": Run("rest16", "sparse"),
    "kumaGCN without the latent graph": Run("rest16").but(without="latent"),
    "kumaGCN without the tree": Run("rest16").but(without="dep"),
}
_BRIEF = Run("diaasq", "dep").but(adversary=0.0, epochs=6)
TREES = {
    "`ud` trees": _BRIEF,
    "`weibo` trees": _BRIEF._replace(parser="weibo"),
    "`ud` trees with labels": _BRIEF.but(graph="labelled"),
    "Random trees": _BRIEF.but(graph="random"),
}
ENGLISH_TREES = {
    graph: Run("rest16", "dep").but(graph=graph) for graph in ("tree", "soft", "chain", "random")
}
_COMPARISONS = {
    "trees": [*TREES.values()],
    "diaasq": [Run("diaasq"), Run("diaasq", "dep")],
    "dep": [Run(dataset, "dep") for dataset in ENGLISH],
    "variants": [*VARIANTS.values()],
    "english-trees": [*ENGLISH_TREES.values()],
}
PARTS = {
    "designs": seeded(*(Run(dataset, design=design) for design in DESIGNS for dataset in SMALL)),
    "kuma": seeded(*map(Run, ENGLISH)),
    **_COMPARISONS,
    "lambda": [Run("rest15").but(latent_share=share) for share in LAMBDAS],
    "wide": [Run(dataset, "dep").but(width=608) for dataset in SMALL],
    "bert": [Run(dataset, bert=True, design="plain") for dataset in ("rest15", "rest14", "lap14", "twitter")],
    "more-seeds": seeded(*(run for runs in _COMPARISONS.values() for run in runs)),
}
