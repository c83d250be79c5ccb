"""Writes what transformers and PyTorch compute, for aggro-bert's tests to compare with.

    bert.py tiny crates/aggro-bert/tests/fixtures
    bert.py roberta crates/aggro-bert/tests/fixtures
    bert.py adapter crates/aggro-bert/tests/fixtures
    bert.py pretrained crates/aggro-bert/tests/fixtures/pretrained.json

`tiny` makes a random BERT, with its states, its gradients and a short fine-tuning. `roberta` makes
a random RoBERTa and XLM-RoBERTa, with their states and the same fine-tuning. `adapter` merges a
saved adapter into the tiny BERT, and keeps its logits. `pretrained` downloads four encoders, and
keeps their token ids and a sample of their states.
"""

import argparse
import json
import string
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig, BertModel

ENCODERS = [
    "google-bert/bert-base-multilingual-cased",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "FacebookAI/xlm-roberta-base",
    "FacebookAI/roberta-base",
]
TEXTS = [
    "cállate, idiota",
    "",
    "Hoy hace sol y mañana llueve en el pueblo",
    "eres un idiota [SEP] 🖕",
    "gracias por venir",
    "qué asco das",
]
CLASSES = [1, 0, 0, 1, 0, 1]
HARDER_TEXTS = [
    "@amiga_22 ¿ya viste? https://example.com/a?b=1 #QuéRisa jajajaja 😂😂",
    "an\u0303o ｉｄｉｏｔａ idi\u200bota … ½ ﬁn",
    "  two  spaces,\ta tab\nand a new line ",
    "I can't believe it's 3:45pm &amp; nobody's here!!!",
    "今天下雨 Привет, мир مرحبا नमस्ते 👩\u200d👩\u200d👧 🇲🇽",
    "a" * 120,
    " ".join(f"El día {day} llovió sobre los tejados." for day in range(36)),
]
WORDS = "callate idiota hoy hace sol eres un gracias por venir que asco das el en"
STEPS, RATE, DECAY, CLIP = 4, 0.01, 0.1, 0.3


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 6) for value in values.flatten().tolist()]


def tiny_tokenizer() -> Any:
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS.split(), *letters, *",.!?"]
    pieces += [f"##{letter}" for letter in letters]
    tokenizer: Any = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}))
    tokenizer.add_special_tokens(pieces[:4])
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.encode_special_tokens = True
    return tokenizer


def states(model: Any, ids: list[int]) -> Any:
    return model(torch.tensor([ids])).last_hidden_state[0]


def fine_tuned(model: Any, ids: list[list[int]]) -> list[list[float]]:
    """Whole-batch steps with no dropout, so that nothing depends on a random generator."""
    output = torch.nn.Linear(model.config.hidden_size, 2)
    torch.nn.init.zeros_(output.weight)
    torch.nn.init.zeros_(output.bias)
    weights = [*model.encoder.parameters(), *output.parameters()]
    groups = [
        {"params": [w for w in weights if w.dim() == rank], "weight_decay": decay}
        for rank, decay in [(2, DECAY), (1, 0.0)]
    ]
    optimiser = torch.optim.AdamW(groups)

    def logits() -> Any:
        return output(torch.stack([states(model, row).mean(0) for row in ids]))

    for share in [0.5, 1.0, 1.0, 0.5]:
        for group in optimiser.param_groups:
            group["lr"] = RATE * share
        optimiser.zero_grad()
        loss: Any = torch.nn.functional.cross_entropy(logits(), torch.tensor(CLASSES))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, CLIP)
        optimiser.step()
    return [rounded(row) for row in logits().softmax(1)]


def save_random(model: Any, tokenizer: Any, folder: Path) -> None:
    for name, weight in model.named_parameters():
        spread = 1.0 if "word_embeddings" in name else 0.15
        torch.nn.init.normal_(weight, float(name.endswith("LayerNorm.weight")), spread)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def write_expected(model: Any, ids: list[list[int]], path: Path) -> None:
    expected = {
        "texts": TEXTS,
        "classes": CLASSES,
        "ids": ids,
        "states": [rounded(states(model, row)) for row in ids],
        "training": {"steps": STEPS, "rate": RATE, "decay": DECAY, "clip": CLIP},
        "probabilities": fine_tuned(model, ids),
    }
    path.write_text(json.dumps(expected) + "\n")


def tiny(fixtures: Path) -> None:
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer()
    sizes: dict[str, Any] = {
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": 24,
        "intermediate_size": 40,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "max_position_embeddings": 34,
    }
    make: Any = BertModel
    model = make(BertConfig(**sizes), add_pooling_layer=False).eval()
    save_random(model, tokenizer, fixtures / "tiny")

    ids = [tokenizer.encode(text).ids for text in TEXTS]
    flat = torch.cat([states(model, row) for row in ids]).flatten()
    loss: Any = (flat * torch.arange(len(flat)).sin()).sum()
    loss.backward()
    gradients = {n: w.grad for n, w in model.named_parameters() if n.startswith("encoder")}
    (fixtures / "gradients").mkdir(exist_ok=True)
    save_file(gradients, fixtures / "gradients/model.safetensors")
    write_expected(model, ids, fixtures / "pytorch.json")


