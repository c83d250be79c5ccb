#!/usr/bin/env python3
"""Times BERT in PyTorch and ONNX Runtime, in f32, on the work of aggro-bert's `speed` example.

    bert.py DATA ENCODER [JOB...] [--threads N] [--cpu-time]

DATA holds mex-a3t-2020, and ENCODER is a folder or a Hugging Face name. Each figure is one JSON
line. The peers get their best set-up: a warm-up, texts tokenised ahead, no padding in scoring,
length-sorted batches, fused AdamW, and the faster of two ONNX graphs.
"""

import argparse
import json
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from transformers import AutoTokenizer, BertModel

SCORED_TWEETS = 1000
SINGLE_TWEETS = 50
TRAINED_TWEETS = 320
CHUNKS = 8
CHUNK_TOKENS = 500

Figure = tuple[str, str, float, str]  # job, peer, value, unit


class Classifier(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.bert: Any = BertModel.from_pretrained(encoder, add_pooling_layer=False)
        self.bert.embeddings.requires_grad_(False)
        self.output = torch.nn.Linear(self.bert.config.hidden_size, 2)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> Any:
        states = self.bert(ids, attention_mask=mask).last_hidden_state
        if mask is None:
            return self.output(states.mean(1))
        return self.output((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


@dataclass
class Bench:
    model: Classifier
    ids: list[list[int]]
    labels: list[int]
    threads: int
    clock: Callable[[], float]

    def seconds(self, work: Callable[[Any], object], batches: list[Any]) -> float:
        work(batches[0])
        times = []
        for _ in range(3):
            start = self.clock()
            for batch in batches:
                work(batch)
            times.append(self.clock() - start)
        return float(np.median(times))


def exported_graph(model: Classifier) -> bytes:
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        torch.onnx.export(
            model,
            (torch.ones(2, 8, dtype=torch.long),),
            file.name,
            input_names=["ids"],
            dynamic_axes={"ids": {0: "batch", 1: "time"}},
            dynamo=False,
        )
        return Path(file.name).read_bytes()


def fused_graph(model: Classifier) -> bytes:
    """The same network from the fused operators that ONNX Runtime's BERT optimiser aims for."""
    nodes: list[onnx.NodeProto] = []
    weights: list[onnx.TensorProto] = []

    def name(source: str | torch.Tensor) -> str:
        if isinstance(source, str):
            return source
        weights.append(numpy_helper.from_array(source.detach().numpy(), f"w{len(weights)}"))
        return str(weights[-1].name)

    def node(kind: str, *sources: str | torch.Tensor, **attributes: Any) -> str:
        domain = "" if onnx.defs.has(kind) and kind != "Attention" else "com.microsoft"
        output = f"n{len(nodes)}"
        outputs = [output, "mask"] if kind == "EmbedLayerNormalization" else [output]
        inputs = [name(source) for source in sources]
        nodes.append(helper.make_node(kind, inputs, outputs, domain=domain, **attributes))
        return output

    config, embeddings = model.bert.config, model.bert.embeddings

    def add_norm(inner: str, residual: str, part: Any) -> str:
        product = node("MatMul", inner, part.dense.weight.T)
        rest = part.LayerNorm.weight, part.LayerNorm.bias, part.dense.bias
        return node("SkipLayerNormalization", product, residual, *rest, epsilon=config.layer_norm_eps)

    x = node(
        "EmbedLayerNormalization",
        node("Cast", "ids", to=onnx.TensorProto.INT32),
        "",
        embeddings.word_embeddings.weight,
        embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0],
        "",
        embeddings.LayerNorm.weight,
        embeddings.LayerNorm.bias,
        epsilon=config.layer_norm_eps,
    )
    for layer in model.bert.encoder.layer:
        parts = [getattr(layer.attention.self, part) for part in ("query", "key", "value")]
        weight, bias = torch.cat([p.weight for p in parts]).T, torch.cat([p.bias for p in parts])
        context = node("Attention", x, weight, bias, num_heads=config.num_attention_heads)
        x = add_norm(context, x, layer.attention.output)
        widen = layer.intermediate.dense
        x = add_norm(node("BiasGelu", node("MatMul", x, widen.weight.T), widen.bias), x, layer.output)
    pooled = node("ReduceMean", x, axes=[1], keepdims=0)
    logits = node("Gemm", pooled, model.output.weight.T, model.output.bias)
    graph = helper.make_graph(
        nodes,
        "bert",
        [helper.make_tensor_value_info("ids", onnx.TensorProto.INT64, ["batch", "time"])],
        [helper.make_tensor_value_info(logits, onnx.TensorProto.FLOAT, ["batch", 2])],
        weights,
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())


def score(bench: Bench) -> Iterator[Figure]:
    model, ids = bench.model.eval(), bench.ids[:SCORED_TWEETS]
    by_length = [np.array([row for row in ids if len(row) == n]) for n in sorted(set(map(len, ids)))]
    stream = np.array([token for row in ids for token in row[1:]])[: CHUNKS * CHUNK_TOKENS]
    chunks = [np.array([[ids[0][0], *chunk, ids[0][-1]]]) for chunk in stream.reshape(CHUNKS, -1)]
    single = [np.array([row]) for row in ids[:SINGLE_TWEETS]]

    def figures(peer: str, runners: list[Callable[[Any], object]]) -> Iterator[Figure]:
        def best(batches: list[Any]) -> float:
            return min(bench.seconds(runner, batches) for runner in runners)

        yield "bert-predict", peer, len(ids) / best(by_length), "tweets/s"
        yield "bert-latency", peer, best(single) / len(single) * 1e6, "us"
        yield "bert-predict-chunks", peer, CHUNKS / best(chunks), "chunks/s"

    def onnx_runner(graph: bytes) -> Callable[[Any], object]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = bench.threads
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(graph, options)
        expected = model(torch.from_numpy(single[0])).detach().numpy()
        np.testing.assert_allclose(session.run(None, {"ids": single[0]})[0], expected, atol=1e-3)
        return lambda batch: session.run(None, {"ids": batch})

    with torch.inference_mode():
        yield from figures("PyTorch", [lambda batch: model(torch.from_numpy(batch))])
    graphs = exported_graph, fused_graph
    yield from figures("ONNX Runtime", [onnx_runner(graph(model)) for graph in graphs])


def train(bench: Bench) -> Iterator[Figure]:
    model = bench.model.train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=1e-5, fused=True)
    order = sorted(range(TRAINED_TWEETS), key=lambda tweet: len(bench.ids[tweet]))

    def batch(tweets: list[int]) -> tuple[torch.Tensor, ...]:
        rows = [torch.tensor(bench.ids[tweet]) for tweet in tweets]
        pad = torch.nn.utils.rnn.pad_sequence
        mask = pad([torch.ones_like(row) for row in rows], batch_first=True)
        return pad(rows, batch_first=True), mask, torch.tensor([bench.labels[t] for t in tweets])

    def step(tensors: tuple[torch.Tensor, ...]) -> None:
        ids, mask, labels = tensors
        optimiser.zero_grad()
        loss: Any = torch.nn.functional.cross_entropy(model(ids, mask), labels)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()

    batches = [batch(order[start : start + 32]) for start in range(0, len(order), 32)]
    yield "bert-train", "PyTorch", len(order) / bench.seconds(step, batches), "tweets/s"


def main() -> None:
    jobs = {job.__name__: job for job in (score, train)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("encoder")
    parser.add_argument("jobs", nargs="*", default=list(jobs), help="score, train or both")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(args.threads)

    def lines(name: str) -> list[str]:
        return list((args.data / "mex-a3t-2020" / name).read_text("utf-8").split("\n")[:SCORED_TWEETS])

    tokenizer: Any = AutoTokenizer.from_pretrained(args.encoder)
    ids = tokenizer(lines("mex20_train.txt"))["input_ids"]
    labels = [int(label) for label in lines("mex20_train_labels.txt")]
    clock = time.process_time if args.cpu_time else time.perf_counter
    bench = Bench(Classifier(args.encoder), ids, labels, args.threads, clock)
    for name in args.jobs:
        for job, peer, value, unit in jobs[name](bench):
            figure = {"job": job, "peer": peer, "threads": args.threads, "value": round(value, 3)}
            print(json.dumps(figure | {"unit": unit}), flush=True)


if __name__ == "__main__":
    main()
