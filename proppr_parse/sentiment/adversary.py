"""Adversarial training on word vectors (Miyato, Dai and Goodfellow 2017)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from proppr_parse.sentiment.bilstm import BiLstm
from proppr_parse.sentiment.network import Input, Network


def backpropagate(network: Network, inputs: Sequence[Input], loss_of: Callable[[Tensor], Tensor]) -> float:
    """Adds the gradients of the loss, which it returns, and of the loss under the worst small shift."""
    sizes, length, shift = [each.size for each in inputs], network.settings.adversary, None
    if length and isinstance(network.encoder, BiLstm):
        shift = network.classifier.weight.new_zeros(sum(sizes), network.encoder.vector_size).requires_grad_()
    output = network(inputs, shift)
    loss = loss_of(output.logits)
    loss.backward()
    if shift is not None and shift.grad is not None:
        # A new latent graph would cost more than all the rest of the second pass.
        latent = None if output.latent is None else output.latent.detach()
        loss_of(network(inputs, worst_shift(shift.grad, sizes, length), latent).logits).backward()
    return loss.item()


def worst_shift(gradient: Tensor, sizes: list[int], length: float) -> Tensor:
    """The gradient by each post's word vectors, scaled to `length`. The posts lie end to end."""
    return torch.cat([post * (length / post.norm().clamp_min(1e-12)) for post in gradient.split(sizes)])
