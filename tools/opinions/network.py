"""Trains the small network that `opinions.taggers.recurrent` runs. It takes minutes on one core.

What it knows of words at large comes from its embeddings: an encoder's for characters, and for pairs of them
the company that they keep in raw posts.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Sequence

import numpy as np
import torch
from opinions.augmentation import Augmenter, Words
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import svds
from torch import Tensor, nn

from proppr_parse.distilled.packed import LARGEST, pack
from proppr_parse.distilled.scorer import rows_of
from proppr_parse.encoders.device import seeded
from proppr_parse.opinions.opinion import LabelledPost
from proppr_parse.opinions.taggers import outputs as o
from proppr_parse.opinions.taggers.characters import Characters, gold_labels
from proppr_parse.opinions.taggers.encoder import (
    Encoder,
    equal_lengths,
    gold_targets,
    loss,
    places_of,
    schedule,
)
from proppr_parse.opinions.taggers.recurrent import EMBEDDINGS, HIDDEN, LAYERS, input_keys

log = logging.getLogger("proppr_parse.build")

RATE, CHARACTER_RATE, DROPOUT = 4e-3, 2e-3, 0.25
BATCH = 1000  # characters
HIDDEN_INPUTS = {"characters": 0.04, "pairs": 0.15}  # teaches the network to read what it has never met
MOST_KEYS, LEAST_USES, MOST_CONTEXTS = 50_000, 4, 2000

Tables = dict[str, tuple[np.ndarray, np.ndarray]]
"""For each embedding: its sorted keys, and their vectors."""


class TorchNetwork(nn.Module):
    def __init__(self, tables: Tables) -> None:
        super().__init__()
        self.keys = {name: keys for name, (keys, _) in tables.items()}
        self.tables = nn.ModuleDict()
        for name, (_, vectors) in tables.items():
            rows = torch.tensor(np.pad(vectors, ((1, 0), (0, 0))), dtype=torch.float32)
            # Most pairs are in no labelled post, and must stay comparable with those that are.
            self.tables[name] = nn.Embedding.from_pretrained(rows, freeze=name == "pairs")
        self.lstm = nn.LSTM(sum(EMBEDDINGS.values()), HIDDEN, LAYERS, True, True, DROPOUT, True)
        self.output, self.dropout = nn.Linear(2 * HIDDEN, o.WIDTH), nn.Dropout(DROPOUT)

    def forward(self, rows: Sequence[Tensor]) -> Tensor:
        parts = []
        for (name, table), row in zip(self.tables.items(), rows, strict=True):
            parts.append(table(row * (torch.rand(row.shape) >= HIDDEN_INPUTS[name] * self.training)).tanh())
        return self.output(self.dropout(self.lstm(self.dropout(torch.cat(parts, -1)))[0]))

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {name: weight.numpy() for name, weight in self.state_dict().items()}
        arrays = pack({name: each for name, each in weights.items() if not name.startswith("tables")})
        for name, keys in self.keys.items():
            table = np.tanh(weights[f"tables.{name}.weight"])
            arrays |= {name: np.rint(table * LARGEST).astype(np.int8), f"{name}_keys": keys}
        return arrays


def embeddings(texts: Sequence[str], encoder: str, words: Words) -> Tables:
    text = Characters(texts)
    characters, pairs = input_keys(text)
    known, known_pairs = _commonest(characters, MOST_KEYS), _commonest(pairs, MOST_KEYS)
    source = Encoder.pretrained(encoder)
    pieces = source.pieces(Characters(list(map(chr, known.tolist()))))
    vectors = source.body.get_input_embeddings().weight.detach().cpu().numpy()[pieces]
    vectors -= vectors.mean(axis=0)
    directions = np.linalg.eigh(np.cov(vectors.T))[1][:, ::-1][:, : EMBEDDINGS["characters"]]

    # Positive mutual information with the two characters on either side, factorised (Levy and Goldberg 2014).
    rows = rows_of(pairs, known_pairs)
    beside = rows_of(characters, _commonest(characters, MOST_CONTEXTS))
    shape = len(known_pairs) + 1, 4 * (MOST_CONTEXTS + 2)
    counts = sum(
        csr_matrix(
            (np.ones(len(rows), np.float32), (rows, 4 * (text.shifted(beside, step) + 1) + side)), shape
        )
        for side, step in enumerate((-2, -1, 2, 3))
    )[1:].tocoo()
    contexts = np.asarray(counts.sum(axis=0)).ravel() ** 0.75
    expected = np.asarray(counts.sum(axis=1)).ravel()[counts.row] * contexts[counts.col] / contexts.sum()
    counts.data = np.maximum(np.log(counts.data / expected), 0).astype(np.float32)
    spellings = [chr(key >> 16) + chr(max((key & 0xFFFF) - 1, 0)) for key in known_pairs.tolist()]
    listed = [
        [words.polarities.get(pair) == polarity for polarity in ("positive", "negative")]
        + [words.tags.get(pair, "").startswith(tag) for tag in ("n", "v", "a", "d")]
        for pair in spellings
    ]
    left, sizes, _ = svds(counts.tocsr(), EMBEDDINGS["pairs"] - len(listed[0]), rng=0)
    company = left * np.sqrt(sizes)
    company /= np.linalg.norm(company, axis=1, keepdims=True) + 1e-9
    return {
        "characters": (known, _spread(vectors @ directions)),
        "pairs": (known_pairs, np.hstack([_spread(company - company.mean(axis=0)), 2.0 * np.array(listed)])),
    }


def train_network(
    posts: Sequence[LabelledPost], augmenter: Augmenter, tables: Tables, epochs: int, seed: int
) -> TorchNetwork:
    """An epoch is the posts, and as many new ones."""
    every = [*posts] * epochs + [augmenter.post() for _ in range(epochs * len(posts))]
    text, random = Characters([post.text for post in every]), np.random.default_rng(seed)
    labels = np.concatenate([gold_labels(post) for post in every])
    rows = [rows_of(keys, tables[name][0]) for name, keys in zip(EMBEDDINGS, input_keys(text), strict=True)]
    batches = list(equal_lengths(random.permutation(text.passages()), BATCH))
    order, losses = random.permutation(len(batches)), []
    with seeded(seed):
        network = TorchNetwork(tables)
        others = [*network.lstm.parameters(), *network.output.parameters()]
        groups = [
            {"params": others},
            {"params": network.tables["characters"].parameters(), "weight_decay": 0},
        ]
        optimizer = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
        for step, share in schedule(len(batches)):
            for group, rate in zip(optimizer.param_groups, (RATE, CHARACTER_RATE), strict=True):
                group["lr"] = rate * share
            passages = batches[order[step]]
            outputs = network([torch.from_numpy(row[places_of(passages)]) for row in rows])
            optimizer.zero_grad()
            error = loss(outputs, gold_targets(every, text, labels, passages, outputs.device)) / BATCH
            error.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            losses.append(error.item())
            if step % 200 == 50:
                log.info(
                    "Step %d of %d: loss %.3f, %.0f s of CPU",
                    step,
                    len(batches),
                    np.mean(losses[-200:]),
                    time.process_time(),
                )
    return network.eval()


def _spread(vectors: np.ndarray) -> np.ndarray:
    return vectors * 0.5 / vectors.std()


def _commonest(keys: np.ndarray, most: int) -> np.ndarray:
    distinct, uses = np.unique(keys, return_counts=True)
    order = np.argsort(-uses, kind="stable")[:most]
    return np.sort(distinct[order[uses[order] >= LEAST_USES]])
