"""BERT in PyTorch and ONNX Runtime, in f32.

The peers get their best set-up: a warm-up, texts tokenised ahead, no padding in scoring,
length-sorted batches, fused AdamW, and the faster of two ONNX graphs.
"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from transformers import AutoTokenizer, BertModel
from work import Figure, Work, seconds

SCORED_TWEETS = 500
SINGLE_TWEETS = 30
TRAINED_TWEETS = 128
CHUNKS = 4
CHUNK_TOKENS = 500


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


def start(work: Work) -> tuple[Classifier, list[list[int]], list[int]]:
    torch.set_num_threads(work.threads)
    texts, labels = work.read_tweets()
    tokenizer: Any = AutoTokenizer.from_pretrained(work.encoder)
    return Classifier(work.encoder), tokenizer(texts[:SCORED_TWEETS])["input_ids"], labels


def seconds_over(batches: list[Any], run: Callable[[Any], object]) -> float:
    return seconds(3, lambda: [run(batch) for batch in batches])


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
        return node(
            "SkipLayerNormalization", product, residual, *rest, epsilon=config.layer_norm_eps
        )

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
        x = add_norm(
            node("BiasGelu", node("MatMul", x, widen.weight.T), widen.bias), x, layer.output
        )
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


def bert_score(work: Work) -> Iterator[Figure]:
    model, ids, _ = start(work)
    model.eval()
    by_length = [
        np.array([row for row in ids if len(row) == n]) for n in sorted(set(map(len, ids)))
    ]
    stream = np.array([token for row in ids for token in row[1:]])[: CHUNKS * CHUNK_TOKENS]
    chunks = [np.array([[ids[0][0], *chunk, ids[0][-1]]]) for chunk in stream.reshape(CHUNKS, -1)]
    single = [np.array([row]) for row in ids[:SINGLE_TWEETS]]

    def figures(peer: str, runners: list[Callable[[Any], object]]) -> Iterator[Figure]:
        def best(batches: list[Any]) -> float:
            return min(seconds_over(batches, runner) for runner in runners)

        yield "bert-predict", peer, len(ids) / best(by_length)
        yield "bert-latency", peer, best(single) / len(single) * 1e6
        yield "bert-predict-chunks", peer, CHUNKS / best(chunks)

    def onnx_runner(graph: bytes) -> Callable[[Any], object]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = work.threads
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(graph, options)
        expected = model(torch.from_numpy(single[0])).detach().numpy()
        np.testing.assert_allclose(session.run(None, {"ids": single[0]})[0], expected, atol=1e-3)
        return lambda batch: session.run(None, {"ids": batch})

    with torch.inference_mode():
        yield from figures("PyTorch", [lambda batch: model(torch.from_numpy(batch))])
    graphs = exported_graph, fused_graph
    yield from figures("ONNX Runtime", [onnx_runner(graph(model)) for graph in graphs])


def bert_train(work: Work) -> Iterator[Figure]:
    model, ids, labels = start(work)
    model.train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=1e-5, fused=True)
    order = sorted(range(TRAINED_TWEETS), key=lambda tweet: len(ids[tweet]))

    def batch(tweets: list[int]) -> tuple[torch.Tensor, ...]:
        rows = [torch.tensor(ids[tweet]) for tweet in tweets]
        pad = torch.nn.utils.rnn.pad_sequence
        mask = pad([torch.ones_like(row) for row in rows], batch_first=True)
        return pad(rows, batch_first=True), mask, torch.tensor([labels[t] for t in tweets])

    def step(tensors: tuple[torch.Tensor, ...]) -> None:
        rows, mask, classes = tensors
        optimiser.zero_grad()
        loss: Any = torch.nn.functional.cross_entropy(model(rows, mask), classes)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()

    batches = [batch(order[first : first + 32]) for first in range(0, len(order), 32)]
    yield "bert-train", "PyTorch", len(order) / seconds_over(batches, step)
