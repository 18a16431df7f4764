from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.corpus.store import sample_documents
from reversal_invariance.storage import read_record
from reversal_invariance.tokenization.bpe import save_tokenizer
from reversal_invariance.tokenization.pairings import symbol_pair, train_tokenizers
from reversal_invariance.tokenization.settings import TokenizerSettings


def main(
    documents: Path,
    manifest: Path,
    pairing: str,
    unit: str,
    settings: TokenizerSettings,
    forward: Path,
    reversed: Path,
) -> None:
    """Train a pair of tokenizers on the training split."""
    corpus = read_record(manifest)
    if corpus["source"].get("synthetic"):
        pair = symbol_pair(corpus["alphabet"])
    else:
        texts = sample_documents(documents, ["train"], settings.training_mb)
        pair = train_tokenizers(pairing, texts, corpus["alphabet"], settings.vocab_size, unit)
    save_tokenizer(pair.forward, forward)
    save_tokenizer(pair.reversed, reversed)


if __name__ == "__main__":
    run(main)
