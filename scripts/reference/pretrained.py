"""Writes what transformers reads from encoders' files, for aggro-pretrained's tests.

    pretrained.py imitations crates/aggro-pretrained/tests/fixtures
    pretrained.py published crates/aggro-pretrained/tests/fixtures

`imitations` makes tiny random encoders, each laid out as some published one is. `published`
downloads three tokenisers and keeps their ids. Besides torch and transformers, it needs
sentencepiece.
"""

import argparse
import io
import json
import shutil
import string
import tempfile
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from sentencepiece import sentencepiece_model_pb2
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

PUBLISHED = {
    "FacebookAI/xlm-roberta-base": "sentencepiece.bpe.model",
    "FacebookAI/roberta-base": None,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "sentencepiece.bpe.model",
}
CORPUS = [
    "Hoy hace sol y mañana llueve en el pueblo",
    "gracias por venir, qué día tan bonito",
    "el niño come pan con su abuela y la niña lee",
    "no sé si ya viste el partido de ayer",
    "I can't believe that nobody is here",
    "uno < dos > cero / [tres] 1 2 3 ¿sí? ¡Sí! fin.",
]
TEXTS = [
    *CORPUS[:2],
    "",
    " ",
    "QUÉ DÍA, Niña: el PARTIDO de @usuario",
    "@amiga_22 ¿ya viste? https://example.com/a?b=1 #QuéRisa jajajaja 😂😂",
    "an\u0303o ｓｏｌ pue\u200bblo … ½ ﬁn",
    "  two  spaces,\ta tab\nand a new line ",
    "I can't believe it's 3:45pm &amp; nobody's here!!!",
    "今天下雨 Привет, мир مرحبا नमस्ते 👩\u200d👩\u200d👧 🇲🇽",
    "a" * 120,
]
SPELLED_MARKS = ["sol </s> <s> pan<pad>", "<mask> y <unk>", "[CLS] sol [SEP] [MASK][PAD]"]
BERT_MARKS = ["[MASK]", "[PAD]", "[UNK]", "[CLS]", "[SEP]"]
ROBERTA_MARKS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]

Tensors = dict[str, torch.Tensor]


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def token_ids(source: str, pieces: Any) -> list[tuple[str, list[int]]]:
    """A spelled mark is plain text. Of a unigram model, only SentencePiece reads it so."""
    tokenizer: Any = AutoTokenizer.from_pretrained(source)
    cases = [(text, tokenizer(text)["input_ids"]) for text in TEXTS]
    for text in SPELLED_MARKS:
        ids = tokenizer(text, split_special_tokens=True)["input_ids"]
        if pieces is not None:
            ids[1:-1] = tokenizer.convert_tokens_to_ids(pieces.encode(text, out_type=str))
        cases.append((text, ids))
    return cases


def random_weights(folder: Path, kind: str, tokens: int, dtype: torch.dtype, head: bool) -> Tensors:
    """Also writes config.json."""
    config = AutoConfig.for_model(
        kind,
        vocab_size=tokens,
        hidden_size=4,
        intermediate_size=6,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=18,
    )
    auto: Any = AutoModelForMaskedLM if head else AutoModel
    model = auto.from_config(config)
    config.architectures = [type(model).__name__]
    config.save_pretrained(folder)
    for weight in model.parameters():
        torch.nn.init.normal_(weight)
    return {name: weight.to(dtype) for name, weight in model.state_dict().items()}


def save_shards(folder: Path, file: str, weights: Tensors, save: Any) -> None:
    stem, extension = file.split(".")
    shards = [f"{stem}-0000{number}-of-00002.{extension}" for number in (1, 2)]
    places = {name: shards[index % 2] for index, name in enumerate(weights)}
    for shard in shards:
        save({name: weights[name] for name in weights if places[name] == shard}, folder / shard)
    write_json(folder / f"{file}.index.json", {"metadata": {}, "weight_map": places})


def word_pieces() -> list[str]:
    letters = string.ascii_lowercase + "áéíñHNQ"
    words = sorted(set(" ".join(CORPUS[:3]).replace(",", "").split()) - set(letters))
    return [*BERT_MARKS, *words, *letters, *",.!?[]", *(f"##{letter}" for letter in letters)]


def beto(folder: Path) -> None:
    """A cased vocab.txt with an added token, and an old PyTorch file with old names."""
    pieces = word_pieces()
    write_lines(folder / "vocab.txt", pieces)
    write_json(folder / "added_tokens.json", {"@usuario": len(pieces)})
    write_json(folder / "tokenizer_config.json", {"do_lower_case": False})
    weights = random_weights(folder, "bert", len(pieces) + 1, torch.float32, head=True)
    older = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
        for name, weight in weights.items()
    }
    torch.save(older, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)


