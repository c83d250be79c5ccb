"""Prints PyTorch's loss and gradient for the test in crates/aggro-neural/src/loss.rs.

python scripts/reference/loss.py
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

CLASS_BALANCE, CATEGORY_BALANCE = 0.5, 0.25


def balanced(labels: Tensor, balance: float) -> Tensor:
    """A weight for each label, with a mean of 1 over the examples."""
    weights = labels.bincount() ** -balance
    return weights / weights[labels].mean()


def main() -> None:
    torch.set_default_dtype(torch.float64)
    logits = torch.tensor(
        [[0.5, -1, 2, -0.3], [1.5, 0.2, -40, 0.7], [-2, 0.1, 0.4, 30], [0, 0.9, -1.1, -2]],
        requires_grad=True,
    )
    soft_labels = torch.tensor([[0.9, 0.1], [1, 0], [0.6, 0.4], [0.2, 0.8]])
    shares = torch.tensor([[1, 0.3], [0, torch.nan], [0.2, 0], [0, 0.9]])
    example_weights = torch.tensor([1, 2, 0.5, 1])

    class_weights = balanced(soft_labels.argmax(1), CLASS_BALANCE)
    losses = cross_entropy(logits[:, :2], soft_labels, class_weights, reduction="none")
    for scores, share in zip(logits[:, 2:].T, shares.T, strict=True):
        known = ~share.isnan()
        absent, present = balanced((share[known] >= 0.5).long(), CATEGORY_BALANCE)
        losses = losses + binary_cross_entropy_with_logits(
            scores,
            share.nan_to_num(),
            absent * known,
            reduction="none",
            pos_weight=present / absent,
        )
    loss = (losses * example_weights).sum()
    (gradient,) = torch.autograd.grad(loss, logits)
    print(round(loss.item(), 5), gradient.round(decimals=5).tolist())


if __name__ == "__main__":
    main()
