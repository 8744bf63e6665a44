"""A network that gives heads, labels and tags at once, and its loss. `distilled.readout` reads it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout

from proppr_parse.distilled.readout import ROLE_WIDTH, ROLES, ROOT_ZONE, read_out, zones_of
from proppr_parse.encoders.batches import batches_within
from proppr_parse.parser.scorer import ScorerReading

UNKNOWN = -1  # a head, label or tag that is not learned from
_DROPOUT = 0.15


def padded_rows(rows: Sequence[np.ndarray], filler: int, device: torch.device) -> Tensor:
    table = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), filler, np.int64)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)] = row
    return torch.from_numpy(table).to(device)


class JointNetwork(nn.Module):
    """A subclass gives `states`. Its inputs are whatever it makes of sentences."""

    def __init__(self, width: int, tags: Sequence[str], labels: Sequence[str]) -> None:
        super().__init__()
        self.tags = tags
        self.roles = nn.Linear(width, ROLES * ROLE_WIDTH + len(tags))
        self.arc = nn.Linear(ROLE_WIDTH, ROLE_WIDTH)
        self.arc_zones = nn.Parameter(torch.zeros(ROOT_ZONE + 1))
        self.label_zones = nn.Parameter(torch.zeros(ROOT_ZONE + 1, ROLE_WIDTH))
        self.label = nn.Linear(ROLE_WIDTH, len(labels))
        nn.init.zeros_(self.arc.weight)
        self._readout_names = [name for name, _ in self.named_parameters() if not name.startswith("roles")]

    @property
    def device(self) -> torch.device:
        return self.arc_zones.device

    def states(self, inputs: Sequence[Any]) -> Tensor:
        """By sentence, place and dimension. Place 0 is the root."""
        raise NotImplementedError

    def loss(self, inputs: Sequence[Any], answers: Sequence[np.ndarray]) -> Tensor:
        """The mean over the words. `answers` have a row for each word: its head, label and tag."""
        heads, labels, tags = padded_rows(answers, UNKNOWN, self.device).unbind(-1)
        roles = self.roles(dropout(self.states(inputs), _DROPOUT))
        parts = roles[..., : ROLES * ROLE_WIDTH].unflatten(-1, (ROLES, ROLE_WIDTH)).unbind(2)
        dependent, head = (dropout(part.tanh(), _DROPOUT) for part in parts[:2])

        places = torch.arange(roles.shape[1], device=self.device)
        arcs = self.arc(dependent[:, 1:]) @ head.mT + self.arc_zones[zones_of(places[1:, None], places)]
        is_word = heads != UNKNOWN
        arcs = arcs.masked_fill((places[1:, None] == places) | (places > is_word.sum(1)[:, None, None]), -1e4)

        right = heads.clamp_min(0)
        zones = nn.functional.embedding(zones_of(places[1:], right), self.label_zones)
        hidden = parts[2][:, 1:] + parts[3].take_along_dim(right[..., None], 1) + zones
        label_scores = self.label(dropout(hidden.relu(), _DROPOUT))

        pairs = (arcs, heads), (label_scores, labels), (roles[:, 1:, ROLES * ROLE_WIDTH :], tags)
        losses = [
            cross_entropy(scores.flatten(0, 1), wanted.flatten(), ignore_index=UNKNOWN, reduction="sum")
            for scores, wanted in pairs
        ]
        return torch.stack(losses).sum() / is_word.sum()

    def read(self, inputs: Sequence[Any], lengths: Sequence[int], room: int) -> ScorerReading:
        """`lengths` count each sentence's words, and `room` those of a batch."""
        weights = {name: self.get_parameter(name).detach().cpu().numpy() for name in self._readout_names}
        return read_out(self.rows(self.roles, inputs, lengths, room), weights, self.tags)

    @torch.inference_mode()
    def rows(
        self, layer: nn.Module, inputs: Sequence[Any], lengths: Sequence[int], room: int
    ) -> list[np.ndarray]:
        """What `layer` makes of each sentence's states."""
        rows = {}
        for batch in batches_within([length + 1 for length in lengths], room):
            with torch.autocast("cuda", torch.float16, enabled=self.device.type == "cuda"):
                states = self.states([inputs[index] for index in batch])
            for index, own in zip(batch, layer(states.float()).cpu().numpy(), strict=True):
                rows[index] = own[: lengths[index] + 1]
        return [rows[index] for index in range(len(inputs))]