def sharded(folder: Path) -> None:
    """Shards in bf16, and a tokenizer_config.json that contradicts tokenizer.json."""
    pieces = word_pieces()
    tokenizer: Any = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}))
    tokenizer.add_special_tokens(BERT_MARKS)
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False, strip_accents=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 4), ("[CLS]", 3))
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    write_json(folder / "tokenizer_config.json", {"do_lower_case": True, "strip_accents": False})
    weights = random_weights(folder, "bert", len(pieces), torch.bfloat16, head=False)
    save_shards(folder, "model.safetensors", weights, save_file)


def robertuito(folder: Path) -> None:
    """Rules of its own, one a regex, a special token for users' names, and weights in f16."""
    tokenizer: Any = Tokenizer(models.BPE(unk_token="<unk>"))
    laughter = normalizers.Replace(Regex("(ja){3,}"), "jaja")
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFKC(), normalizers.Lowercase(), laughter]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer: Any = trainers.BpeTrainer
    special = [*ROBERTA_MARKS, "@usuario"]
    tokenizer.train_from_iterator(CORPUS, trainer(vocab_size=90, special_tokens=special))
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.enable_truncation(16)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast"})
    weights = random_weights(folder, "roberta", 90, torch.float16, head=True)
    save_file(weights, folder / "model.safetensors")


def bertin(folder: Path) -> None:
    """vocab.json and merges.txt alone, and shards in PyTorch's format."""
    tokenizer: Any = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    trainer: Any = trainers.BpeTrainer
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        CORPUS, trainer(vocab_size=300, special_tokens=ROBERTA_MARKS, initial_alphabet=alphabet)
    )
    tokenizer.model.save(str(folder))
    write_json(folder / "tokenizer_config.json", {"add_prefix_space": True})
    weights = random_weights(folder, "roberta", 300, torch.bfloat16, head=True)
    weights = {name: w.half() if "query" in name else w for name, w in weights.items()}
    save_shards(folder, "pytorch_model.bin", weights, torch.save)


def e5(folder: Path) -> Any:
    """A BERT with XLM-RoBERTa's kind of tokeniser, with a character map and a regex."""
    model = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        rules = Path(scratch, "rules.tsv")
        write_lines(rules, ["FB01\t66 69", "FF53\t73", "FF4F\t6F", "FF4C\t6C", "6E 303\tF1"])
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(CORPUS),
            model_writer=model,
            vocab_size=64,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_tsv=str(rules),
            minloglevel=2,
        )
    proto = vars(sentencepiece_model_pb2)["ModelProto"].FromString(model.getvalue())
    vocabulary = [(mark, 0.0) for mark in ROBERTA_MARKS]
    vocabulary[4:4] = [(piece.piece, piece.score) for piece in proto.pieces[3:]]
    tokenizer: Any = Tokenizer(models.Unigram(vocabulary, 3, False))
    tokenizer.add_special_tokens(ROBERTA_MARKS)
    character_map = normalizers.Precompiled(proto.normalizer_spec.precompiled_charsmap)
    spaces = normalizers.Replace(Regex(" {2,}"), " ")
    tokenizer.normalizer = normalizers.Sequence([character_map, spaces])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "XLMRobertaTokenizer"})
    weights = random_weights(folder, "bert", len(vocabulary), torch.float32, head=False)
    save_file(weights, folder / "model.safetensors")
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def loaded(folder: Path) -> dict[str, Any]:
    """Each tensor's shape, and the sum of its values, each times its place."""
    model: Any = AutoModel.from_pretrained(folder, dtype=torch.float32, add_pooling_layer=False)
    tensors = []
    for name, weight in model.named_parameters():
        checksum = sum(n * value for n, value in enumerate(weight.flatten().tolist(), 1))
        tensors.append((name, [1, *weight.shape][-2:], checksum))
    offset = getattr(model.embeddings, "padding_idx", -1) + 1
    return {"position_offset": offset, "tensors": tensors}


def imitations(fixtures: Path) -> None:
    torch.manual_seed(0)
    makers: list[Any] = [beto, sharded, robertuito, bertin, e5]
    expected = {}
    for make in makers:
        folder = fixtures / make.__name__
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        pieces = make(folder)
        expected[folder.name] = {"ids": token_ids(str(folder), pieces), **loaded(folder)}
    write_json(fixtures / "imitations.json", expected)


def published(fixtures: Path) -> None:
    expected = {}
    for name, file in PUBLISHED.items():
        pieces = None
        if file is not None:
            pieces = sentencepiece.SentencePieceProcessor(model_file=hf_hub_download(name, file))
        expected[name] = token_ids(name, pieces)
    write_json(fixtures / "published.json", expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["imitations", "published"])
    parser.add_argument("fixtures", type=Path)
    arguments = parser.parse_args()
    {"imitations": imitations, "published": published}[arguments.what](arguments.fixtures)


if __name__ == "__main__":
    main()
