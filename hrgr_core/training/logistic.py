"""Logistic regression on fixed features, for several labels at once."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

_MIN_SPREAD = 0.01


def fit_logistic(
    inputs: Tensor, truth: Tensor, offsets: Tensor, *, weight_prior: float, bias_prior: float
) -> tuple[Tensor, Tensor]:
    """The weight and bias of a linear layer whose output is added to `offsets`.

    The priors multiply the squares of the parameters, as they are for standardised inputs.
    """
    mean, spread = inputs.mean(0), inputs.std(0, correction=0) + _MIN_SPREAD
    weight, bias = fit_standardised_logistic(
        (inputs - mean) / spread, truth, offsets, weight_prior=weight_prior, bias_prior=bias_prior
    )
    return weight / spread, bias - weight / spread @ mean


def fit_standardised_logistic(
    inputs: Tensor,
    truth: Tensor,
    offsets: Tensor | float,
    *,
    weight_prior: float,
    bias_prior: float,
) -> tuple[Tensor, Tensor]:
    targets = truth.to(inputs)
    weight = inputs.new_zeros(truth.shape[1], inputs.shape[1], requires_grad=True)
    bias = inputs.new_zeros(truth.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        scores = offsets + inputs @ weight.T + bias
        value = binary_cross_entropy_with_logits(scores, targets, reduction="sum")
        value = value + weight_prior * weight.square().sum() + bias_prior * bias.square().sum()
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return weight.detach(), bias.detach()
