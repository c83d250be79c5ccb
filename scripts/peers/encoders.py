"""BERT in PyTorch, and in ONNX Runtime in f32 and in 8 bits.

The peers get their best set-up: a warm-up, texts tokenised ahead, a word table cut down to the
words in use, no padding in scoring, length-sorted batches, fused AdamW, and the faster of two ONNX
graphs.
"""

import functools
import logging
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoTokenizer, BertConfig, BertModel
from work import Figure, Work, seconds

SCORED_TWEETS = 500
SINGLE_TWEETS = 30
TRAINED_TWEETS = 128
CHUNKS = 4
CHUNK_TOKENS = 500
EIGHT_BITS = "ONNX Runtime, 8-bit"

Runner = Callable[[Any], object]


class Classifier(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, bert: Any) -> None:
        super().__init__()
        self.bert: Any = bert
        self.bert.embeddings.requires_grad_(False)
        self.output = torch.nn.Linear(self.bert.config.hidden_size, 2)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> Any:
        states = self.bert(ids, attention_mask=mask).last_hidden_state
        if mask is None:
            return self.output(states.mean(1))
        return self.output((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


@functools.cache
def token_ids(work: Work) -> tuple[list[int], list[list[int]]]:
    """The tokens that the tweets use, and each tweet as places among those."""
    torch.set_num_threads(work.threads)
    tokenizer: Any = AutoTokenizer.from_pretrained(work.encoder)
    rows = tokenizer(work.read_tweets()[0][:SCORED_TWEETS])["input_ids"]
    used = sorted({token for row in rows for token in row})
    places = {token: place for place, token in enumerate(used)}
    return used, [[places[token] for token in row] for row in rows]


def pretrained(work: Work) -> Classifier:
    bert: Any = BertModel.from_pretrained(work.encoder, add_pooling_layer=False)
    words = bert.embeddings.word_embeddings.weight[token_ids(work)[0]].detach()
    embedding: Any = torch.nn.Embedding
    bert.embeddings.word_embeddings = embedding.from_pretrained(words)
    return Classifier(bert)


def by_length(ids: list[list[int]]) -> list[Any]:
    return [np.array([row for row in ids if len(row) == n]) for n in sorted(set(map(len, ids)))]


def seconds_over(batches: list[Any], run: Runner, runs: int = 3) -> float:
    return seconds(runs, lambda: [run(batch) for batch in batches])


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


def quantized(graph: bytes) -> bytes:
    """ONNX Runtime's dynamic quantisation, which it recommends for transformers."""
    logging.disable(logging.WARNING)
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        quantize_dynamic(
            onnx.load_from_string(graph),
            file.name,
            op_types_to_quantize=["MatMul", "Attention"],
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return Path(file.name).read_bytes()


@functools.cache
def onnx_runners(work: Work) -> tuple[list[Runner], list[Runner]]:
    """Each graph in f32, and each in 8 bits. All are checked against PyTorch."""
    model = pretrained(work).eval()
    probe = by_length(token_ids(work)[1])[10]
    expected = model(torch.from_numpy(probe)).detach().numpy()

    def runner(graph: bytes, tolerance: float) -> Runner:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = work.threads
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(graph, options)
        np.testing.assert_allclose(session.run(None, {"ids": probe})[0], expected, atol=tolerance)
        return lambda batch: session.run(None, {"ids": batch})

    graphs = exported_graph(model), fused_graph(model)
    return [runner(g, 1e-3) for g in graphs], [runner(quantized(g), 0.3) for g in graphs]


def tweets_a_second_in_8_bits(work: Work) -> float:
    ids = token_ids(work)[1]
    return len(ids) / min(seconds_over(by_length(ids), run) for run in onnx_runners(work)[1])


def bert_score(work: Work) -> Iterator[Figure]:
    ids, (exact, rounded) = token_ids(work)[1], onnx_runners(work)
    stream = np.array([token for row in ids for token in row[1:]])[: CHUNKS * CHUNK_TOKENS]
    chunks = [np.array([[ids[0][0], *chunk, ids[0][-1]]]) for chunk in stream.reshape(CHUNKS, -1)]
    single = [np.array([row]) for row in ids[:SINGLE_TWEETS]]

    def best(batches: list[Any], runners: list[Runner], runs: int = 3) -> float:
        return min(seconds_over(batches, runner, runs) for runner in runners)

    yield "bert-predict", EIGHT_BITS, tweets_a_second_in_8_bits(work)
    yield "bert-latency", EIGHT_BITS, best(single, rounded) / len(single) * 1e6
    yield "bert-predict-chunks", EIGHT_BITS, CHUNKS / best(chunks, rounded)
    yield "bert-predict-f32", "ONNX Runtime", len(ids) / best(by_length(ids), exact, runs=2)


def bert_large(work: Work) -> Iterator[Figure]:
    """The large detector's encoder, reading each tweet once."""
    yield "large-predict", EIGHT_BITS, tweets_a_second_in_8_bits(work)


def embedded(work: Work) -> Iterator[Figure]:
    """An encoder of the size that pysentimiento and Detoxify run. Its weights are random.

    It reads the tweets of every eighth length, and its time is scaled by their share of the tokens.
    """
    used, ids = token_ids(work)
    bert: Any = BertModel
    model = Classifier(bert(BertConfig(vocab_size=len(used)), add_pooling_layer=False)).eval()
    batches = [torch.from_numpy(batch) for batch in by_length(ids)[4::8]]
    share = sum(batch.numel() for batch in batches) / sum(map(len, ids))
    with torch.inference_mode():
        time = seconds_over(batches, model, runs=2) / share
    yield "embedded-predict", "PyTorch, base-size encoder", len(ids) / time


def bert_train(work: Work) -> Iterator[Figure]:
    model, ids, labels = pretrained(work), token_ids(work)[1], work.read_tweets()[1]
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
