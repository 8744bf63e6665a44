"""The old paths of modules and names that have moved since a release. Programs that use them keep working."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType

# Paths are given from below `proppr_parse`.
MODULES = {
    "batch.capacity": "batch.job",
    "batch.sources": "corpus.sources",
    "cli.standard_output": "support.files",
    "cli.tables": "support.text_tables",
    "corpus.alignment": "trees.alignment",
    "corpus.batching": "trees.batching",
    "corpus.bootstrap": "trees.bootstrap",
    "corpus.conll_output": "trees.conll_output",
    "corpus.drawing": "trees.drawing",
    "corpus.escapes": "trees.escapes",
    "corpus.scoring": "trees.scoring",
    "corpus.seen_ids": "corpus.run_memory",
    "corpus.sentence": "trees.sentence",
    "corpus.spacy_doc": "trees.spacy_doc",
    "corpus.surface": "trees.surface",
    "corpus.svg": "trees.svg",
    "engine.revival": "engine.weight_floor",
    "errors": "support.errors",
    "files": "support.files",
    "jit": "support.jit",
    "limits": "corpus.records",
    "logic.recall": "logic.lookup_memo",
    "neural.cache": "support.cache",
    "neural.extra": "encoders",
    "neural.facts": "parser.scorer_facts",
    "neural.hub": "encoders.hub",
    "neural.marginals": "trees.marginals",
    "neural.one_thread": "encoders.threads",
    "neural.windows": "encoders.windows",
    "os_names": "support.os_names",
    "parser.cache": "support.cache",
    "parser.decoders": "trees.decoders",
    "parser.trees": "trees.arcs",
    "resources": "support.resources",
    "sentiment.adversary": "sentiment.learning",
    "sentiment.batches": "encoders.batches",
    "sentiment.checkpoint": "sentiment.archive",
    "sentiment.extra": "sentiment",
    "sentiment.ingredients": "sentiment.arguments",
    "sentiment.machine": "encoders.device",
    "sentiment.scores": "sentiment.inference",
    "studio.ablation": "measure.ablation",
    "studio.arc_kinds": "measure.comparison",
    "studio.comparison": "measure.comparison",
    "studio.contrast": "explain.contrast",
    "studio.coverage": "measure.coverage",
    "studio.coverage_counts": "measure.coverage_counts",
    "studio.cross_validation": "measure.cross_validation",
    "studio.experiment": "measure.experiment",
    "studio.explain": "explain.explainer",
    "studio.explanation": "explain.explanation",
    "studio.failures": "explain.failures",
    "studio.features": "explain.features",
    "studio.guard": "studio.server",
    "studio.marking": "explain.marking",
    "studio.notes": "explain.notes",
    "studio.overlap": "measure.overlap",
    "studio.page": "explain.page",
    "studio.proof_drawing": "explain.proof_drawing",
    "studio.proofs": "explain.proofs",
    "studio.terminal": "explain.terminal",
    "studio.tracing": "explain.tracing",
    "studio.wording": "explain.wording",
    "tally": "support.tally",
    "threads": "support.threads",
}

# For each module, by its path today: the names that it has lost, and where each is now.
NAMES = {
    "neural.learner": {"Example": "neural.learner:WindowTree", "Learner": "neural.learner:ArcLearner"},
    "support.cache": {"cached_as": "support.cache:cached_value"},
    "sentiment.examples": {"Example": "sentiment.examples:AspectExample"},
    "sentiment.inference": {"Scores": "sentiment.inference:PolarityScores"},
    "sentiment.learning": {"Learner": "sentiment.learning:GcnLearner"},
    "sentiment.network": {"Encoder": "sentiment.network:WordEncoder"},
    "sentiment.settings": {"Settings": "sentiment.settings:GcnSettings"},
    "sentiment.trees": {"Tree": "sentiment.trees:PostTree"},
    "sentiment.pretrained": {"read_pretrained": "encoders.hub:read_pretrained"},
    "neural.encoder": {"Encoder": "neural.encoder:FrozenEncoder"},
    "parser.examples": {"Example": "parser.examples:TrainingTree"},
    "parser.training_data": {"split_fold": "support.folds:split_fold"},
    "trees.alignment": {"Analysis": "trees.alignment:WordSpans", "Word": "trees.alignment:WordSpan"},
    "neural.scorer": {"Scorer": "neural.scorer:FrozenScorer"},
    "parser.training": {"Lesson": "parser.training:PassInput", "lessons": "parser.training:pass_inputs"},
    "batch.results": {"Result": "batch.results:ChunkBytes"},
    "batch.runner": {"Progress": "batch.runner:RunProgress", "Watcher": "batch.runner:RunWatcher"},
    "batch.worker": {"Answer": "batch.worker:EncodedOutcome"},
    "corpus.fields": {"ReadRecord": "corpus.retired:ReadRecord", "Record": "corpus.retired:TextAndId"},
    "corpus.gfl_notation": {"Words": "corpus.gfl_notation:WordNames"},
    "corpus.json_lines": {"read_json_lines": "corpus.retired:read_json_lines"},
    "corpus.tables": {"read_rows": "corpus.retired:read_rows", "read_table": "corpus.retired:read_table"},
    "engine.formats.examples": {"Batch": "engine.formats.examples:QueryBatch"},
    "engine.settings": {"thread_count": "support.threads:thread_count"},
    "engine.weight_floor": {"revived": "engine.weight_floor:raised_to_floor"},
    "explain.explanation": {
        "Difference": "explain.explanation:StepDifference",
        "Step": "explain.explanation:ProofStep",
    },
    "explain.features": {"Feature": "explain.features:LearnedFeature"},
    "explain.marking": {"Site": "explain.marking:StepSite"},
    "explain.notes": {"Choice": "explain.notes:HeadChoice"},
    "explain.tracing": {"Scene": "explain.tracing:ParsedPost"},
    "logic.lookup_memo": {"Recall": "logic.lookup_memo:LookupMemo"},
    "measure.comparison": {"Group": "measure.comparison:ArcGroup"},
    "measure.overlap": {"wording": "measure.overlap:normalized_words"},
    "studio.own_trees": {
        name: f"studio.corrections:{name}" for name in ("treebank_form", "why_no_tree", "with_heads")
    },
    "studio.routes": {
        name: f"studio.tree_routes:{name}" for name in ("errors", "explanation", "keep", "parse")
    },
    "sentiment.diaasq": {"join_pieces": "corpus.diaasq:join_pieces"},
}

_PREFIX = "proppr_parse."


class Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        name = fullname.removeprefix(_PREFIX) if fullname.startswith(_PREFIX) else ""
        if name in MODULES:
            return ModuleSpec(fullname, _MovedModule(_PREFIX + MODULES[name]))
        if name in NAMES and (spec := PathFinder.find_spec(fullname, path)) and spec.origin:
            spec.loader = _WithOldNames(fullname, spec.origin)
            return spec
        return None


class _MovedModule(Loader):
    def __init__(self, new_path: str) -> None:
        self.new_path = new_path

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self.new_path)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_old_name, module.__name__)


def _old_name(module: str, name: str) -> object:
    if place := NAMES[module.removeprefix(_PREFIX)].get(name):
        return resolve_name(_PREFIX + place)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")
