"""Do the two tokenizers converge as their training text grows?"""

from collections.abc import Iterator, Sequence

from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.alignment import align
from reversal_invariance.tokenization.pairings import PAIRINGS, Lesson, reaches
from reversal_invariance.tokenization.settings import PAIRINGS_OF_REVERSAL
from reversal_invariance.tokenization.stability import measure_stability


def sweep_vocabularies(
    lesson: Lesson, aligning: Sequence[str], held_out: Sequence[str], vocab_sizes: Sequence[int]
) -> Iterator[Record]:
    """Stability on held-out lines, for each pairing and vocabulary learned from `lesson`.

    A vocabulary that the text is too small to fill gets a row without measurements.
    """
    lines = [line for text in held_out for line in text.split("\n") if line.strip()]
    training_bytes = sum(len(text.encode()) for text in lesson.texts)
    baseline: dict[int, float] = {}
    for pairing in PAIRINGS_OF_REVERSAL[lesson.reversal]:
        pairs = PAIRINGS[pairing](lesson, vocab_sizes)
        for size, pair in zip(vocab_sizes, pairs, strict=True):
            row: Record = {
                "pairing": pairing,
                "vocab_asked": size,
                "training_bytes": training_bytes,
            }
            if reaches(pair) >= size:
                row |= measure_stability(pair, align(pair, aligning), [lines])
                row |= {"lines": row["documents"], "lines_stable": row["documents_stable"]}
                compression = row["bytes_per_token_forward"]
                if pairing != "exact":
                    baseline[size] = compression
                if size in baseline and pair.vocab_size == size:
                    row["extra_tokens_pct"] = 100 * (baseline[size] / compression - 1)
            yield row
