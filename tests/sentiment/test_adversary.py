import numpy as np
import pytest
import torch

from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.items import Item
from proppr_parse.sentiment.learning import backpropagate, worst_shift
from proppr_parse.sentiment.settings import settings_for
from proppr_parse.sentiment.training import new_network

EXAMPLES = [
    AspectExample(Item("好", 0, 1), words, 0, 1, [1, 2, -1], [(0, 1, 1.0), (1, 2, 1.0)])
    for words in (["屏幕", "很", "好"], ["屏幕", "很", "差"])
]


def loss_of(logits):
    return torch.nn.functional.cross_entropy(logits, torch.tensor([2, 0]))


def passes(**chosen):
    """The network after one batch, the loss that was reported, and the loss of each pass."""
    network, losses = new_network(EXAMPLES, settings_for(width=16, heads=2, **chosen), None).eval(), []

    def recorded(logits):
        losses.append(loss_of(logits).item())
        return loss_of(logits)

    return network, backpropagate(network, network.encoder.prepare(EXAMPLES), recorded), losses


def test_each_posts_shift_has_the_given_length():
    gradient = torch.tensor([[3.0, 0], [0, 4], [0, 0], [-1e-6, 0]])
    expected = np.array([[1.2, 0], [0, 1.6], [0, 0], [-2, 0]])
    assert worst_shift(gradient, [2, 1, 1], 2).numpy() == pytest.approx(expected)


@pytest.mark.parametrize("arch", ["dep", "kuma"])
def test_the_shift_raises_the_loss_and_both_passes_teach(arch):
    plain, plain_loss, plain_losses = passes(arch=arch, adversary=0)
    shifted, loss, (first, second) = passes(arch=arch, adversary=0.01)
    assert plain_losses == [plain_loss] == [loss] == [first] and second > first
    twice = 2 * plain.classifier.bias.grad.numpy()
    assert shifted.classifier.bias.grad.numpy() == pytest.approx(twice, abs=0.01)


def test_a_pretrained_encoder_makes_one_pass(tiny_bert):
    *_, losses = passes(encoder=str(tiny_bert), adversary=1)
    assert len(losses) == 1
