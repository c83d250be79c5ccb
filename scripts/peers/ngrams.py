"""The n-gram SVM in scikit-learn, and fastText's classifier."""

import tempfile
from collections.abc import Iterator
from typing import Any

import fasttext
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
from work import Figure, Work, seconds, words

EVERY_AUTHOR = 8
KEPT = {"word": {1: 5000, 2: 2000, 3: 1000}, "char": {3: 2000, 4: 3000, 5: 5000}}


def papers_svm() -> Any:
    groups = [
        make_pipeline(
            TfidfVectorizer(analyzer=unit, ngram_range=(order, order), sublinear_tf=True),
            SelectKBest(chi2, k=keep),
        )
        for unit, orders in KEPT.items()
        for order, keep in orders.items()
    ]
    return make_pipeline(make_union(*groups), LinearSVC(C=0.3, class_weight="balanced"))


def ngram(work: Work) -> Iterator[Figure]:
    texts, labels = work.read_tweets()
    # fastText is handed clean text.
    clean = [" ".join(words(text)) for text in texts]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{y} {text}\n" for y, text in zip(labels, clean, strict=True))
        file.flush()
        shape = {"wordNgrams": 3, "minn": 3, "maxn": 5, "dim": 16, "bucket": 200_000}
        fast = fasttext.train_supervised(
            file.name, epoch=25, lr=0.5, thread=work.threads, verbose=0, **shape
        )
    yield "ngram-predict", "fastText", len(clean) / seconds(15, lambda: fast.predict(clean))
    svm = papers_svm()
    yield "ngram-train-tweets", "scikit-learn", seconds(3, lambda: svm.fit(texts, labels))


def profiler(work: Work) -> Iterator[Figure]:
    feeds, labels = work.read_feeds()
    feeds, labels = feeds[::EVERY_AUTHOR], labels[::EVERY_AUTHOR]
    documents, svm = ["\n".join(feed) for feed in feeds], papers_svm()
    yield "ngram-train-authors", "scikit-learn", seconds(1, lambda: svm.fit(documents, labels))
    time = seconds(1, lambda: svm.predict(documents[:200]))
    yield "ngram-predict-authors", "scikit-learn", 200 / time
