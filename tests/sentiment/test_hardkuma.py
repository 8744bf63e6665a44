import numpy as np
import pytest
import torch
from scipy.integrate import quad

from proppr_parse.sentiment import hardkuma

SHAPES = [(0.5, 0.5), (1.0, 1.0), (2.0, 5.0), (0.2, 3.0), (4.0, 0.1)]


def closed_form_cdf(z, a, b):
    return 1 - (1 - ((z + 0.1) / 1.2) ** a) ** b


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_samples_follow_the_closed_form_cdf(a, b):
    torch.manual_seed(0)
    samples = hardkuma.sample(torch.full((100_000,), a), torch.full((100_000,), b))
    for z in (0.0, 0.1, 0.5, 0.9):
        assert (samples <= z).float().mean() == pytest.approx(closed_form_cdf(z, a, b), abs=0.006)
    assert (samples == 1).float().mean() == pytest.approx(1 - closed_form_cdf(1, a, b), abs=0.006)
    assert samples.min() >= 0


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_the_quantile_inverts_the_cdf(a, b):
    points = np.array([0.05, 0.3, 0.6])
    u = torch.tensor(closed_form_cdf(points, a, b))
    assert hardkuma.quantile(u, torch.tensor(a), torch.tensor(b)).numpy() == pytest.approx(points, abs=1e-5)


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_the_mean_is_the_area_above_the_cdf(a, b):
    exact, _ = quad(lambda z: 1 - closed_form_cdf(z, a, b), 0, 1)
    assert hardkuma.mean(torch.tensor(a), torch.tensor(b)).item() == pytest.approx(exact, abs=1e-4)


def test_gradients_are_right():
    u = torch.tensor([0.3, 0.5, 0.7], dtype=torch.float64)
    shapes = [torch.tensor([0.8, 1.5, 2.0], dtype=torch.float64, requires_grad=True) for _ in range(2)]
    assert torch.autograd.gradcheck(lambda a, b: hardkuma.quantile(u, a, b), shapes)


def test_gradients_stay_finite_at_the_extremes():
    extremes = torch.tensor([0.01, 1.0, 130.0])
    u, a, b = torch.cartesian_prod(torch.tensor([0.0, 1e-9, 0.5, 1.0]), extremes, extremes).T
    a, b = a.clone().requires_grad_(), b.clone().requires_grad_()
    hardkuma.quantile(u, a, b).sum().backward()
    assert a.grad.isfinite().all() and b.grad.isfinite().all()
