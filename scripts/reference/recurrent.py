"""Writes PyTorch's logits and gradients for small copies of both networks.

    python scripts/reference/recurrent.py > crates/aggro-recurrent/tests/fixtures/pytorch.json

The GRU is written from the paper's equations, since nn.GRU applies its reset gate elsewhere.
The LSTM is PyTorch's own.
"""

import json
from typing import Any

import torch
from torch import Tensor

Weights = dict[str, Tensor]
WORDS, VECTOR, HIDDEN, CLASSES = 9, 4, 5, 3


def draw(shapes: dict[str, tuple[int, ...]]) -> Weights:
    return {
        name: (torch.rand(shape, dtype=torch.float64) - 0.5).round(decimals=2).requires_grad_()
        for name, shape in shapes.items()
    }


def with_constant(rows: Tensor) -> Tensor:
    return torch.cat([rows, torch.ones(len(rows), 1)], 1)


def gru(inputs: Tensor, w: Tensor, u: Tensor) -> Tensor:
    (w_z, w_r, w_c), (u_z, u_r, u_c) = w.chunk(3, 1), u.chunk(3, 1)
    h = torch.zeros(HIDDEN, dtype=torch.float64)
    states = []
    for x in with_constant(inputs):
        z = torch.sigmoid(x @ w_z + h @ u_z)
        r = torch.sigmoid(x @ w_r + h @ u_r)
        h = (1 - z) * h + z * torch.tanh(x @ w_c + (r * h) @ u_c)
        states.append(h)
    return torch.stack(states)


def lstm(inputs: Tensor, w: Tensor, u: Tensor) -> Tensor:
    layer = torch.nn.LSTM(inputs.shape[1], HIDDEN, dtype=torch.float64)
    weights = {
        "weight_ih_l0": w[:-1].T,
        "weight_hh_l0": u.T,
        "bias_ih_l0": w[-1],
        "bias_hh_l0": torch.zeros_like(w[-1]),
    }
    states: Tensor = torch.func.functional_call(layer, weights, (inputs,))[0]
    return states


def max_and_mean(states: Tensor) -> Tensor:
    return torch.cat([states.amax(0), states.mean(0)])


def dense(weights: Weights, name: str, inputs: Tensor) -> Tensor:
    return inputs @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def case(
    weights: Weights, table: Tensor, sequences: list[list[int]], logits: Tensor
) -> dict[str, Any]:
    classes = torch.arange(len(sequences)) % CLASSES
    loss = torch.nn.functional.cross_entropy(logits, classes, reduction="sum")
    *gradients, of_table = torch.autograd.grad(loss, [*weights.values(), table])

    def flat(values: Tensor) -> list[float]:
        return [round(value, 7) for value in values.flatten().tolist()]

    return {
        "weights": {name: flat(values) for name, values in weights.items()},
        "table": flat(with_constant(table)),
        "sequences": sequences,
        "logits": flat(logits),
        "gradients": {name: flat(values) for name, values in zip(weights, gradients, strict=True)},
        "table_gradient": flat(of_table),
    }


def bigru(table: Tensor) -> dict[str, Any]:
    weights = draw(
        {
            "gru.input": (VECTOR + 1, 6 * HIDDEN),
            "gru.recurrent": (HIDDEN, 6 * HIDDEN),
            "profile.weight": (2, 16),
            "profile.bias": (16,),
            "dense.weight": (2 * HIDDEN + 16, 64),
            "dense.bias": (64,),
            "output.weight": (64, CLASSES),
            "output.bias": (CLASSES,),
        }
    )
    (w_ahead, w_back), (u_ahead, u_back) = (
        weights["gru.input"].chunk(2, 1),
        weights["gru.recurrent"].chunk(2, 1),
    )
    sequences = [torch.randint(WORDS, (length,)).tolist() for length in (3, 11, 1, 6)]
    profiles = torch.tensor([[1, 0], [0, 0], [1, 1], [0, 1]], dtype=torch.float64)
    logits = []
    for tokens, profile in zip(sequences, profiles, strict=True):
        states = gru(table[tokens], w_ahead, u_ahead) + gru(
            table[tokens].flip(0), w_back, u_back
        ).flip(0)
        joined = torch.cat([max_and_mean(states), dense(weights, "profile", profile)])
        logits.append(dense(weights, "output", dense(weights, "dense", joined).relu()))
    return case(weights, table, sequences, torch.stack(logits)) | {
        "profiles": profiles.flatten().tolist()
    }


def hierarchical(
    table: Tensor, networks: int, pooling: bool, chunks: list[list[int]]
) -> dict[str, Any]:
    """`chunks` gives the lengths of each feed's chunks."""
    summary = 2 * HIDDEN if pooling else HIDDEN
    shapes: dict[str, tuple[int, ...]] = {}
    for index in range(networks):
        shapes[f"grus.{index}.input"] = (VECTOR + 1, 3 * HIDDEN)
        shapes[f"grus.{index}.recurrent"] = (HIDDEN, 3 * HIDDEN)
    weights = draw(
        shapes
        | {
            "lstm.input": (summary + 1, 4 * HIDDEN),
            "lstm.recurrent": (HIDDEN, 4 * HIDDEN),
            "output.weight": (summary, CLASSES),
            "output.bias": (CLASSES,),
        }
    )

    def read(states: Tensor) -> Tensor:
        return max_and_mean(states) if pooling else states[-1]

    sequences = [torch.randint(WORDS, (sum(lengths),)).tolist() for lengths in chunks]
    logits = []
    for tokens, lengths in zip(sequences, chunks, strict=True):
        summaries = []
        for index, chunk in enumerate(table[tokens].split(lengths)):
            name = f"grus.{index % networks}"
            summaries.append(
                read(gru(chunk, weights[f"{name}.input"], weights[f"{name}.recurrent"]))
            )
        states = lstm(torch.stack(summaries), weights["lstm.input"], weights["lstm.recurrent"])
        logits.append(dense(weights, "output", read(states)))
    return case(weights, table, sequences, torch.stack(logits))


def main() -> None:
    torch.manual_seed(0)
    table = draw({"table": (WORDS, VECTOR)})["table"]
    cases = {
        "bigru": bigru(table),
        "hierarchical": hierarchical(table, 5, False, [[6, 3], [6, 6, 6, 6, 6], [1], [6, 6, 1]]),
        "pooled": hierarchical(table, 1, True, [[5, 4], [6, 6, 6, 6, 6, 6, 6], [1], [5, 5, 3]]),
    }
    print(json.dumps(cases, separators=(",", ":")))


if __name__ == "__main__":
    main()
