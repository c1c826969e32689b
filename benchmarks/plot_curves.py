"""Draws the JSON lines of active_learning.py and setfit_loop.py as an SVG, and prints their means as tables.

python benchmarks/plot_curves.py RESULTS.jsonl... --out docs/curves.svg [--corpora ...]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

TITLES = {"conll04": "CoNLL04", "semeval": "SemEval", "crossre-ai": "CrossRE AI", "crossre-music": "CrossRE music"}
# By strategy, and whether the few-shot model is retrained.
LINES = {
    ("mixed", True): ("Relmark", "#1d4ed8", "-"),
    ("mixed", False): ("Relmark, quick learner alone", "#1d4ed8", "--"),
    ("random", False): ("the same with random cards", "#6b7280", ":"),
    ("setfit", False): ("SetFit, uncertainty sampling", "#c2410c", "-"),
}


def read_runs(paths: list[Path]) -> dict[str, dict[tuple, list[dict]]]:
    runs = defaultdict(lambda: defaultdict(list))
    for line in (line for path in paths for line in path.read_text().splitlines()):
        if "f1" in (run := json.loads(line)):
            runs[run["corpus"]][run["strategy"], run.get("retrain", False)].append(run["f1"])
    return runs


def main(options: argparse.Namespace) -> None:
    runs, count = read_runs(options.results), len(options.corpora)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "relmark", "font.family": "sans-serif"})
    figure, grid = plt.subplots(-(-count // 2), 2, figsize=(8, 0.6 + 1.35 * count), layout="constrained")
    for axes, corpus in zip(grid.flat, options.corpora, strict=False):
        for key, (name, colour, style) in LINES.items():
            if curves := runs[corpus][key]:
                labels, scores = list(map(int, curves[0])), np.array([list(curve.values()) for curve in curves])
                low, mean, high = scores.min(axis=0), scores.mean(axis=0), scores.max(axis=0)
                axes.plot(labels, mean, style, color=colour, label=name, marker=".")
                axes.fill_between(labels, low, high, color=colour, alpha=0.12, linewidth=0)
                cells = (f"{n}: {m:.1f} ({a}-{b})" for n, m, a, b in zip(labels, mean, low, high, strict=True))
                print(corpus, name, f"{len(curves)} seeds", *cells, sep=" | ")
        axes.set(title=TITLES[corpus], xlabel="labels", ylabel="F1", ylim=(0, None), xlim=(0, 820))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*grid.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(options.out, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--corpora", nargs="+", default=list(TITLES), choices=TITLES)
    main(parser.parse_args())
