"""Word vectors in gensim, which is handed a tokenised corpus and builds its vocabulary untimed."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from work import Figure, Work, seconds, words


def vectors(work: Work) -> Iterator[Figure]:
    tweets = (tweet for feed in work.read_feeds()[0] for tweet in feed)
    with tempfile.TemporaryDirectory() as folder:
        corpus, text = Path(folder, "corpus.txt"), Path(folder, "spanish.vec")
        corpus.write_text("\n".join(" ".join(words(tweet)) for tweet in tweets), "utf-8")
        model = Word2Vec(vector_size=work.dim or 32, window=5, workers=work.threads)
        model.build_vocab(corpus_file=str(corpus))
        total = model.corpus_total_words
        time = seconds(1, lambda: model.train(corpus_file=str(corpus), total_words=total, epochs=2))
        yield "cbow-train", "gensim", 2 * total / time

        binary = work.data / "vectors/es_md_20k.w2v.bin"
        KeyedVectors.load_word2vec_format(binary, binary=True).save_word2vec_format(text)
        time = seconds(1, lambda: KeyedVectors.load_word2vec_format(text))
        yield "vec-load", "gensim", text.stat().st_size / 1e6 / time
