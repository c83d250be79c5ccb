"""Maps the English corpora's own labels to data/GUIDE.md, and leaves unknown what they omit."""

import html
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

from rows import Row, harmless
from sources import table

# What a label of "toxic" or "offensive" says of aggression: most such rows attack someone.
TOXIC = 0.85


def davidson(data: Path) -> Iterator[Row]:
    for row in table(data / "davidson/labeled_data.csv"):
        text = html.unescape(row["tweet"]).lstrip('!" ')
        if row["class"] == "0":
            yield Row(text, 1, {"hate": int(row["hate_speech"]) / int(row["count"])})
        elif row["neither"] == row["count"]:
            yield harmless(text)
        else:
            yield Row(text)  # Its "offensive" is mostly mere swearing.


def edos(data: Path) -> Iterator[Row]:
    for row in table(data / "open-english/edos/edos_labelled_aggregated.csv"):
        threat = float(row["label_category"].startswith("1."))
        is_sexist = row["label_sexist"] == "sexist"
        yield Row(row["text"], 1, {"hate": 1, "threat": threat}) if is_sexist else Row(row["text"])


def toxic_spans(data: Path) -> Iterator[Row]:
    for path in sorted(data.glob("open-english/toxic-spans/*.csv")):
        yield from (
            Row(row["text"], None if row["spans"] == "[]" else TOXIC) for row in table(path)
        )


def context_toxicity(data: Path) -> Iterator[Row]:
    for path in sorted(data.glob("open-english/context-toxicity/*.csv")):
        for row in table(path):
            yield Row(row["text"], TOXIC) if float(row["label"]) else harmless(row["text"])


def hatexplain(data: Path) -> Iterator[Row]:
    for row in table(data / "open-english/hatexplain/preprocessed.csv"):
        yield Row(row["text"], None if row["label"] == "0" else TOXIC)


def measuring_hate(data: Path) -> Iterator[Row]:
    for row in table(data / "open-english/measuring-hate/train_20000_rs1.csv"):
        yield Row(row["text"], 1, {"hate": 1}) if row["label"] == "1" else Row(row["text"])


def convabuse(data: Path) -> Iterator[Row]:
    ratings = defaultdict(list)
    for row in table(data / "open-english/convabuse/ConvAbuseEMNLPfull.csv"):
        ratings[row["user"]].append(row)

    def share(rows: list[dict[str, str]], *columns: str) -> float:
        return mean(float(any(row[column] == "1" for column in columns)) for row in rows)

    for text, rows in ratings.items():
        categories = {
            "hate": share(rows, "type.racist", "type.homophobic", "type.transphobic"),
            "sexual-harassment": share(rows, "type.sex_harassment"),
        }
        abuse = share(rows, "is_abuse.-1", "is_abuse.-2", "is_abuse.-3")
        if share(rows, "type.intellectual") >= 0.5:
            categories["insult"] = abuse
        yield Row(text, abuse, categories) if abuse else harmless(text)


def hatemoji(data: Path) -> Iterator[Row]:
    for path in sorted(data.glob("open-english/hatemoji/*.csv")):
        for row in table(path):
            categories = {"hate": 1.0, "threat": float(row["type"] == "threateninglanguage")}
            yield Row(row["text"], 1, categories) if row["label_gold"] == "1" else Row(row["text"])


def surge(data: Path) -> Iterator[Row]:
    for row in table(data / "open-english/surge/toxicity_en.csv"):
        yield Row(row["text"], TOXIC) if row["is_toxic"] == "Toxic" else harmless(row["text"])


def goemotions(data: Path) -> Iterator[Row]:
    for path in sorted(data.glob("open-english/goemotions/*.tsv")):
        with path.open(encoding="utf-8") as file:
            yield from (Row(line.split("\t")[0]) for line in file)


ENGLISH: dict[str, Callable[[Path], Iterator[Row]]] = {
    "davidson": davidson,
    "edos": edos,
    "toxic-spans": toxic_spans,
    "context-toxicity": context_toxicity,
    "hatexplain": hatexplain,
    "measuring-hate": measuring_hate,
    "convabuse": convabuse,
    "hatemoji": hatemoji,
    "surge": surge,
    "goemotions": goemotions,
}
