"""The GCN family of Chen, Teng and Zhang (2020), over any encoder. Equation numbers are the paper's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn

from proppr_parse.encoders.device import sent_to
from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.items import POLARITIES
from proppr_parse.sentiment.latent import AttentionGraph, KumaGraph
from proppr_parse.sentiment.relations import Relations
from proppr_parse.sentiment.settings import GcnSettings


class Input(NamedTuple):
    """An example, with what its encoder has worked out beforehand."""

    example: AspectExample
    encoded: Any
    size: int  # what padding is counted in: words or subwords


class Output(NamedTuple):
    """With `graph_per_block`, `latent` has the blocks as its second dimension."""

    logits: Tensor
    attention: Tensor
    latent: Tensor | None


class WordEncoder(nn.Module):
    """`forward(inputs)` gives a vector for each word, padded to the longest example."""

    def prepare(self, examples: Sequence[AspectExample]) -> list[Input]:
        raise NotImplementedError

    def description(self) -> dict[str, Any]:
        """What builds the encoder again, apart from its weights."""
        raise NotImplementedError


def distance_mask(first: Tensor, stop: Tensor, lengths: Tensor) -> Tensor:
    """Equation 1: 0 on the aspect and on padding, and elsewhere less with each word of distance."""
    places = torch.arange(int(lengths.max()), device=lengths.device)
    distance = torch.maximum(first[:, None] - places, places - (stop[:, None] - 1))
    return (1 - distance / lengths[:, None]) * ((distance > 0) & (places < lengths[:, None]))


def gated_combination(from_tree: Tensor, from_latent: Tensor, latent_share: float) -> Tensor:
    """Equation 8's I_com."""
    return torch.lerp(from_tree, from_latent, latent_share * torch.sigmoid(from_latent))


def highway(before: Tensor, after: Tensor) -> Tensor:
    return torch.lerp(before, after, torch.sigmoid(before))


class Network(nn.Module):
    def __init__(self, encoder: WordEncoder, settings: GcnSettings) -> None:
        super().__init__()
        self.encoder, self.settings = encoder, settings
        width = settings.width
        self.latent: nn.Module | None = None
        if settings.arch != "dep" and settings.without != "latent":
            if settings.arch == "kuma":
                self.latent = KumaGraph(width, settings.heads, settings.distance_bias)
            else:
                self.latent = AttentionGraph(
                    width, settings.heads, settings.arch == "sparse", settings.distance_bias
                )
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(settings.blocks))
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(width, len(POLARITIES))
        self.relations = Relations(width) if settings.graph == "labelled" else None

    def forward(
        self, inputs: Sequence[Input], shift: Tensor | None = None, latent: Tensor | None = None
    ) -> Output:
        """For adversarial training, `shift` is added to a BiLSTM's word vectors, and `latent` is reused."""
        words = self.encoder(inputs) if shift is None else self.encoder(inputs, shift)
        examples = [each.example for each in inputs]
        first, stop, lengths = torch.tensor([(each.first, each.stop, len(each.words)) for each in examples]).T
        places = torch.arange(words.shape[1])
        present, in_aspect, mask, tree = (
            sent_to(words.device, each)
            for each in (
                places < lengths[:, None],
                (places >= first[:, None]) & (places < stop[:, None]),
                distance_mask(first, stop, lengths)[:, :, None],
                _adjacency(examples),
            )
        )
        if self.relations is not None:
            words, tree = self.relations(examples, words, tree)
        states, latent = self._convolve(words * mask, mask, present, tree, latent)

        aspect = (states * in_aspect[:, :, None]).sum(1)
        scores = (words @ aspect[:, :, None])[:, :, 0]
        attention = scores.masked_fill(~present, -torch.inf).softmax(-1)
        summary = (attention[:, None, :] @ words)[:, 0]
        return Output(self.classifier(self.dropout(summary)), attention, latent)

    def _convolve(
        self, states: Tensor, mask: Tensor, present: Tensor, tree: Tensor, given: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        per_block = self.settings.graph_per_block
        graphs = [] if given is None else list(given.unbind(1)) if per_block else [given]
        tree, latent = _averaging(tree), None
        for number, block in enumerate(cast("Iterable[nn.Linear]", self.blocks), 1):
            if self.latent is not None and (number == 1 or per_block):
                if given is None:
                    graphs.append(self.latent(states, present))
                latent = _averaging(graphs[number - 1])
            messages = nn.functional.linear(states, block.weight)
            if latent is None:
                combined = tree @ messages
            elif self.settings.without == "dep":
                combined = latent @ messages
            else:
                combined = gated_combination(tree @ messages, latent @ messages, self.settings.latent_share)
            output = torch.relu(combined + block.bias)
            if number == len(self.blocks):
                states = output
            elif self.settings.arch == "dep":
                states = output * mask  # Zhang, Li and Song (2019) mask every layer and have no highway
            else:
                states = highway(states, output)
        return states, None if latent is None else torch.stack(graphs, 1) if per_block else graphs[0]


def _adjacency(examples: Sequence[AspectExample]) -> Tensor:
    size = max(len(example.words) for example in examples)
    padded = torch.zeros(len(examples), size, size)
    for matrix, example in zip(padded.numpy(), examples, strict=True):
        matrix[: len(example.words), : len(example.words)] = example.adjacency()
    return padded


def _averaging(graph: Tensor) -> Tensor:
    """A word takes the mean of its neighbours. Sums would let a dense latent graph drown the tree."""
    return graph / graph.sum(-1, keepdim=True).clamp_min(1)
