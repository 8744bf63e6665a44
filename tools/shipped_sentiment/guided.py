"""A learner that is also told where the opinion stands, so that its attention learns to go there."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from shipped_sentiment.material import Lesson
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from proppr_parse.opinions.opinion import overlap
from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.learning import GcnLearner
from proppr_parse.sentiment.network import Input, Network, Output


class GuidedLearner(GcnLearner):
    def __init__(
        self,
        network: Network,
        train: Sequence[Input],
        dev: Sequence[Input],
        lessons: Sequence[Lesson],
        guidance: float,
    ) -> None:
        super().__init__(network, train, dev)
        self._guidance = guidance
        self._wanted = [
            _opinion_words(each.example, lesson) for each, lesson in zip(train, lessons, strict=True)
        ]
        network.register_forward_hook(self._keep_attention)

    def _keep_attention(self, network: Network, given: object, output: Output) -> None:
        self._attention = output.attention

    def loss(self, batch: list[int], logits: Tensor) -> Tensor:
        wanted = pad_sequence([self._wanted[index] for index in batch], batch_first=True).to(logits.device)
        missed = -((self._attention * wanted).sum(1) + 1e-3).log() * wanted.any(1)
        return super().loss(batch, logits) + self._guidance * missed.mean()


def _opinion_words(example: AspectExample, lesson: Lesson) -> Tensor:
    text, words, first = example.item.text, example.words, example.first
    starts = {first: text.index(words[first], example.item.start)}
    for number in range(first + 1, len(words)):
        starts[number] = text.index(words[number], starts[number - 1] + len(words[number - 1]))
    for number in reversed(range(first)):
        starts[number] = text.rindex(words[number], 0, starts[number + 1])
    spans = ((starts[number], starts[number] + len(word)) for number, word in enumerate(words))
    return torch.tensor([any(overlap(span, opinion) for opinion in lesson.opinions) for span in spans])
