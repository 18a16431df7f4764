"""Where a study's results go, and the columns of each table. docs/tables.md explains them."""

CELL = {"corpus": str, "pairing": str, "size": str, "positions": str, "context": int}
_RUN = CELL | {"seed": int, "direction": str}
_INTERVAL = {"ci_low": float, "ci_high": float}
_SEEDS = {"seeds": int, "seeds_lost": int}
_ESTIMATE = _INTERVAL | {"se": float, "df": float}
LOSS = {"objective": str, "weight": float}
# What one number of an experiment is about. A task leaves empty the keys that it has no use for.
QUESTION: dict[str, type] = dict.fromkeys(("task", "condition", "reading", "facts", "order"), str)
QUESTION |= {"length": int, "measure": str}
_TRUTH = {"entropy_rate": float, "divergence": float}
_ANSWER = {"value": float, "chance": float, "questions": int}
_EXAMINED = QUESTION | LOSS | {"seed": int, "block": int, "steps": int, "status": str}
_EXAMINED |= _ANSWER | _TRUTH
_POOLED = {"measure": str, "value": float} | _INTERVAL | {"chance": float} | _SEEDS

# Each experiment on a hypothesis, with its claim. Its target and tables take its name.
HYPOTHESES = {
    "reversal-curse": "reversal-curse",
    "reasoning-order": "reasoning-order",
    "objectives": "directional-objective",
}

TABLES: dict[str, dict[str, type]] = {
    "corpora": {
        "corpus": str,
        "documents": int,
        "bytes": int,
        "empty_documents": int,
        "duplicate_documents": int,
        "sha256": str,
        "reversal": str,
        "documents_not_involution": int,
        "word_bytes": float,
        "synthetic": str,
        "entropy_rate": float,
        "divergence": float,
        "simulation_error": float,
    },
    "tokenizers": {
        "corpus": str,
        "pairing": str,
        "vocab_size": int,
        "vocab_overlap": float,
        "documents_stable": float,
        "tokens_stable": float,
        "documents": int,
        "bytes_per_token_forward": float,
        "bytes_per_token_reversed": float,
        "reversal": str,
    },
    "runs": _RUN
    | {
        "parameters": int,
        "tokens_seen": int,
        "bits_per_byte": float,
        "status": str,
        "epochs": float,
        "device": str,
        "recipe": str,
        "reversal": str,
    }
    | LOSS,
    "curves": _RUN | {"step": int, "tokens_seen": int, "bits_per_byte": float},
    "gaps": CELL
    | {
        "seeds": int,
        "gap_pct": float,
        "ci_low": float,
        "ci_high": float,
        "verdict": str,
        "seeds_lost": int,
        "sd_pct": float,
        "margin_pct": float,
        "p_difference": float,
        "p_equivalence": float,
        "beyond_margin": bool,
        "detectable_pct": float,
        "seeds_needed": int,
        "recipe": str,
        "reversal": str,
    }
    | LOSS,
    "invariance": {
        "check": str,
        "positions": str,
        "residual": float,
        "loss_difference": float,
        "weights": str,
        "head": str,
        "length": int,
        "windows": int,
        "corpus": str,
        "pairing": str,
        "size": str,
        "context": int,
        "seed": int,
    },
    "causal": CELL
    | {
        "seed": int,
        "forward_bits_per_byte": float,
        "mapped_bits_per_byte": float,
        "reversed_bits_per_byte": float,
    },
    "landscapes": {"quantity": str, "reading": str, "positions": str, "residual": float},
    "paths": {"positions": str, "reading": str, "step": int, "loss": float, "distance": float},
    "slices": {"positions": str, "reading": str, "offset": float, "loss": float},
    "pairings": CELL
    | {"seeds": int, "gap_pct": float, "exact_gap_pct": float, "added_pct": float}
    | {"same_size": bool}
    | _INTERVAL,
    "violations": {
        "corpus": str,
        "pairing": str,
        "cause": str,
        "tokens": int,
        "share": float,
        "examples": str,
    },
    "convergence": {
        "corpus": str,
        "pairing": str,
        "vocab_asked": int,
        "training_bytes": int,
        "vocab_size": int,
        "vocab_overlap": float,
        "tokens_stable": float,
        "lines_stable": float,
        "lines": int,
        "extra_tokens_pct": float,
    },
    "twins": CELL | {"seed": int, "bits_per_byte": float, "status": str},
    "null": CELL
    | {"seeds": int, "gap_pct": float}
    | _INTERVAL
    | {"verdict": str, "seeds_lost": int, "sd_pct": float},
    "bands": CELL | {"step": int, "seeds": int, "gap_pct": float} | _INTERVAL,
    "window_gaps": CELL | {"first": int, "last": int, "gap_pct": float} | _INTERVAL | _SEEDS,
    "floors": CELL
    | {"direction": str, "entropy_rate": float, "divergence": float, "nats": float}
    | _ESTIMATE
    | {"excess": float, "excess_se": float, "excess_df": float}
    | _SEEDS,
    "entropy": {
        "corpus": str,
        "unit": str,
        "direction": str,
        "order": int,
        "block": float,
        "conditional": float,
        "optimum": float,
        "seen_once": float,
        "reliable": bool,
        "truth": float,
    },
    "divergence": {"corpus": str, "unit": str, "estimator": str, "order": int, "nats": float}
    | _INTERVAL
    | {"truth": float, "reliable": bool, "unseen_mass": float, "uncorrected": float}
    | _ESTIMATE
    | CELL
    | _SEEDS,
    "patterns": {
        "corpus": str,
        "unit": str,
        "pattern": str,
        "count": int,
        "reversed_count": int,
        "nats": float,
    },
    "learning_rates": CELL | {"factor": float, "bits_per_byte": float, "best": bool},
    "reversal_curse": {"condition": str, "reading": str, "facts": str, "order": str} | _POOLED,
    "reversal_curse_runs": _EXAMINED,
    "reasoning_order": {"task": str, "condition": str, "length": int} | _POOLED,
    "reasoning_order_runs": _EXAMINED,
    "objectives": LOSS
    | QUESTION
    | _POOLED
    | {"steps": int, "difference": float, "difference_low": float, "difference_high": float}
    | _TRUTH,
    "objectives_runs": _EXAMINED,
    "claims": {"claim": str, "statement": str, "verdict": str, "evidence": str},
}


