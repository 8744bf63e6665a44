"""A pretrained encoder, fine-tuned to tag spans, link them and give their polarity. It needs PyTorch."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from proppr_parse.encoders.batches import batches_by_size
from proppr_parse.encoders.device import best_device, has_bfloat16, seeded
from proppr_parse.encoders.hub import config_of, read_pretrained, untrained_model
from proppr_parse.opinions.opinion import POLARITIES, LabelledPost
from proppr_parse.opinions.taggers import outputs as o
from proppr_parse.opinions.taggers.characters import LABELS, LONGEST_PASSAGE, Characters, gold_labels
from proppr_parse.support.errors import InputError

KIND = "encoder"

_BATCH = 48
_RATE, _HEAD_RATE = 6e-5, 1e-3
_WARM_UP = 0.08
_CHARACTERS_AT_ONCE = {"cpu": 2048, "cuda": 32768}
# Pretraining saw Chinese marks, which normalising has made narrow.
_WIDE_MARKS = dict(zip(",!?:;()", "，！？：；（）", strict=True))


class Targets(NamedTuple):
    """For a batch of passages. The sum of a character's targets is its weight in the loss."""

    tags: torch.Tensor
    polarities: torch.Tensor
    links: torch.Tensor  # for each character of an aspect and each of an opinion
    link_weights: torch.Tensor


class Encoder(torch.nn.Module):
    """It reads a character at a time, so that spans need not follow its subwords."""

    def __init__(self, body: Any, description: dict[str, Any]) -> None:
        super().__init__()
        self.body, self.description = body, description
        self.head = torch.nn.Sequential(
            torch.nn.Dropout(0.1), torch.nn.Linear(body.config.hidden_size, o.WIDTH)
        )
        self._first, self._last, unknown = description["special"]
        self._pieces = np.full((2, 0x10000), unknown, np.int64)
        for row, pieces in zip(self._pieces, description["pieces"], strict=True):
            row[list(map(ord, pieces))] = list(pieces.values())
        self.device = best_device()
        self.to(self.device).eval()

    @classmethod
    def pretrained(cls, name: str) -> Encoder:
        subwords, body = read_pretrained(name)
        tokenizer = Tokenizer.from_str(subwords)
        ends, vocabulary = tokenizer.encode("").ids, tokenizer.get_vocab()
        unknown = vocabulary.get("[UNK]", vocabulary.get("<unk>"))
        if len(ends) != 2 or unknown is None:
            raise InputError(f"the encoder {name} does not mark its input as BERT or XLM-R does")
        if getattr(body.config, "max_position_embeddings", math.inf) < LONGEST_PASSAGE + 4:
            raise InputError(f"the encoder {name} reads too few positions; it needs {LONGEST_PASSAGE + 4}")
        alone = {
            piece: vocabulary[piece] for piece in sorted(vocabulary) if len(piece) == 1 and piece < "\uffff"
        }
        alone |= {narrow: alone[wide] for narrow, wide in _WIDE_MARKS.items() if wide in alone}
        joined = {
            char: vocabulary.get(f"##{char}", number) for char, number in alone.items() if char.isascii()
        }
        about = {"config": config_of(body), "special": [*ends, unknown], "pieces": [alone, joined]}
        return cls(body, {"kind": KIND, **about})

    @classmethod
    def stored(cls, description: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Encoder:
        with seeded(0):
            encoder = cls(untrained_model(description["config"]), description)
        try:
            encoder.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        except RuntimeError as error:
            raise ValueError("the encoder's weights do not fit it") from error
        return encoder

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().half().numpy() for name, value in self.state_dict().items()}

    def pieces(self, text: Characters) -> np.ndarray:
        codes = np.minimum(text.codes, 0xFFFF)
        in_word = ((codes >= 48) & (codes < 58)) | ((codes >= 97) & (codes < 123))
        return self._pieces[(in_word & (text.shifted(in_word, -1) > 0)).astype(np.int64), codes]

    def forward(self, pieces: np.ndarray, passages: np.ndarray) -> torch.Tensor:
        """The outputs of the passages, padded."""
        lengths = passages[:, 1] - passages[:, 0]
        steps = np.arange(-1, lengths.max() + 1)
        ids = pieces[(passages[:, :1] + steps).clip(0, len(pieces) - 1)]
        ids[:, 0], ids[np.arange(len(ids)), lengths + 1] = self._first, self._last
        mask = (steps <= lengths[:, None]).astype(np.int64)
        with self._precision():
            given = {"input_ids": ids, "attention_mask": mask}
            tensors = {name: torch.from_numpy(part).to(self.device) for name, part in given.items()}
            states = self.body(**tensors).last_hidden_state
        return self.head(states[:, 1:-1].float())

    def read(self, text: Characters) -> np.ndarray:
        outputs, pieces = np.empty((len(text), o.WIDTH), np.float32), self.pieces(text)
        with torch.inference_mode():
            for passages in equal_lengths(text.passages(), _CHARACTERS_AT_ONCE[self.device.type]):
                outputs[places_of(passages)] = self(pieces, passages).cpu().numpy()
        return outputs

    def _precision(self) -> AbstractContextManager[Any]:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device))


