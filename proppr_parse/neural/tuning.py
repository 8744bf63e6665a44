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
from proppr_parse.neural.joint_training import Trees, fit, repeatably
from proppr_parse.neural.objective import UNKNOWN, padded_rows
from proppr_parse.neural.tuned import SentenceSpeller, TunedNetwork
from proppr_parse.neural.tuned_weights import TunedWeights
from proppr_parse.parser.scorer import Corpus, Report, Trained
from proppr_parse.parser.settings import Settings
from proppr_parse.text.languages import CHINESE, language_of
from proppr_parse.text.tokenizer import training_runs

_ENCODER_RATE, _OWN_RATE, _ROOM = 8e-5, 1e-3, 2000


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
        "cuts": bool(runs),
    }
    speller = SentenceSpeller(about)
    trees = Trees(corpus, settings.tags, speller.sentences)
    with repeatably(settings):
        network = TunedNetwork(about, trees.tags, trees.labels)
        network.encoder.load_state_dict(pretrained.state_dict(), strict=False)  # less its upper layers
        network.to(best_device())
        own = [weight for name, weight in network.named_parameters() if not name.startswith("encoder.")]
        groups = [
            {"params": network.encoder.parameters(), "lr": _ENCODER_RATE},
            {"params": own, "lr": _OWN_RATE},
        ]
        cutting = _CutLoss(network, speller, runs) if runs else None
        readings = fit(network, trees, groups, _ROOM, settings, report, cutting)
    weights = pack({name: weight.cpu().numpy() for name, weight in network.state_dict().items()})
    return Trained(TunedWeights(settings.tags, trees.tags, trees.labels, about, weights), readings)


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
