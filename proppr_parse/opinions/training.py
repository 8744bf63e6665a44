"""From a rule file and labelled posts to an opinions model."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from proppr_parse.engine import layout
from proppr_parse.engine.graphs import HAS_RIGHT, GraphStore
from proppr_parse.engine.learner import Learner
from proppr_parse.engine.settings import Learning
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.relations import SEQUENCE_SOURCE
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.logic.values import BUILTIN, RESTART, TRUE_LOOP, FeatureName
from proppr_parse.opinions import predicates as p
from proppr_parse.opinions.decoding import find_opinions
from proppr_parse.opinions.extractor import Extractor
from proppr_parse.opinions.facts import FIRST_SPAN, SpanFacts
from proppr_parse.opinions.labelled import (
    STARTER,
    Labelled,
    data_set_named,
    is_held_out,
    labelled_posts,
    split_off_dev,
)
from proppr_parse.opinions.model import OpinionModel, model_from_bytes
from proppr_parse.opinions.model_file import SHIPPED, read_model_file
from proppr_parse.opinions.opinion import LabelledPost, Opinion, overlap
from proppr_parse.opinions.passes import EDGE_FUNCTION, OpinionPasses, lexicon_facts
from proppr_parse.opinions.scoring import at_least, best_threshold, score
from proppr_parse.opinions.taggers.outputs import SpanNetwork
from proppr_parse.opinions.training_data import TaggedPosts, TrainingData, prepare, with_spans
from proppr_parse.parser.lexicons import read_lexicons
from proppr_parse.parser.loading import parser_of
from proppr_parse.parser.model import load_model
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.training import Progress, Watcher
from proppr_parse.support import resources
from proppr_parse.support.checks import require
from proppr_parse.support.errors import TrainingError
from proppr_parse.support.extras import require_extra
from proppr_parse.support.files import FilePath

EPOCHS, ENCODER_EPOCHS = 10, 8
NO_NETWORK = "none"

_LEARNING = Learning(rate=0.1, l2=5e-4, batch=16)
_LEAST_WEIGHT = 0.005
_PRIVATE = re.compile(r"@\w|://|www\.|[0-9]{7}")  # names, links and phone numbers stay out of models
_LEAST_CONFIDENCE = 0.05
_USUAL_THRESHOLD, _FEWEST_FOR_THRESHOLD = 0.3, 100  # opinions in dev


def load_data(
    train: Sequence[Labelled] = (),
    dev: Sequence[Labelled] = (),
    *,
    parser: FilePath | Parser | None = None,
    network: SpanNetwork | None = None,
    encoder: str | None = None,
    encoder_epochs: int = ENCODER_EPOCHS,
    seed: int = 1,
    encoding: str | None = None,
    watcher: Watcher = lambda progress: None,
) -> TrainingData:
    """With no `encoder`, `network` or else the shipped one gives its view. With "none" only the CRF does."""
    require("the seed", seed, seed >= 0, "0 or more")
    require("the encoder's epochs", encoder_epochs, encoder_epochs > 0, "above 0")
    posts, dev_sets = _read(train or [STARTER], dev, encoding)
    if not isinstance(parser, Parser):
        path = resources.find_model(parser, "ud")
        parser = parser_of(load_model(path), path)
    if encoder in (None, NO_NETWORK):
        network = None if encoder else network or model_from_bytes(read_model_file(SHIPPED), SHIPPED).network
        return prepare(posts, dev_sets, parser, network, seed=seed, watcher=watcher)
    require_extra("neural", "an encoder", "torch", "transformers")
    from proppr_parse.opinions.taggers.encoder import Encoder, fine_tune

    def tuned(task: str, some: list[LabelledPost]) -> Encoder:
        return fine_tune(
            str(encoder), some, encoder_epochs, seed, lambda *steps: watcher(Progress(task, *steps))
        )

    first = tuned("fine-tuning, with posts held out", [post for post in posts if not is_held_out(post)])
    final = tuned("fine-tuning on all posts", posts)
    return prepare(posts, dev_sets, parser, final, held_out_network=first, seed=seed, watcher=watcher)


def train_rules(
    rules: FilePath | Program,
    data: TrainingData,
    *,
    epochs: int = EPOCHS,
    seed: int = 1,
    encoding: str | None = None,
    watcher: Watcher = lambda progress: None,
) -> Extractor:
    """Learn the weights, and choose on dev the confidence that an opinion needs."""
    program, files = p.load_checked(rules, encoding)
    read = read_lexicons(files, encoding)
    lexicons = {
        name: [list(map(read.symbols.text, row)) for row in table.rows.tolist()]
        for (name, _), table in read.tables.items()
    }
    passes, learning = (
        OpinionPasses(program, lexicon_facts(lexicons)),
        replace(_LEARNING, epochs=epochs, seed=seed),
    )
    graphs = {query: GraphStore(passes.prover.symbols) for query in p.LEARNED if query in program.definitions}
    start = Weights.of({RESTART: 0.0, TRUE_LOOP: 0.0}, EDGE_FUNCTION, passes.prover.symbols)
    with_products = {post.file for batch in data.lessons for post in batch.posts if _names_a_product(post)}
    for number, batch in enumerate(data.lessons):
        watcher(Progress("proving", number, len(data.lessons)))
        facts = passes.facts(batch.proposals, batch.trees, learning=True)
        for query, queries in _examples(passes, facts, batch.posts, with_products):
            for grounding in passes.prover.ground(queries, start, facts):
                graphs[query].add(grounding)

    learned = {}
    for query, store in graphs.items():
        if store.kind_counts[HAS_RIGHT]:
            learned[query.name] = _learn(query, store, start, passes, learning, watcher)
        elif query != p.PRODUCT:
            raise TrainingError(f"{query} proves no labelled answer, so there is nothing to learn from")
    threshold, scores = _score_dev(data, passes, learned, watcher)
    shipped = (name for name, path in resources.MODELS.items() if _holds(path, data.parser.model.content))
    named = next(shipped, data.parser.model.content)
    about = data.about | {"dev": scores}
    model = OpinionModel(program.sources, lexicons, learned, threshold, data.crf, data.network, named, about)
    return Extractor(model, data.parser)


def dev_opinions(extractor: Extractor, data: TrainingData) -> Iterator[tuple[LabelledPost, list[Opinion]]]:
    """Each dev post with what is found in it. Nothing is tagged or parsed again."""
    for batch in (batch for batches in data.dev.values() for batch in batches):
        found = _found(batch, extractor.passes, extractor.weights, extractor.threshold)
        yield from zip(batch.posts, found, strict=True)


def _read(
    train: Sequence[Labelled], dev: Sequence[Labelled], encoding: str | None
) -> tuple[list[LabelledPost], dict[str, list[LabelledPost]]]:
    """Without `dev`, each named set gives its own, and each other source a tenth of its posts."""
    posts: list[LabelledPost] = []
    dev_sets = {_name(source): labelled_posts(source, "dev", encoding) for source in dev}
    for source in train:
        own = labelled_posts(source, "train", encoding)
        if not dev and isinstance(source, str | PathLike) and data_set_named(source):
            dev_sets[_name(source)] = labelled_posts(source, "dev")
        elif not dev:
            own, dev_sets[_name(source)] = split_off_dev(own)
        posts += own
    return with_spans(posts), {name: posts for name, posts in dev_sets.items() if posts}


def _name(source: Labelled) -> str:
    return Path(source).name if isinstance(source, str | PathLike) else "given posts"


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _names_a_product(post: LabelledPost) -> bool:
    return any(opinion.product for opinion in post.opinions)


def _examples(
    passes: OpinionPasses, facts: SpanFacts, posts: list[LabelledPost], with_products: set[str | None]
) -> Iterator[tuple[Signature, layout.Queries]]:
    """A pair that only overlaps a labelled one is wrong, but still shows its polarity.

    Products are learned only from the files that label any.
    """
    pairs, verdicts, polarities, products = passes.candidates(facts), [], {}, {}
    for row, (aspect, opinion) in enumerate(pairs.tolist()):
        number, ours = facts.post_of(aspect), (facts.offsets(aspect), facts.offsets(opinion))
        verdicts.append(p.NO)
        for gold in posts[number].opinions:
            assert gold.aspect_span and gold.opinion_span
            if ours == (gold.aspect_span, gold.opinion_span):
                verdicts[row], polarities[row] = p.YES, gold.polarity
            elif overlap(ours[0], gold.aspect_span) and overlap(ours[1], gold.opinion_span):
                polarities.setdefault(row, gold.polarity)
            if ours[0] == gold.aspect_span and posts[number].file in with_products:
                products[aspect] = facts.symbols[p.NONE]
                if gold.product_span:
                    span = np.array([gold.product_span]) + facts.text.firsts[number]
                    products[aspect] = FIRST_SPAN + int(facts.numbers_of(span)[0])
    yield p.VERDICT, passes.queries(p.VERDICT, pairs, facts.encode(verdicts))
    yield p.POLARITY, passes.queries(p.POLARITY, pairs[list(polarities)], facts.encode(polarities.values()))
    if products and p.PRODUCT in passes.program.definitions:
        yield (
            p.PRODUCT,
            passes.queries(p.PRODUCT, np.array([*products])[:, None], np.array([*products.values()])),
        )


def _learn(
    query: Signature,
    graphs: GraphStore,
    start: Weights,
    passes: OpinionPasses,
    learning: Learning,
    watcher: Watcher,
) -> dict[FeatureName, float]:
    learner = Learner(graphs, start, passes.prover.walk.alpha, learning, fixed=[SEQUENCE_SOURCE, BUILTIN])
    for epoch in range(1, learning.epochs + 1):
        watcher(Progress(f"learning {query.name}", epoch, learning.epochs, learner.run_epoch()))
    weights = learner.weights().pruned(_LEAST_WEIGHT).items()
    return {name: round(weight, 3) for name, weight in weights if not any(map(_PRIVATE.search, name))}


def _found(
    batch: TaggedPosts, passes: OpinionPasses, weights: dict[str, Weights], threshold: float
) -> list[list[Opinion]]:
    facts = passes.facts(batch.proposals, batch.trees)
    return find_opinions([post.text for post in batch.posts], facts, passes, weights, threshold)


def _score_dev(
    data: TrainingData, passes: OpinionPasses, learned: dict[str, dict[FeatureName, float]], watcher: Watcher
) -> tuple[float, dict[str, dict[str, float]]]:
    watcher(Progress("choosing the threshold", 0, 1))
    weights = {
        query: Weights.of(each, EDGE_FUNCTION, passes.prover.symbols) for query, each in learned.items()
    }
    posts = {name: [post for batch in batches for post in batch.posts] for name, batches in data.dev.items()}
    found = {
        name: [each for batch in batches for each in _found(batch, passes, weights, _LEAST_CONFIDENCE)]
        for name, batches in data.dev.items()
    }
    large = [
        name for name in posts if sum(len(post.opinions) for post in posts[name]) >= _FEWEST_FOR_THRESHOLD
    ]
    threshold = best_threshold([(posts[name], found[name]) for name in large]) if large else _USUAL_THRESHOLD
    scores = {name: score(posts[name], at_least(found[name], threshold))._asdict() for name in posts}
    return threshold, {
        name: {key: round(value, 2) for key, value in each.items()} for name, each in scores.items()
    }