def fine_tune(
    name: str,
    posts: Sequence[LabelledPost],
    epochs: int,
    seed: int,
    on_step: Callable[[int, int], None] = lambda done, total: None,
) -> Encoder:
    """Every opinion needs spans."""
    text, random = Characters([post.text for post in posts]), np.random.default_rng(seed)
    labels, passages = np.concatenate([gold_labels(post) for post in posts]), text.passages()
    with seeded(seed):
        encoder = Encoder.pretrained(name).train()
        pieces, rates = encoder.pieces(text), (_RATE, _HEAD_RATE)
        groups = [{"params": part.parameters()} for part in (encoder.body, encoder.head)]
        optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=encoder.device.type == "cuda")
        sizes = (passages[:, 1] - passages[:, 0]).tolist()
        batches = [
            passages[batch]
            for _ in range(epochs)
            for batch in batches_by_size(sizes, _BATCH, random, jitter=0.6)
        ]
        for step, share in schedule(len(batches)):
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * share
            targets = gold_targets(posts, text, labels, batches[step], encoder.device)
            optimizer.zero_grad()
            (loss(encoder(pieces, batches[step]), targets) / _BATCH).backward()
            torch.nn.utils.clip_grad_norm_(encoder.parameters(), 5.0)
            optimizer.step()
            on_step(step + 1, len(batches))
    # At the precision of the model file, so that saving changes no result.
    encoder.load_state_dict({key: value.half() for key, value in encoder.state_dict().items()})
    return encoder.eval()


def schedule(steps: int) -> Iterator[tuple[int, float]]:
    """Each step with its share of the learning rate, which rises briefly and then falls to 0."""
    for step in range(steps):
        done = (step + 0.5) / steps
        yield step, min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def loss(outputs: torch.Tensor, targets: Targets) -> torch.Tensor:
    tags = targets.tags * outputs[..., o.TAGS].log_softmax(-1)
    polarities = targets.polarities * outputs[..., o.POLARITY].log_softmax(-1)
    links = functional.binary_cross_entropy_with_logits(
        link_scores(outputs), targets.links, targets.link_weights, reduction="sum"
    )
    return links - tags.sum() - polarities.sum()


def link_scores(outputs: torch.Tensor) -> torch.Tensor:
    """Passages by characters of an aspect by characters of an opinion."""
    turns = torch.as_tensor(o.TURNS, dtype=outputs.dtype).to(outputs.device, non_blocking=True)
    angles = torch.arange(outputs.shape[1], device=outputs.device)[:, None] * turns
    cosines, sines, turned = angles.cos(), angles.sin(), []
    for side in (o.AS_ASPECT, o.AS_OPINION):
        real, imaginary = outputs[..., side].chunk(2, -1)
        turned.append(torch.cat([real * cosines - imaginary * sines, real * sines + imaginary * cosines], -1))
    return turned[0] @ turned[1].mT * o.LINK_SCALE


def equal_lengths(passages: np.ndarray, characters: int) -> Iterator[np.ndarray]:
    """Batches of about this many characters that need no padding."""
    lengths = passages[:, 1] - passages[:, 0]
    for length in np.unique(lengths).tolist():
        same = passages[lengths == length]
        yield from np.array_split(same, min(math.ceil(len(same) * (length + 2) / characters), len(same)))


def places_of(passages: np.ndarray) -> np.ndarray:
    """The characters of passages of one length."""
    return passages[:, :1] + np.arange(passages[0, 1] - passages[0, 0])


def gold_targets(
    posts: Sequence[LabelledPost],
    text: Characters,
    labels: np.ndarray,
    passages: np.ndarray,
    device: torch.device,
) -> Targets:
    count, length = len(passages), int((passages[:, 1] - passages[:, 0]).max())
    tags, polarities = (np.zeros((count, length, size), np.float32) for size in (LABELS, len(POLARITIES)))
    links = np.zeros((count, length, length), np.float32)
    in_aspect, in_opinion = np.zeros((2, count, length), np.float32)
    for row, (start, end) in enumerate(passages.tolist()):
        tags[row, np.arange(end - start), labels[start:end]] = 1
        origin = start - int(text.firsts[text.posts[start]])
        for each in posts[text.posts[start]].opinions:
            aspect, opinion = (
                slice(*(min(max(edge - origin, 0), end - start) for edge in span or (0, 0)))
                for span in (each.aspect_span, each.opinion_span)
            )
            links[row, aspect, opinion] = 1
            in_aspect[row, aspect], in_opinion[row, opinion] = 0.5, 0.5
            polarities[row, opinion, POLARITIES.index(each.polarity)] += 1
    polarities *= in_opinion[..., None] / np.maximum(polarities.sum(axis=2, keepdims=True), 1)
    parts = tags, polarities, links, in_aspect[:, :, None] * in_opinion[:, None, :]
    return Targets(*(torch.from_numpy(part).to(device) for part in parts))
