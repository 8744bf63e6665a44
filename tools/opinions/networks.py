"""The steps of the build that fine-tune an encoder. They take minutes on a GPU and a day without one."""

from __future__ import annotations

import hashlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from proppr_parse.corpus.datasets import installed_split
from proppr_parse.opinions.labelled import STARTER, is_held_out, read_labelled
from proppr_parse.opinions.opinion import LabelledPost
from proppr_parse.opinions.taggers import outputs as o
from proppr_parse.opinions.taggers.characters import ASPECT, OPINION, Characters, label
from proppr_parse.support.files import atomic_output, read_lines
from proppr_parse.text.normalize import normalize

log = logging.getLogger("proppr_parse.build")

HERE = Path(__file__).parent
PUBLIC = ("diaasq", "dimabsa")
TAUGHT = (*PUBLIC, STARTER, STARTER)  # the starter is small, and alone in covering other goods and services
SEED, EPOCHS = 1, 8
_STEPS_PER_UNIT = 8


@dataclass(frozen=True)
class Recipe:
    """`scale` shrinks all the data, for a rehearsal. Each step cuts its schedule to end by `deadline`."""

    encoder: str
    posts: Path
    work: Path
    deadline: float = float("inf")
    scale: float = 1.0

    def seconds_left(self) -> float:
        return max(self.deadline - time.time(), 1.0)

    def labelled(self, names: Sequence[str], split: str = "train") -> list[LabelledPost]:
        return [post for name in names for post in read_labelled(name, split)[:: round(1 / self.scale)]]


def teach_both(recipe: Recipe) -> None:
    """The shipped network, and what its teacher says of the posts that are scored."""
    teacher = _teacher(recipe, recipe.labelled(TAUGHT), 0.33)
    scored = [*recipe.labelled([*PUBLIC, STARTER], "dev"), *recipe.labelled(PUBLIC, "test"), *other_domains()]
    _record(teacher, [*(post.text for post in scored), *factual_sentences()], recipe.work / "encoder.npz")
    _student(recipe, teacher, PUBLIC, recipe.labelled([STARTER]), 1.0, "both")


def teach_held_out(recipe: Recipe) -> None:
    """What an encoder says of training posts that it has not seen, as `opinions train --encoder` needs."""
    posts = recipe.labelled(TAUGHT)
    teacher = _teacher(recipe, [post for post in posts if not is_held_out(post)], 0.4)
    _record(teacher, [post.text for post in posts if is_held_out(post)], recipe.work / "held-out.npz")


def teach_one(recipe: Recipe, name: str) -> None:
    """A network that knows one domain, to be scored on the other. It gets a third of the text and steps."""
    _student(recipe, _teacher(recipe, recipe.labelled([name]), 0.35), [name], [], 1 / 3, name)


def other_domains() -> list[LabelledPost]:
    return read_labelled(HERE / "other-domains.jsonl")


def factual_sentences() -> list[str]:
    return (HERE / "factual.txt").read_text("utf-8").splitlines()


class Recorded:
    """A network's outputs for some texts. With them the rules over an encoder are trained on any machine."""

    def __init__(self, path: Path) -> None:
        stored = np.load(path)
        self.description = {"kind": "recorded", "file": path.name}
        outputs = np.split(stored["outputs"].T, np.cumsum(stored["lengths"])[:-1])
        self._outputs = dict(zip(stored["keys"].tolist(), outputs, strict=True))

    def read(self, text: Characters) -> np.ndarray:
        return (
            np.vstack([self._outputs[_key(post)] for post in text.texts]).astype(np.float32) / _STEPS_PER_UNIT
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {}


def stored_network(path: Path) -> o.Network:
    from proppr_parse.opinions.taggers.recurrent import Recurrent

    arrays = dict(np.load(path))
    return Recurrent(json.loads(arrays.pop("description").item()), arrays)


def _teacher(recipe: Recipe, posts: list[LabelledPost], share_of_time: float):
    from proppr_parse.opinions.taggers.encoder import fine_tune

    def on_step(done: int, total: int) -> None:
        steps[:] = done, total

    steps: list[int] = []
    teacher = fine_tune(recipe.encoder, posts, EPOCHS, SEED, on_step, share_of_time * recipe.seconds_left())
    log.info("Fine-tuned on %d posts, for %d of %d steps", len(posts), *steps)
    return teacher


def _student(
    recipe: Recipe, teacher, sets: Sequence[str], others: list[LabelledPost], size: float, name: str
) -> None:
    from opinions.student import distil
    from opinions.variations import variations

    from proppr_parse.opinions.taggers.recurrent import KIND

    share = size * recipe.scale
    seen = [post for post in recipe.labelled(sets) if not is_held_out(post)]
    raw = [line for _, line in islice(read_lines(recipe.posts), round(125_000 * share))]
    lists = filter(None, (installed_split("ntusd", split) for split in ("positive", "negative")))
    words = [
        normalize(word)
        for path in lists
        for word in path.read_text("cp950", "ignore").split()
        if 1 < len(word) < 5
    ]
    varied = variations(seen, others, raw, words, round(220_000 * share), SEED)
    texts = [*(post.text for post in seen), *raw, *varied]
    log.info(
        "Distilling from %d posts, %d raw ones and %d variations; %d words of NTUSD",
        *map(len, (seen, raw, varied, words)),
    )
    student = distil(
        teacher,
        texts,
        [8] * len(seen) + [1] * (len(raw) + len(varied)),
        most_pairs=round(48_000 * size),
        steps=max(round(20_000 * share), 20),
        seconds_left=recipe.seconds_left,
        batch=max(round(14_000 * recipe.scale), 500),
        seed=SEED,
    )
    description = json.dumps({"kind": KIND, "sources": list(sets)})
    _save(recipe.work / f"{name}.npz", description=np.array(description), **student.arrays())


def _record(network: o.Network, texts: list[str], path: Path) -> None:
    """To keep the file small, a character that is surely in no aspect or opinion loses its part in one."""
    text = Characters(list(dict.fromkeys(texts)))
    outputs = network.read(text)
    tags = outputs[:, o.TAGS]
    tags[:] = np.maximum(tags - tags.max(axis=1, keepdims=True), -12)
    for role, parts in ((ASPECT, [o.AS_ASPECT]), (OPINION, [o.AS_OPINION, o.POLARITY])):
        unlikely = tags[:, label(role, 0) : label(role + 1, 0)].max(axis=1) < -7
        for part in parts:
            outputs[unlikely, part] = 0
    steps = np.rint(outputs * _STEPS_PER_UNIT).clip(-127, 127).astype(np.int8)
    _save(
        path, outputs=steps.T.copy(), lengths=np.diff(text.firsts), keys=np.array(list(map(_key, text.texts)))
    )


def _key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _save(path: Path, **arrays: np.ndarray) -> None:
    with atomic_output(path, binary=True) as stream:
        np.savez_compressed(stream, **arrays)
    log.info("Wrote %s, %d bytes", path.name, path.stat().st_size)
