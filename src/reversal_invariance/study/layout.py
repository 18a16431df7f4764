"""The paths at which users find a study's results. docs/tables.md lists them."""

from pathlib import Path


class Layout:
    def __init__(self, root: str) -> None:
        self.root = root
        self.config = f"{root}/config.json"
        self.provenance = f"{root}/provenance.json"
        self.pretrained_provenance = f"{root}/provenance-pretrained.json"
        self.answer = f"{root}/answer.txt"
        self.report = f"{root}/report.html"
        self.earlier = Path(root, "earlier")
        self.parts = Path(root, "parts")

    def table(self, name: str) -> str:
        return f"{self.root}/tables/{name}.csv"

    def latex(self, name: str) -> str:
        return f"{self.root}/latex/{name}.tex"

    def claim(self, experiment: str) -> str:
        return f"{self.root}/experiments/{experiment}.csv"

    def incomplete(self, name: str) -> str:
        return f"{self.root}/incomplete/{name}.csv"

    def part(self, index: str, count: str) -> str:
        return f"{self.parts}/{index}-of-{count}.zip"

    def figure(self, name: str, suffix: str) -> str:
        return f"{self.root}/figures/{name}.{suffix}"

    def log(self, rule: str, *wildcards: str) -> str:
        """With Snakemake's wildcards in braces."""
        return "/".join([f"{self.root}/logs/{rule}", *(f"{{{w}}}" for w in wildcards)]) + ".log"

    def corpus(self, corpus: str, level: str = "") -> Path:
        """`level` names the settings that are not at the study's first values."""
        return Path(self.root, "corpora", corpus, level)

    def tokenizers(self, corpus: str, pairing: str, level: str = "") -> Path:
        return Path(self.root, "tokenizers", corpus, pairing, level)

    def windows(self, corpus: str, pairing: str, context: int) -> Path:
        return Path(self.root, "windows", corpus, pairing, f"context{context}")

    def cell(self, labels: dict[str, object], level: str = "", under: str = "runs") -> Path:
        names = labels | {"positions": labels["positions"] or "own"}
        cell = "{corpus}/{pairing}/{size}/{positions}/context{context}".format_map(names)
        return Path(self.root, under, cell, level)
