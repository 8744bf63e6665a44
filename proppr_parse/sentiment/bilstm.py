"""The BiLSTM encoder, over static vectors and learned ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any

import torch
from torch import Tensor, nn

from proppr_parse.encoders.device import sent_to
from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.network import Input, WordEncoder
from proppr_parse.sentiment.settings import GcnSettings
from proppr_parse.sentiment.vectors import StaticVectors, characters_of, plain_word

_LEARNED_ALONE, _LEARNED_BESIDE_STATIC = 300, 52
_LEAST_COUNT = 2  # rarer words teach the vector for unknown ones


def learned_vocabulary(examples: Iterable[AspectExample], vectors: StaticVectors | None) -> list[str]:
    """A word with a static vector of its own learns no other, which would only overfit."""
    posts = {tuple(example.words) for example in examples}
    counts = Counter(part for words in posts for word in words for part in _parts(plain_word(word)))
    common = (part for part, count in counts.items() if count >= _LEAST_COUNT)
    return sorted(part for part in common if vectors is None or len(vectors.rows(part)) != 1)


class BiLstm(WordEncoder):
    table: Tensor | None

    def __init__(
        self, vocabulary: Sequence[str], vectors: StaticVectors | None, settings: GcnSettings
    ) -> None:
        super().__init__()
        self.vocabulary, self.vectors, self.settings = vocabulary, vectors, settings
        self._row_of = {part: row for row, part in enumerate(vocabulary, 1)}
        self.register_buffer("table", None if vectors is None else torch.from_numpy(vectors.table))
        learned = _LEARNED_ALONE if vectors is None else _LEARNED_BESIDE_STATIC
        self.learned = nn.EmbeddingBag(len(vocabulary) + 1, learned)
        nn.init.normal_(self.learned.weight, std=0.1 if vectors is None else 0.01)
        self.aspect_mark = nn.Parameter(torch.randn(learned) * 0.5) if settings.mark_aspect else None
        self.vector_size = size = learned + (0 if vectors is None else vectors.table.shape[1])
        # One bidirectional LSTM would need packed input, whose gradient is quadratic in length on a CPU.
        self.rightward, self.leftward = (nn.LSTM(size, settings.width // 2) for _ in range(2))

    def description(self) -> dict[str, Any]:
        static = self.vectors and {"words": self.vectors.words, "tokenizer": self.vectors.tokenizer}
        return {"vocabulary": self.vocabulary, "static": static}

    def prepare(self, examples: Sequence[AspectExample]) -> list[Input]:
        rows = {word: self._rows(plain_word(word)) for word in {w for each in examples for w in each.words}}
        return [Input(each, [rows[word] for word in each.words], len(each.words)) for each in examples]

    def _rows(self, word: str) -> tuple[list[int], list[int]]:
        learned = [self._row_of[part] for part in _parts(word) if part in self._row_of]
        return learned or [0], self.vectors.rows(word) if self.vectors else []

    def forward(self, inputs: Sequence[Input], shift: Tensor | None = None) -> Tensor:
        learned, static = zip(*chain.from_iterable(each.encoded for each in inputs), strict=True)
        vectors = self.learned(*self._bags(learned))
        if self.table is not None:
            rows, starts = self._bags(static)
            places = torch.arange(len(rows), device=rows.device)
            means = nn.functional.embedding_bag(places, self.table[rows].float(), starts)
            vectors = torch.cat([vectors, means], -1)
        if shift is not None:
            vectors = vectors + shift
        if self.training:
            vectors = vectors * self._dropout_mask(vectors)
        if self.aspect_mark is not None:
            examples = (each.example for each in inputs)
            inside = [e.first <= place < e.stop for e in examples for place in range(len(e.words))]
            mark = nn.functional.pad(self.aspect_mark, (0, vectors.shape[1] - len(self.aspect_mark)))
            vectors = vectors + sent_to(vectors.device, torch.tensor(inside))[:, None] * mark
        return self._read_both_ways(vectors, torch.tensor([[each.size for each in inputs]]))

    def _dropout_mask(self, vectors: Tensor) -> Tensor:
        """Drops whole words and single components. Uniform draws are thrice as fast as `nn.Dropout`'s."""
        words = torch.rand_like(vectors[:, :1]) >= self.settings.word_dropout
        return torch.rand_like(vectors).ge_(self.settings.dropout).mul_(words / (1 - self.settings.dropout))

    def _read_both_ways(self, vectors: Tensor, sizes: Tensor) -> Tensor:
        """`vectors` has the posts end to end. Each is reversed within its length, so padding comes last."""
        starts, posts = sizes.cumsum(1) - sizes, torch.arange(sizes.shape[1])
        places = torch.minimum(torch.arange(int(sizes.max()))[:, None], sizes - 1)
        mirrored = sizes - 1 - places

        def rows(table: Tensor, numbers: Tensor) -> Tensor:
            return nn.functional.embedding(sent_to(table.device, numbers), table)

        rightward, _ = self.rightward(rows(vectors, starts + places))
        leftward, _ = self.leftward(rows(vectors, starts + mirrored))
        leftward = rows(leftward.flatten(0, 1), (mirrored * len(posts) + posts).T)
        return torch.cat([rightward.transpose(0, 1), leftward], -1)

    def _bags(self, bags: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        rows, starts = list(chain.from_iterable(bags)), [0, *accumulate(map(len, bags[:-1]))]
        device = self.learned.weight.device
        return sent_to(device, torch.tensor(rows, dtype=torch.long)), sent_to(device, torch.tensor(starts))


def _parts(word: str) -> list[str]:
    return [word, *characters_of(word)]
