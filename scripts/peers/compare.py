"""Times aggro-profile and its peers on the same work, and prints the table.

Install scripts/peers/requirements.txt first, and run it on an idle machine.
"""

import argparse
import importlib
import json
import os
import subprocess
import warnings
from dataclasses import asdict, fields
from pathlib import Path

from work import Work

MODULES = {
    "ngram": "ngrams",
    "profiler": "ngrams",
    "bigru": "networks",
    "hierarchical": "networks",
    "vectors": "vectors",
    "bert-score": "encoders",
    "bert-train": "encoders",
}
MINI_LM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CARGO_RUN = ["cargo", "run", "--quiet", "--release", "--package", "aggro-benches", "--"]


def our_figures(program: list[str], job: str, work: Work) -> dict[str, tuple[float, str]]:
    options = asdict(work)
    if job.startswith("bert") and not Path(work.encoder).is_dir():
        files = ["*.json", "model.safetensors"]
        hub = importlib.import_module("huggingface_hub")
        options["encoder"] = hub.snapshot_download(work.encoder, allow_patterns=files)
    command = [*program, str(options.pop("data").resolve()), job]
    command += [f"--{name}={value}" for name, value in options.items() if value]
    lines = subprocess.check_output(command, cwd=Path(__file__).parent).splitlines()
    return {line["job"]: (line["value"], line["unit"]) for line in map(json.loads, lines)}


def amount(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(MODULES)} (default: all)")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--tweets", default="mex-a3t-2020", choices=["mex-a3t-2020", "offendes"])
    parser.add_argument("--feeds", default="pan19-en", choices=["pan19-en", "pan19-es"])
    parser.add_argument("--hidden", type=int, help="units in a recurrent layer")
    parser.add_argument("--dim", type=int, help="values in a word vector")
    parser.add_argument("--encoder", default=MINI_LM)
    parser.add_argument("--measure", help="the built `measure` program (default: build it)")
    arguments = parser.parse_args()
    work = Work(*(getattr(arguments, field.name) for field in fields(Work)))
    program = [arguments.measure] if arguments.measure else CARGO_RUN
    # The peers read this as they are imported, which is why that waits until now.
    os.environ["OMP_NUM_THREADS"] = str(work.threads)
    warnings.simplefilter("ignore")

    print("| Job | Ours | Peer | The peer's | Times as fast |\n|---|--:|---|--:|--:|")
    for name in arguments.jobs or MODULES:
        peers = getattr(importlib.import_module(MODULES[name]), name.replace("-", "_"))
        ours = our_figures(program, name, work)
        for job, peer, theirs in peers(work):
            value, unit = ours[job]
            ratio = value / theirs if unit.endswith("/s") else theirs / value
            cells = [job, f"{amount(value)} {unit}", peer, amount(theirs), f"{ratio:.2f}"]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
