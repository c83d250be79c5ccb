"""Times the `aggro` command whole, from process start, on small and large inputs."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from work import Work, seconds


def peak_megabytes(command: list[str]) -> float:
    """By GNU time: a child of this process would inherit its high-water mark."""
    timed = ["/usr/bin/time", "--format=%M", *command]
    ended = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(ended.stderr.split()[-1]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("aggro", type=Path, help="the built command")
    parser.add_argument("models", type=Path, nargs="*", help="detectors, after the embedded one")
    arguments = parser.parse_args()
    texts, _ = Work(arguments.data, 1, "offendes", "", None, None, "").read_tweets()
    texts = [" ".join(text.split()) for text in texts[:5000]]
    words = " ".join(texts).split()
    inputs = {
        "1 comment": texts[:1],
        "5,000": texts,
        "50,000": texts * 10,
        "10 of 3,000 words": [" ".join(words[:3_000])] * 10,
        "10 of 30,000 words": [" ".join(words[:30_000])] * 10,
    }

    print("| Model |", " | ".join(inputs), "| 50,000 on two threads |")
    print("|---|" + "--:|" * (len(inputs) + 1))
    with tempfile.TemporaryDirectory() as folder:
        runs = []
        for number, lines in enumerate(inputs.values()):
            path = Path(folder, f"{number}.txt")
            path.write_text("\n".join(lines) + "\n", "utf-8")
            runs.append([str(path), "--threads=1"])
        runs.append([runs[2][0], "--threads=2"])

        def cell(command: list[str]) -> str:
            memory = peak_megabytes(command)
            time = seconds(1, lambda: subprocess.check_call(command, stdout=subprocess.DEVNULL))
            return f"{time * 1000:,.0f} ms, {memory:.0f} MB"

        for model in [None, *arguments.models]:
            predict = [os.fspath(arguments.aggro), "predict"] + [f"--model={model}"] * bool(model)
            cells = [cell(predict + run) for run in runs]
            print("|", model.stem if model else "embedded", "|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
