"""Each network on a GPU, at a tiny size. The rest of the suite also uses a GPU wherever there is one."""

import numpy as np
import pytest
import torch

import proppr_parse as pp
from proppr_parse import sentiment
from proppr_parse.neural.encoder import FrozenEncoder
from proppr_parse.neural.recurrent import train_distilled
from proppr_parse.neural.tuning import train_tuned
from proppr_parse.parser.scorer import Corpus
from proppr_parse.parser.settings import settings_from

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture
def hide_gpu(monkeypatch):
    return lambda: monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.fixture(autouse=True)
def gpu_is_used():
    before = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
    yield
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > before


def test_the_frozen_encoder_agrees_with_the_processor(encoder, hide_gpu):
    (on_gpu,) = FrozenEncoder(str(encoder)).encode(["我们", "很", "好"])
    hide_gpu()
    (on_cpu,) = FrozenEncoder(str(encoder)).encode(["我们", "很", "好"])
    np.testing.assert_allclose(on_gpu.vectors, on_cpu.vectors, atol=0.01)
    np.testing.assert_allclose(on_gpu.attention, on_cpu.attention, atol=0.01)


@pytest.mark.parametrize("train", [train_tuned, train_distilled])
def test_a_scorer_from_the_gpu_reads_alike_on_the_processor(train, trees, encoder, hide_gpu):
    settings = settings_from({"encoder": encoder, "encoder_layers": 2, "encoder_epochs": 2})
    weights, readings = train(Corpus(trees, trees[:3], True), settings, 1, lambda *step: None)
    hide_gpu()
    for tree, on_gpu in zip(trees[:3], readings[-3:], strict=True):
        heads, on_cpu = np.array(tree.heads), weights.load().read([tree], "xpos")
        np.testing.assert_allclose(on_cpu.arcs.score_of(heads), on_gpu.arcs.score_of(heads), atol=0.03)


def test_a_tuned_parser_parses_raw_posts(treebank, quick):
    parser = pp.train("rules/neural.ppr", treebank, jobs=1, encoder_layers=2, **quick)
    assert [each.heads.count(0) for each in parser.parse(["今天天气真好！", "好"])] == [1, 1]


@pytest.mark.parametrize("arch", ["dep", "kuma"])
@pytest.mark.parametrize("pretrained", [False, True])
def test_a_classifier_from_the_gpu_predicts_alike_on_the_processor(
    arch, pretrained, encoder, tmp_path, hide_gpu
):
    items = [{"text": "屏幕很细腻，电池不耐用", "aspect": aspect} for aspect in ("屏幕", "电池")]
    settings = {"arch": arch, "epochs": 2, "width": 16, "heads": 2} | (
        {"encoder": str(encoder)} if pretrained else {}
    )
    on_gpu = sentiment.train("starter", output=tmp_path / "m.sentiment", **settings).predict(items)
    wanted = [each.probabilities for each in on_gpu]
    hide_gpu()
    found = [each.probabilities for each in sentiment.load(tmp_path / "m.sentiment").predict(items)]
    assert found == [pytest.approx(each, abs=0.01) for each in wanted]
