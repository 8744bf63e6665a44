"""Tunes a pretrained encoder on a treebank."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from proppr_parse.distilled.features import gaps_before
from proppr_parse.distilled.packed import pack
from proppr_parse.encoders.batches import batches_within
from proppr_parse.encoders.device import best_device
from proppr_parse.encoders.hub import config_of, read_pretrained
from proppr_parse.encoders.quantized import quantize_layers
from proppr_parse.neural.joint_training import EncodedTrees, fit, repeatably
from proppr_parse.neural.objective import UNKNOWN, padded_rows
from proppr_parse.neural.tuned import FixedNetwork, SentenceSpeller, TunedNetwork, network_for
from proppr_parse.neural.tuned_weights import TunedWeights
from proppr_parse.parser.scorer import Corpus, Report, Trained
from proppr_parse.parser.settings import Settings
from proppr_parse.text.languages import CHINESE, language_of
from proppr_parse.text.tokenizer import training_runs

# The top rate of the layers above the encoder, the steps of an epoch, and the most words of a batch.
_TUNED, _FIXED = (1e-3, 40, 2000), (2.5e-3, 250, 2000)
_ENCODED_AT_ONCE = 500


def train_tuned(corpus: Corpus, settings: Settings, jobs: int | None, report: Report) -> Trained:
    report("loading the encoder", 0, 1)
    tokenizer, pretrained = read_pretrained(settings.encoder)
    layers = min(settings.encoder_layers, pretrained.config.num_hidden_layers)
    runs = training_runs(corpus.train) if language_of(corpus.train) is CHINESE else []
    about = {
        "config": config_of(pretrained) | {"num_hidden_layers": layers},
        "tokenizer": tokenizer,
        # A treebank whose marks were taken out never shows the encoder a comma.
        "reads_gaps": bool(runs) and any(any(gaps_before(sentence)) for sentence in corpus.train),
        "fixed": not settings.encoder_rate,
        "cuts": bool(runs and settings.encoder_rate),
    }
    speller = SentenceSpeller(about)
    trees = EncodedTrees(corpus, settings.tags, speller.sentences)
    rate, *batching = _FIXED if about["fixed"] else _TUNED
    with repeatably(settings):
        network = network_for(about, trees.tags, trees.labels)
        network.encoder.load_state_dict(pretrained.state_dict(), strict=False)  # less its upper layers
        weights = network.to(best_device()).state_dict()  # these tensors learn in place
        own = [weight for name, weight in network.named_parameters() if not name.startswith("encoder.")]
        groups, cutting = [{"params": own, "lr": rate}], None
        if isinstance(network, FixedNetwork):
            _encode_once(network, trees, report)
        elif isinstance(network, TunedNetwork):
            groups.append({"params": list(network.encoder.parameters()), "lr": settings.encoder_rate})
            cutting = _CutLoss(network, speller, runs) if runs else None
        readings = fit(network, trees, groups, trees.room(*map(int, batching)), settings, report, cutting)
    packed = pack({name: weight.cpu().numpy() for name, weight in weights.items()})
    return Trained(TunedWeights(settings.tags, trees.tags, trees.labels, about, packed), readings)


def _encode_once(network: FixedNetwork, trees: EncodedTrees, report: Report) -> None:
    """Puts the encoder's vectors in place of each tree's subwords."""
    if network.eval().device.type == "cpu":
        quantize_layers(network.encoder)
    parts, done = (trees.gold, trees.dev, trees.silver), 0
    for part in parts:
        for start in range(0, len(part), _ENCODED_AT_ONCE):
            some = slice(start, start + _ENCODED_AT_ONCE)
            vectors = network.vectors([tree.input for tree in part[some]])
            part[some] = [tree._replace(input=own) for tree, own in zip(part[some], vectors, strict=True)]
            report("encoding", done := done + len(vectors), sum(map(len, parts)))


class _CutLoss:
    """Whether a word ends at each character, on the next batch of runs."""

    def __init__(
        self, network: TunedNetwork, speller: SentenceSpeller, runs: Sequence[Sequence[str]]
    ) -> None:
        self._network, self._spelled = network, [speller.run("".join(words)) for words in runs]
        ends = (list(accumulate(map(len, words))) for words in runs)
        self._answers = [np.bincount(own)[1:] for own in ends]
        self._batches: Iterator[list[int]] = iter(())

    def __call__(self, room: int, chance: np.random.Generator) -> Tensor:
        if (batch := next(self._batches, None)) is None:
            self._batches = iter(batches_within([len(each) for each in self._answers], room, chance))
            batch = next(self._batches)
        network = self._network
        scores = network.word_end(network.states([self._spelled[index] for index in batch]))[:, 1:, 0]
        answers = padded_rows([self._answers[index] for index in batch], UNKNOWN, network.device)
        counted = (answers != UNKNOWN).float()
        return (
            binary_cross_entropy_with_logits(scores, answers * counted, counted, reduction="sum")
            / counted.sum()
        )