def tables_of(experiment: str) -> list[str]:
    """An experiment's means over seeds, and its runs."""
    return [experiment.replace("-", "_") + suffix for suffix in ("", "_runs")]


# The other tables have a target of their own.
_OPTIONAL = {"learning_rates", *(table for name in HYPOTHESES for table in tables_of(name))}
STUDY_TABLES = [name for name in TABLES if name not in _OPTIONAL]

LATEX_TABLES = ("claims", "gaps", "tokenizers", "reversal_curse", "reasoning_order", "objectives")

HYPOTHESIS_FIGURES = {
    "reversal-curse": ("reversal-curse",),
    "reasoning-order": ("reasoning-order",),
    "objectives": ("objectives", "objective-terms"),
}
FIGURES = (
    "learning-curves",
    "gaps",
    "curve-gaps",
    "gap-by-position",
    "gap-by-context",
    "published-gaps",
    "controls",
    "tokenizer-stability",
    "tokenizer-convergence",
    "tokenizer-violations",
    "invariance",
    "causal-reading",
    "optimiser-paths",
    "loss-slices",
    "entropy",
    "divergence",
    "calibration",
    "fixed-entropy",
)

_CELL_FOLDER = "{corpus}/{pairing}/{size}/{positions}/context{context}"


class Layout:
    """Path patterns, with Snakemake's wildcards in braces."""

    def __init__(self, study: str) -> None:
        self.root = root = f"results/{study}"
        self.config = f"{root}/config.json"
        self.provenance = f"{root}/provenance.json"
        self.manifest = f"{root}/corpora/{{corpus}}/manifest.json"
        self.reversal = f"{root}/corpora/{{corpus}}/reversal.json"
        self.convergence = f"{root}/tokenizers/{{corpus}}/convergence.json"
        self.alignment = f"{root}/tokenizers/{{corpus}}/{{pairing}}/alignment.json"
        self.stability = f"{root}/tokenizers/{{corpus}}/{{pairing}}/stability.json"
        self.metrics = self._run("metrics.json")
        self.twin = self._run("twin.json")
        self.trial = f"{root}/tuning/{_CELL_FOLDER}/factor{{factor}}.json"
        self.kgrams = f"{root}/measurements/{{corpus}}/{{unit}}.json"
        self.losses = f"{root}/measurements/{_CELL_FOLDER}.json"
        self.checks = f"{root}/checks/{_CELL_FOLDER}.json"
        self.random_checks = f"{root}/checks/random-weights.json"
        self.examined = (
            f"{root}/experiments/{{task}}/{{condition}}/{{objective}}/weight{{weight}}"
            "/seed{seed}.json"
        )
        self.verdicts = f"{root}/verdicts.html"
        self.report = f"{root}/report.html"

    def _run(self, name: str) -> str:
        return f"{self.root}/runs/{_CELL_FOLDER}/seed{{seed}}/{name}"

    def documents(self, direction: str) -> str:
        return f"{self.root}/corpora/{{corpus}}/{direction}/documents.parquet"

    def tokenizer(self, direction: str) -> str:
        return f"{self.root}/tokenizers/{{corpus}}/{{pairing}}/{direction}.json"

    def windows(self, name: str = "manifest.json") -> str:
        return f"{self.root}/windows/{{corpus}}/{{pairing}}/context{{context}}/{name}"

    def weights(self, direction: str) -> str:
        return self._run(f"{direction}.safetensors")

    def table(self, name: str) -> str:
        return f"{self.root}/tables/{name}.csv"

    def latex(self, name: str) -> str:
        return f"{self.root}/latex/{name}.tex"

    def claim(self, experiment: str) -> str:
        return f"{self.root}/experiments/{experiment}.csv"

    def incomplete(self, name: str) -> str:
        return f"{self.root}/incomplete/{name}.csv"

    def figure(self, name: str, suffix: str) -> str:
        return f"{self.root}/figures/{name}.{suffix}"

    def log(self, rule: str, *wildcards: str) -> str:
        return "/".join([f"{self.root}/logs/{rule}", *(f"{{{w}}}" for w in wildcards)]) + ".log"