def roberta_tokenizer(kind: str) -> Any:
    marks, words = ["<s>", "<pad>", "</s>", "<unk>"], WORDS.split()
    tokenizer: Any
    if kind == "roberta":
        pieces = [*marks, *sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġs", "Ġso", "Ġsol"]
        merges = [("Ġ", "s"), ("Ġs", "o"), ("Ġso", "l")]
        tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    else:
        pieces = [*marks, "▁", *(f"▁{word}" for word in words), *string.ascii_lowercase]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3, False))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(marks)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def roberta(fixtures: Path) -> None:
    torch.manual_seed(0)
    for kind in ["roberta", "xlm-roberta"]:
        tokenizer = roberta_tokenizer(kind)
        config = AutoConfig.for_model(
            kind,
            vocab_size=tokenizer.get_vocab_size(),
            hidden_size=12,
            intermediate_size=20,
            num_hidden_layers=2,
            num_attention_heads=2,
            max_position_embeddings=50,
            type_vocab_size=1,
            layer_norm_eps=1e-5,
        )
        auto: Any = AutoModel
        model = auto.from_config(config, add_pooling_layer=False).eval()
        save_random(model, tokenizer, fixtures / kind)
        ids = [tokenizer.encode(text).ids for text in TEXTS]
        write_expected(model, ids, fixtures / f"{kind}.json")


def adapter(fixtures: Path) -> None:
    """adapter.aggro has rank 3, and changes the upper of the two layers."""
    saved = load_file(fixtures / "adapter.aggro")

    def array(name: str) -> torch.Tensor:
        return saved[f"0.{name}"].view(torch.float16).float()

    model: Any = BertModel.from_pretrained(fixtures / "tiny", add_pooling_layer=False)
    model.requires_grad_(False)
    layer, rank = model.encoder.layer[1], 3
    attention = layer.attention.self
    for name, parts in {
        "query_key_value": [attention.query, attention.key, attention.value],
        "attention_output": [layer.attention.output.dense],
        "intermediate": [layer.intermediate.dense],
        "output": [layer.output.dense],
    }.items():
        up, down, bias = (array(f"layers.0.{name}.{part}") for part in ["up", "down", "bias"])
        update = 16 / rank * up.view(-1, rank) @ down.view(rank, -1)
        for at, part in enumerate(parts):
            part.weight += update.chunk(len(parts))[at]
            part.bias.copy_(bias.chunk(len(parts))[at])
    for name, part in [("attention_norm", layer.attention.output), ("output_norm", layer.output)]:
        part.LayerNorm.weight.copy_(array(f"layers.0.{name}.weight"))
        part.LayerNorm.bias.copy_(array(f"layers.0.{name}.bias"))

    tokenizer = tiny_tokenizer()
    pooled = torch.stack([states(model, tokenizer.encode(text).ids).mean(0) for text in TEXTS])
    weight = array("classifier.weight").view(-1, model.config.hidden_size)
    expected = {"texts": TEXTS, "logits": rounded(pooled @ weight.T + array("classifier.bias"))}
    (fixtures / "adapter.json").write_text(json.dumps(expected) + "\n")


def pretrained(encoder: str, texts: list[str], stride: int) -> dict[str, Any]:
    tokenizer: Any = AutoTokenizer.from_pretrained(encoder)
    model = AutoModel.from_pretrained(encoder, add_pooling_layer=False)
    ids = tokenizer(texts, split_special_tokens=True)["input_ids"]
    with torch.inference_mode():
        sample = [rounded(states(model, row).flatten()[::stride]) for row in ids[:50]]
    return {"encoder": encoder, "texts": texts, "ids": ids, "stride": stride, "states": sample}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["tiny", "roberta", "adapter", "pretrained"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--encoders", nargs="+", default=ENCODERS)
    parser.add_argument("--texts", type=Path, help="more, one a line; the first 50 get states")
    parser.add_argument("--stride", type=int, default=251, help="keep one value in this many")
    args = parser.parse_args()
    if args.kind != "pretrained":
        {"tiny": tiny, "roberta": roberta, "adapter": adapter}[args.kind](args.out)
        return
    texts = TEXTS + HARDER_TEXTS
    if args.texts:
        texts += args.texts.read_text("utf-8").split("\n")
    cases = [pretrained(encoder, texts, args.stride) for encoder in args.encoders]
    args.out.write_text(json.dumps(cases) + "\n")


if __name__ == "__main__":
    main()
