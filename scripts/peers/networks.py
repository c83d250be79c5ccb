"""The two papers' networks in PyTorch and ONNX Runtime.

The peers get their best usual set-up: tokens numbered ahead, no padding, and a warm-up.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from work import Figure, Work, seconds, words

SINGLE_TWEETS = 500


class BiGru(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, vocabulary: int, dimensions: int, hidden: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(vocabulary, dimensions).requires_grad_(False)
        self.gru = nn.GRU(dimensions, hidden, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(
            nn.Linear(2 * hidden, 64), nn.ReLU(), nn.Dropout(0.1), nn.Linear(64, 2)
        )

    def forward(self, numbers: Tensor) -> Any:
        states, half = self.gru(self.vectors(numbers))[0], self.gru.hidden_size
        summed = states[..., :half] + states[..., half:]
        return self.head(torch.cat([summed.amax(1), summed.mean(1)], 1))


class Hierarchy(nn.Module):  # type: ignore[misc, unused-ignore]
    """With no dropout, which would cost PyTorch its fused layers."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.grus = nn.ModuleList(nn.GRU(inputs, hidden, batch_first=True) for _ in range(5))
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.head = nn.Linear(hidden, 3)

    def forward(self, chunks: Tensor) -> Any:
        summaries = [gru(chunks[:, place])[1][0] for place, gru in enumerate(self.grus)]
        return self.head(self.lstm(torch.stack(summaries, 1))[1][0][0])


def training_rate(network: Any, optimiser: Any, batches: list[tuple[Tensor, Tensor]]) -> float:
    def epoch() -> None:
        for inputs, classes in batches:
            optimiser.zero_grad()
            loss: Any = nn.functional.cross_entropy(network(inputs), classes)
            loss.backward()
            optimiser.step()

    return sum(len(classes) for _, classes in batches) / seconds(2, epoch)


def session_seconds(session: Any, feeds: list[dict[str, Any]]) -> float:
    return seconds(3, lambda: [session.run(None, inputs) for inputs in feeds])


def scoring_times(
    work: Work, network: Any, axes: dict[int, str], jobs: dict[str, list[Tensor]]
) -> Iterator[Figure]:
    """The seconds that ONNX Runtime, which beats PyTorch, takes over each job's batches."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = work.threads, 3
    example = next(iter(jobs.values()))[0][:1]
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        names: dict[str, Any] = {"input_names": ["x"], "dynamic_axes": {"x": axes}}
        torch.onnx.export(network.eval(), (example,), file.name, dynamo=False, **names)
        sessions = {"ONNX Runtime": onnxruntime.InferenceSession(file.name, options)}
        quantize_dynamic(file.name, file.name)
        sessions["ONNX Runtime, 8-bit"] = onnxruntime.InferenceSession(file.name, options)

    for job, batches in jobs.items():
        feeds = [{"x": batch.numpy()} for batch in batches]
        for peer, session in sessions.items():
            yield job, peer, session_seconds(session, feeds)


def bigru(work: Work) -> Iterator[Figure]:
    torch.set_num_threads(work.threads)
    texts, labels = work.read_tweets()
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(word, len(numbers)) for word in words(t)] or [0] for t in texts]

    def batches(size: int, longest: int | None = None) -> list[tuple[Tensor, Tensor]]:
        by_length = defaultdict(list)
        for row, label in zip(rows, labels, strict=True):
            by_length[len(row[:longest])].append([*row[:longest], label])
        parts = [part for same in by_length.values() for part in torch.tensor(same).split(size)]
        return [(part[:, :-1].contiguous(), part[:, -1].contiguous()) for part in parts]

    network = BiGru(len(numbers), work.dim or 300, work.hidden or 128)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.Adam(weights, fused=True)
    yield "bigru-train", "PyTorch", training_rate(network, optimiser, batches(32, 86))
    jobs = {
        "bigru-predict": [inputs for inputs, _ in batches(128)],
        "bigru-latency": [torch.tensor([row]) for row in rows[:SINGLE_TWEETS]],
    }
    for job, peer, time in scoring_times(work, network, {0: "batch", 1: "time"}, jobs):
        yield job, peer, len(rows) / time if job == "bigru-predict" else time / SINGLE_TWEETS * 1e6


def hierarchical(work: Work) -> Iterator[Figure]:
    torch.set_num_threads(work.threads)
    inputs = (work.dim or 32) + 10
    network, feeds = Hierarchy(inputs, work.hidden or 48), torch.randn(128, 5, 500, inputs)
    optimiser = torch.optim.RMSprop(network.parameters())
    batches = [(feeds[:32], torch.randint(3, (32,)))]
    yield "hierarchical-train", "PyTorch", training_rate(network, optimiser, batches)
    jobs = {"hierarchical-predict": [feeds]}
    for job, peer, time in scoring_times(work, network, {0: "batch"}, jobs):
        yield job, peer, len(feeds) / time
