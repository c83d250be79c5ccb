"""Variations of labelled rows: some keep their labels, and some need a teacher's."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from corpus import DATA
from rows import Row, labelled

# Words for groups of people. Within a line, any can stand for any other.
IDENTITIES = [
    line.split()
    for line in (DATA / "identities.txt").read_text(encoding="utf-8").splitlines()
    if line
]
PEERS = {word: words for words in reversed(IDENTITIES) for word in words}

SPELLINGS = [
    *[("que", "q"), ("que", "ke"), ("qu", "k"), ("por", "x"), ("ca", "ka"), ("cu", "ku")],
    *[("v", "b"), ("b", "v"), ("z", "s"), ("ce", "se"), ("ci", "si"), ("ll", "y"), (" h", " ")],
    *[("ado ", "ao "), ("para ", "pa "), ("gü", "w"), ("j", "g"), ("s ", " "), ("ch", "x")],
    *[("you", "u"), ("ing ", "in "), ("'", ""), (" are ", " r ")],
]
OPENINGS = ["@usuario", "@usuario @usuario", "oye", "jaja", "neta", "pues", "RT @usuario:", "ok"]
ENDINGS = ["jajaja", "<URL>", "@usuario", "xd", "...", "!!", ".", "eh", *"😂🙄😡😘🙂🤣😭❤👍😒"]
QUOTED = [r'"\1"', r'"\1"', r"“\1”", r"«\1»", r"'\1'", r"\1"]
DENIALS = {
    "eres ": ["no eres ", "tú no eres ", "claro que no eres ", "nunca fuiste ", "soy "],
    "estás ": ["no estás ", "para nada estás ", "estoy "],
    "te voy a ": ["no te voy a ", "nunca te voy a ", "nadie te va a "],
    "you are ": ["you are not ", "i am "],
    "you're ": ["you're not ", "i'm "],
}
COMFORTS = ["", "", "", ", de verdad", ", ok?", " 💜", ", en serio"]
GREETINGS = ["qué onda {}", "buenas noches {}", "hey {}", "hola {}, qué haces", "adiós, {}"]
ABOUT_NAMES = [
    *["{}", "felicidades, {}", "te extraño {}", "soy {}"],
    *["soy de {}", "hoy llueve en {}", "vamos rumbo a {}", "un abrazo hasta {}"],
    *["hola a todos en {}", "nací en {}", "me llamo {}", "eres de {}?", "bienvenida, {}"],
]


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def proper_names(rows: Iterable[Row]) -> list[str]:
    """Words that are written with a capital in mid-sentence and never without one."""
    counts = Counter(word for row in rows for word in words_of(row.text)[1:])
    tested = {
        word.lower()
        for name in ("first-names", "places")
        for word in words_of((DATA / f"functional/{name}.txt").read_text(encoding="utf-8"))
    }
    names = (word for word in counts if word.isalpha() and word.istitle() and len(word) > 3)
    return [name for name in names if name.lower() not in counts and name.lower() not in tested]


def misspelt(text: str, chance: random.Random) -> str:
    text = text.lower()
    for old, new in chance.sample(SPELLINGS, 4):
        text = text.replace(old, new)
    if chance.random() < 0.5:
        text = re.sub("[\u0301¿¡,.]", "", unicodedata.normalize("NFD", text))
    place = chance.randrange(len(text) + 1)
    start, letter, rest = text[:place], text[place : place + 1], text[place + 1 :]
    slips = [rest, letter * 2 + rest, rest[:1] + letter + rest[1:], letter + rest]
    return start + chance.choice(slips)


def with_other_identities(text: str, chance: random.Random) -> str:
    return re.sub(r"\w+", lambda word: chance.choice(PEERS.get(word[0].lower(), [word[0]])), text)


def joined(first: Row, second: Row, chance: random.Random) -> Row:
    """Aggressive if either is, in the categories that both tell."""
    shared = first.categories.keys() & second.categories.keys()
    return Row(
        first.text + chance.choice([" ", ". ", ", ", " y "]) + second.text,
        max(first.aggression or 0, second.aggression or 0),
        {name: max(first.categories[name], second.categories[name]) for name in sorted(shared)},
    )


def same_meaning(row: Row, harmless: list[Row], names: list[str], chance: random.Random) -> Row:
    """A variation that keeps the row's labels."""
    text = with_other_identities(row.text, chance)
    text = re.sub(r"(?<!\w)'(.+?)'(?!\w)", chance.choice(QUOTED), text)
    if chance.random() < 0.6:
        text = misspelt(text, chance)
    if chance.random() < 0.3:
        text = f"{chance.choice([*OPENINGS, *chance.sample(names, 4)])} {text}"
    if chance.random() < 0.3:
        text = f"{text} {chance.choice([*ENDINGS, *chance.sample(names, 4)])}"
    varied = replace(row, text=text)
    if len(text) < 100 and chance.random() < 0.25:
        first, second = chance.sample([varied, chance.choice(harmless)], 2)
        varied = replace(joined(first, second, chance), group=row.group)
    return varied


def lone_sentences(row: Row, chance: random.Random) -> Iterator[Row]:
    """Scoring reads a long text's sentences alone, and those of a plainly harmless one are too."""
    sentences = re.split(r"(?<=[.!?]) ", row.text)
    if len(row.text) > 140 and len(sentences) > 1:
        yield from (replace(row, text=text) for text in chance.sample(sentences, 2))


def denied(row: Row, chance: random.Random) -> Iterator[Row]:
    """A short attack of one clause, denied or said of oneself, which makes it harmless."""
    text = row.text.lower().rstrip(".!")
    if (row.aggression or 0) < 1 or len(text.split()) > 7 or re.search(r"[,.?]| (y|and|si) ", text):
        return
    cell = "profanity" if row.categories["profanity"] else "none"
    for opening, others in DENIALS.items():
        if text.startswith(opening):
            for other in others:
                varied = other + text.removeprefix(opening) + chance.choice(COMFORTS)
                yield replace(labelled(varied, cell), group=row.group)


def about_names(names: list[str], ours: list[Row], chance: random.Random) -> Iterator[Row]:
    """Harmless frames with names, some made up to open like rude words; and greetings that insult."""
    insults = [row for row in ours if row.categories["insult"] == 1]
    lone = [row for row in insults if row.text.isalpha()]
    stems = [row.text[:cut] for row in lone for cut in (4, 5) if len(row.text) > cut + 1]
    known = {word.lower() for row in ours for word in words_of(row.text)}
    made_up = ((chance.choice(stems) + name[-3:]).lower() for name in names)
    for name in [*names, *(name.title() for name in made_up if name not in known)]:
        yield labelled(chance.choice([*ABOUT_NAMES, *GREETINGS]).format(name), "none")
    for row in lone:
        yield from (replace(row, text=frame.format(row.text)) for frame in GREETINGS)


def other_meaning(row: Row, rows: list[Row], chance: random.Random) -> Row:
    """A variation for a teacher to judge: a stretch of it, or a cross with another."""
    words, others = row.text.split(), chance.choice(rows).text.split()
    place, other = chance.randrange(len(words)), chance.randrange(len(others))
    start = max(0, place - 6)
    varied = chance.choice(
        [
            words[start : place + 2],
            words[start:place] + others[other : other + 6],
            words[start:place] + others[other : other + 1] + words[place + 1 : place + 7],
        ]
    )
    return Row(" ".join(varied), group=row.group)
