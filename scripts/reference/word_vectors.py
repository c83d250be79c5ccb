#!/usr/bin/env python3
"""What gensim and fastText make of word-vector files, for the tests of aggro-embeddings.

    word_vectors.py fixtures        rewrite crates/aggro-embeddings/tests/fixtures
    word_vectors.py values FILE     print the vectors that the reference reads, as JSON

Needs gensim and fasttext.
"""

import argparse
import gzip
import json
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

FIXTURES = Path(__file__).parents[2] / "crates/aggro-embeddings/tests/fixtures"
UNSEEN = ["ñoño", "gatitos", "🐈‍⬛", "q"]
SENTENCES = [
    "el gato duerme al sol",
    "la niña come piña cada mañana",
    "el perro ladra en México 🌮",
    "un año y otro año",
]


def load_with_gensim(path: Path) -> Any:
    """Loads a file, whose name tells text from binary, and whose first bytes tell the rest."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        first_line = file.readline().split()
    has_header = len(first_line) == 2 and all(map(bytes.isdigit, first_line))
    is_binary = ".bin" in path.suffixes
    if is_binary and not has_header:
        return load_facebook_vectors(str(path))
    return KeyedVectors.load_word2vec_format(
        path,
        binary=is_binary,
        no_header=not has_header,
        unicode_errors="backslashreplace",
    )


def describe(words: list[str], vector: Callable[[str], Any], has_subwords: bool) -> dict[str, Any]:
    """Both references keep a word that is not UTF-8 under an escaped name, so those are counted."""
    readable = [word for word in words if "\\x" not in word]
    unseen = UNSEEN if has_subwords else []
    return {
        "unreadable": len(words) - len(readable),
        "rows": [[word, vector(word).tolist()] for word in readable],
        "unseen": [[word, vector(word).tolist()] for word in unseen],
    }


def fasttext_values(path: Path) -> dict[str, Any]:
    model = fasttext.load_model(str(path))
    words = model.get_words(on_unicode_error="backslashreplace")

    def vector(word: str) -> Any:
        # Some builds scale `get_word_vector` to unit length, unlike the .vec files of the tool.
        _, rows = model.get_subwords(word)
        return np.mean([model.get_input_vector(row) for row in rows], axis=0)

    return describe(words, vector, model.f.getArgs().maxn > 0)


def gensim_values(path: Path) -> dict[str, Any]:
    try:
        model = load_with_gensim(path)
    except NotImplementedError:  # gensim opens no fastText classifier.
        return fasttext_values(path)
    return describe(model.index_to_key, model.get_vector, getattr(model, "bucket", 0) > 0)


def write_fasttext_fixtures(corpus: Path) -> None:
    small = {"dim": 4, "minCount": 1, "thread": 12, "verbose": 0}
    corpus.write_text("\n".join(SENTENCES * 20), encoding="utf-8")
    model = fasttext.train_unsupervised(str(corpus), bucket=50, t=1.0, **small)
    model.save_model(str(FIXTURES / "fasttext.bin"))

    labelled = [f"__label__{i % 2} {text}" for i, text in enumerate(SENTENCES * 20)]
    corpus.write_text("\n".join(labelled), encoding="utf-8")
    classifier = fasttext.train_supervised(str(corpus), **small)
    classifier.save_model(str(FIXTURES / "classifier.bin"))
    classifier = fasttext.train_supervised(str(corpus), wordNgrams=2, bucket=256, **small)
    classifier.quantize()
    classifier.save_model(str(FIXTURES / "quantized.ftz"))


def write_word2vec_fixtures() -> None:
    words = ["a", "a\u00a0b", "Niña", "niña", "🌮", "2019"]
    vectors = KeyedVectors(3)
    scales = np.array([1, 1e-5, 30])
    vectors.add_vectors(words, np.random.default_rng(1).normal(size=(6, 3)) * scales)
    vectors.save_word2vec_format(FIXTURES / "word2vec.vec")
    vectors.save_word2vec_format(FIXTURES / "word2vec.bin", binary=True)
    vectors.save_word2vec_format(FIXTURES / "glove.txt", write_header=False)


def write_fixtures() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_fasttext_fixtures(Path(folder, "corpus.txt"))
    write_word2vec_fixtures()
    names = [
        "fasttext.bin",
        "classifier.bin",
        "word2vec.vec",
        "word2vec.bin",
        "glove.txt",
    ]
    expected = {name: gensim_values(FIXTURES / name) for name in names}
    # For unseen words, fastText itself is the authority.
    unseen = fasttext_values(FIXTURES / "fasttext.bin")["unseen"]
    expected["fasttext.bin"]["unseen"] = unseen
    text = json.dumps(expected, ensure_ascii=False)
    (FIXTURES / "expected.json").write_text(text + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fixtures")
    values = commands.add_parser("values")
    values.add_argument("file", type=Path)
    values.add_argument("--fasttext", action="store_true", help="in place of gensim")
    arguments = parser.parse_args()
    logging.disable()
    if arguments.command == "fixtures":
        write_fixtures()
    else:
        read = fasttext_values if arguments.fasttext else gensim_values
        print(json.dumps(read(arguments.file)))


if __name__ == "__main__":
    main()
