"""Times aggro-profile and its peers on the same work, and prints Markdown tables.

Install scripts/peers/requirements.txt first, and run it on an idle machine.
"""

import argparse
import importlib
import json
import os
import platform
import re
import subprocess
import sys
import warnings
from dataclasses import asdict, fields, replace
from pathlib import Path

import command
from work import Work

MODULES = {
    "embedded": "encoders",
    "bigru": "networks",
    "hierarchical": "networks",
    "ngram": "ngrams",
    "profiler": "ngrams",
    "vectors": "vectors",
    "bert-score": "encoders",
    "bert-large": "encoders",
    "bert-train": "encoders",
}
TABLES = ["untuned", "threads", "command"]
OWN_MODELS = ["bigru", "hierarchical", "ngram"]
TITLES = {
    "embedded": "Embedded detector",
    "large": "Large detector",
    "bigru": "BiGRU",
    "hierarchical": "Hierarchical",
    "ngram": "N-grams",
    "bert": "MiniLM",
    "cbow": "CBOW",
    "vec": "A `.vec` file",
    "predict": "score",
    "latency": "one tweet",
    "command": "through the command",
    "chunks": "500 tokens",
}
MINI_LM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The value and the unit of each job.
Figures = dict[str, tuple[float, str]]


def build() -> Path:
    """The folder of the built `measure` and `aggro`."""

    def cargo(arguments: str) -> bytes:
        return subprocess.check_output(["cargo", *arguments.split()], cwd=Path(__file__).parent)

    cargo("build --quiet --workspace --release --features bert-offline --bins")
    metadata = json.loads(cargo("metadata --no-deps --format-version 1"))
    return Path(metadata["target_directory"], "release")


def processor() -> str:
    file = Path("/proc/cpuinfo")
    facts = dict(re.findall(r"(?m)^(.+?)\s*: (.*)$", file.read_text() if file.exists() else ""))
    name = facts.get("model name") or platform.processor() or platform.machine()
    if "cpu family" in facts:
        name += f" (family {facts['cpu family']}, model {facts['model']})"
    flags = facts.get("flags", facts.get("Features", "")).split()
    sets = [each for each in ["avx2", "avx512f", "avx512_vnni", "asimddp"] if each in flags]
    return ", ".join([name, f"{os.cpu_count()} cores", *sets])


def our_figures(programs: Path, job: str, work: Work, with_command: bool) -> Figures:
    options = asdict(work)
    if with_command:
        options["aggro"] = programs / "aggro"
    if job.startswith("bert") and not Path(work.encoder).is_dir():
        files = ["*.json", "model.safetensors"]
        hub = importlib.import_module("huggingface_hub")
        options["encoder"] = hub.snapshot_download(work.encoder, allow_patterns=files)
    call = [programs / "measure", options.pop("data"), job]
    call += [f"--{name}={value}" for name, value in options.items() if value]
    lines = subprocess.check_output(call).splitlines()
    return {line["job"]: (line["value"], line["unit"]) for line in map(json.loads, lines)}


def amount(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def times(value: float, other: float, unit: str) -> str:
    return amount(value / other if unit.endswith("/s") else other / value)


def row(job: str, *cells: str) -> None:
    title = ", ".join(TITLES.get(word, word) for word in job.split("-"))
    print("|", " | ".join([title, *cells]), "|", flush=True)


def keep_best(best: Figures, new: Figures) -> None:
    for job, (value, unit) in new.items():
        better = max if unit.endswith("/s") else min
        best[job] = better(value, best.get(job, (value, unit))[0]), unit


def beside_peers(programs: Path, jobs: list[str], work: Work, rounds: int) -> None:
    print("\n| Job | Ours | Peer | The peer's | Times as fast |\n|---|--:|---|--:|--:|")
    for name in jobs:
        peers = getattr(importlib.import_module(MODULES[name]), name.replace("-", "_"))
        ours: Figures = {}
        theirs: dict[tuple[str, str], Figures] = {}
        for _ in range(rounds):
            keep_best(ours, our_figures(programs, name, work, with_command=True))
            for job, peer, value in peers(work):
                keep_best(theirs.setdefault((job, peer), {}), {job: (value, ours[job][1])})
        for (peers_job, peer), figures in theirs.items():
            other = figures[peers_job][0]
            for job in filter(ours.__contains__, [peers_job, f"{peers_job}-command"]):
                value, unit = ours[job]
                row(job, f"{amount(value)} {unit}", peer, amount(other), times(value, other, unit))


def two_threads(programs: Path, work: Work, rounds: int) -> None:
    print("\n| Job | One thread | Two | Gain |\n|---|--:|--:|--:|")
    for name in ["embedded", *OWN_MODELS]:
        one: Figures = {}
        two: Figures = {}
        for threads, best in [(1, one), (2, two)] * rounds:
            keep_best(best, our_figures(programs, name, replace(work, threads=threads), False))
        for job, (value, unit) in one.items():
            if not job.endswith("latency"):
                gain = times(two[job][0], value, unit)
                row(job, f"{amount(value)} {unit}", amount(two[job][0]), gain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    everything = [*MODULES, *TABLES]
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(everything)} (default: all)")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2, help="turns of each side; the best counts")
    parser.add_argument("--tweets", default="mex-a3t-2020", choices=["mex-a3t-2020", "offendes"])
    parser.add_argument("--feeds", default="pan19-en", choices=["pan19-en", "pan19-es"])
    parser.add_argument("--hidden", type=int, help="units in a recurrent layer")
    parser.add_argument("--dim", type=int, help="values in a word vector")
    parser.add_argument("--encoder", default=MINI_LM)
    parser.add_argument("--programs", type=Path, help="the folder of built ones (default: build)")
    arguments = parser.parse_args()
    jobs = arguments.jobs or everything
    if unknown := set(jobs) - set(everything):
        sys.exit(f"no such job: {', '.join(unknown)}; choose from {', '.join(everything)}")
    work = Work(*(getattr(arguments, field.name) for field in fields(Work)))
    programs = (arguments.programs or build()).resolve()
    # The peers read this as they are imported, which is why that waits until now.
    os.environ["OMP_NUM_THREADS"] = str(work.threads)
    warnings.simplefilter("ignore")

    print(f"Measured on: {processor()}.")
    if chosen := [job for job in jobs if job in MODULES]:
        beside_peers(programs, chosen, work, arguments.rounds)
    if "untuned" in jobs:
        sizes = replace(work, hidden=80, dim=50)
        beside_peers(programs, ["bigru"], sizes, arguments.rounds)
        texts = replace(sizes, tweets="offendes", feeds="pan19-es")
        beside_peers(programs, OWN_MODELS, texts, arguments.rounds)
    if "threads" in jobs:
        two_threads(programs, work, arguments.rounds)
    if "command" in jobs:
        command.print_table(programs / "aggro", work)


if __name__ == "__main__":
    main()
