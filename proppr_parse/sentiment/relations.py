"""What the labels of a tree add to it, under `--graph labelled`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from proppr_parse.encoders.device import sent_to
from proppr_parse.sentiment.examples import AspectExample

# Those of Universal Dependencies. Saved weights follow this order, after a row for any other label.
_RELATIONS = """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct
    reparandum root vocative xcomp"""
_ROWS = {relation: row for row, relation in enumerate(_RELATIONS.split(), 1)}


class Relations(nn.Module):
    """A vector for each word's label, and a weight for each label's arc in either direction."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(len(_ROWS) + 1, width))
        self.log_weights = nn.Parameter(torch.zeros(len(_ROWS) + 1, 2))

    def forward(
        self, examples: Sequence[AspectExample], words: Tensor, tree: Tensor
    ) -> tuple[Tensor, Tensor]:
        table = np.zeros((2, *words.shape[:2]), np.int64)
        table[1] = -1
        for number, example in enumerate(examples):
            table[0, number, : len(example.labels)] = [_ROWS.get(x.split(":")[0], 0) for x in example.labels]
            table[1, number, : len(example.heads)] = example.heads
        rows, heads = sent_to(words.device, torch.from_numpy(table))
        to_head = heads[:, :, None] == torch.arange(words.shape[1], device=words.device)
        up, down = nn.functional.embedding(rows, self.log_weights).split(1, -1)
        weights = torch.exp(to_head * up + (to_head * down).mT)
        return words + nn.functional.embedding(rows, self.vectors), tree * weights
