"""Distils a fine-tuned encoder into the small network that `opinions.taggers.recurrent` runs."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from proppr_parse.distilled.packed import LARGEST, pack
from proppr_parse.distilled.scorer import rows_of
from proppr_parse.encoders.device import seeded
from proppr_parse.opinions.taggers import outputs as o
from proppr_parse.opinions.taggers.characters import ASPECT, OPINION, Characters, label
from proppr_parse.opinions.taggers.encoder import Encoder, Targets, equal_lengths, link_scores, loss, schedule
from proppr_parse.opinions.taggers.recurrent import EMBEDDINGS, HIDDEN, LAYERS, input_keys

log = logging.getLogger("proppr_parse.build")

RATE, DROPOUT = 3e-3, 0.15
HIDDEN_INPUTS = {"characters": 0.02, "pairs": 0.2}  # teaches the network to read what it has never met
LEAST_USES = 4
# Copying the main directions of one of the encoder's inner layers passes on what it knows of words at large.
HINTS, HINT_WEIGHT = 128, 0.25
TEMPERATURE = 1.5  # the encoder is surer of itself than new text bears out


class Student(nn.Module):
    def __init__(self, keys: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.keys = keys
        self.tables = nn.ModuleDict(
            {name: nn.Embedding(len(keys[name]) + 1, EMBEDDINGS[name]) for name in keys}
        )
        self.lstm = nn.LSTM(sum(EMBEDDINGS.values()), HIDDEN, LAYERS, True, True, DROPOUT, True)
        self.output, self.hints = nn.Linear(2 * HIDDEN, o.WIDTH), nn.Linear(2 * HIDDEN, HINTS)
        self.dropout = nn.Dropout(DROPOUT)
        for table in self.tables.values():
            nn.init.normal_(table.weight, std=0.03)

    def forward(self, rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        parts = []
        for (name, table), row in zip(self.tables.items(), rows, strict=True):
            shown = torch.rand(row.shape, device=row.device) >= HIDDEN_INPUTS[name] * self.training
            parts.append(table(row * shown).tanh())
        states = self.dropout(self.lstm(self.dropout(torch.cat(parts, -1)))[0])
        return self.output(states), self.hints(states)

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {name: weight.cpu().numpy() for name, weight in self.state_dict().items()}
        arrays = pack({name: each for name, each in weights.items() if name.startswith(("lstm", "output"))})
        for name, keys in self.keys.items():
            table = np.tanh(weights[f"tables.{name}.weight"])
            arrays |= {name: np.rint(table * LARGEST).astype(np.int8), f"{name}_keys": keys}
        return arrays


def distil(
    teacher: Encoder,
    texts: Sequence[str],
    repeats: Sequence[int],
    *,
    most_pairs: int,
    steps: int,
    seconds_left: Callable[[], float],
    batch: int,
    seed: int,
) -> Student:
    """Each text is read `repeats` times an epoch, and once more if the teacher finds an opinion in it."""
    text, random, device = Characters(texts), np.random.default_rng(seed), teacher.device
    passages = text.passages()
    taught, hints = _teach(teacher, text, passages, 4 * batch)
    tags = torch.cat([part[:, o.TAGS].argmax(-1) for part in taught.split(2**20)]).cpu().numpy()
    in_opinion = (tags >= label(OPINION, 0)) & (tags < label(OPINION + 1, 0))
    opinionated = np.add.reduceat(in_opinion.astype(np.int32), passages[:, 0]) > 0
    log.info("%d characters; %d of %d passages hold an opinion", len(text), opinionated.sum(), len(passages))
    passages = np.repeat(passages, np.array(repeats)[text.posts[passages[:, 0]]] + opinionated, axis=0)

    inputs = dict(zip(EMBEDDINGS, input_keys(text), strict=True))
    keys = {name: _commonest(each, most_pairs) for name, each in inputs.items()}
    rows = [torch.from_numpy(rows_of(inputs[name], keys[name])).to(device) for name in keys]
    with seeded(seed):
        student = Student(keys).to(device)
        _start_characters(student, teacher)
        optimizer = torch.optim.AdamW(student.parameters(), weight_decay=0.02, fused=device.type == "cuda")
        batches = _endless(passages, batch, random, device)
        for step, share in schedule(steps, seconds_left()):
            optimizer.param_groups[0]["lr"] = RATE * share
            places = next(batches)
            outputs, guessed = student([row[places] for row in rows])
            copying = (guessed - hints[places]).square().mean(-1).sum()
            own = loss(outputs, _soft_targets(taught[places].float()))
            optimizer.zero_grad()
            ((own + share * HINT_WEIGHT * copying) / max(places.numel(), batch // 2)).backward()
            nn.utils.clip_grad_norm_(student.parameters(), 0.5)
            optimizer.step()
            if step % 1000 == 0:
                log.info(
                    "step %d: loss %.4f, hints %.3f",
                    step,
                    *(x.item() / places.numel() for x in (own, copying)),
                )
    log.info("Distilled for %d of %d steps", step + 1, steps)
    return student.eval()


@torch.no_grad()
def _teach(teacher: Encoder, text: Characters, passages: np.ndarray, batch: int) -> tuple[Tensor, Tensor]:
    """For each character, the teacher's outputs and its hints."""
    pieces, device = teacher.pieces(text), teacher.device

    def read(some: np.ndarray) -> tuple[Tensor, Tensor]:
        outputs, states = teacher(pieces, some)
        return outputs, states[len(states) * 2 // 3][:, 1:-1].float()

    sample = passages[:: max(len(passages) // 400, 1)]
    inside = np.arange((sample[:, 1] - sample[:, 0]).max()) < (sample[:, 1:] - sample[:, :1])
    mean, directions = _main_directions(read(sample)[1].cpu().numpy()[inside], HINTS)
    mean, directions = mean.to(device), directions.to(device)
    taught, hints = (
        torch.empty(len(text), size, dtype=torch.half, device=device) for size in (o.WIDTH, HINTS)
    )
    for some in equal_lengths(passages, batch):
        places, (outputs, states) = _places(torch.from_numpy(some[:, :1].copy()).to(device), some), read(some)
        taught[places], hints[places] = outputs.half(), ((states - mean) @ directions).half()
    return taught, hints


def _main_directions(rows: np.ndarray, count: int) -> tuple[Tensor, Tensor]:
    """The mean, and a projection onto the `count` main directions whose values have a variance of about 1."""
    mean = rows.mean(axis=0)
    variances, vectors = np.linalg.eigh(np.cov((rows - mean).T))
    directions, kept = np.zeros((rows.shape[1], count), np.float32), min(count, rows.shape[1])
    spread = np.maximum(variances[::-1][:kept], 1e-9) ** 0.5
    directions[:, :kept] = vectors[:, ::-1][:, :kept] / np.sqrt(spread * spread.mean())
    return torch.from_numpy(mean), torch.from_numpy(directions)


@torch.no_grad()
def _start_characters(student: Student, teacher: Encoder) -> None:
    pieces = teacher.pieces(Characters(list(map(chr, student.keys["characters"].tolist()))))
    vectors = teacher.body.get_input_embeddings().weight.detach().cpu().numpy()[pieces]
    mean, directions = _main_directions(vectors, EMBEDDINGS["characters"])
    table = student.tables["characters"].weight
    table[1:] += 0.4 * ((torch.from_numpy(vectors) - mean) @ directions).to(table.device)


def _soft_targets(taught: Tensor) -> Targets:
    tags = (taught[..., o.TAGS] / TEMPERATURE).softmax(-1)
    in_aspect, in_opinion = (
        tags[..., label(role, 0) : label(role + 1, 0)].sum(-1) / 2 for role in (ASPECT, OPINION)
    )
    polarities = (taught[..., o.POLARITY] / TEMPERATURE).softmax(-1) * in_opinion[..., None]
    links = (link_scores(taught) / TEMPERATURE).sigmoid()
    return Targets(tags, polarities, links, in_aspect[:, :, None] * in_opinion[:, None, :])


def _commonest(keys: np.ndarray, most: int) -> np.ndarray:
    distinct, uses = np.unique(keys, return_counts=True)
    order = np.argsort(-uses, kind="stable")[:most]
    return np.sort(distinct[order[uses[order] >= LEAST_USES]])


def _endless(
    passages: np.ndarray, batch: int, random: np.random.Generator, device: torch.device
) -> Iterator[Tensor]:
    """The characters of each batch. An epoch's starts go to the device at once, as each copy stalls it."""
    while True:
        batches = list(equal_lengths(passages[random.permutation(len(passages))], batch))
        starts = torch.from_numpy(np.vstack(batches)[:, :1].copy()).to(device).split(list(map(len, batches)))
        for number in random.permutation(len(batches)).tolist():
            yield _places(starts[number], batches[number])


def _places(starts: Tensor, passages: np.ndarray) -> Tensor:
    return starts + torch.arange(int(passages[0, 1] - passages[0, 0]), device=starts.device)
