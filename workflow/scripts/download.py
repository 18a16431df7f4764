from reversal_invariance.store.downloads import fetch
from reversal_invariance.store.files import write_record
from reversal_invariance.store.hub import TOKENIZER, Repository
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import MANIFEST, DownloadRequest
from reversal_invariance.study.command import run
from reversal_invariance.tokenization.external import read_external


def main(study: str, request: DownloadRequest) -> None:
    """Fetch a published tokenizer or model, and pin its commit and its files."""
    manifest = fetch(request)
    file = Repository(request.place, manifest["revision"]).file(TOKENIZER)
    manifest["vocab_size"] = read_external(file, leading_space=True).get_vocab_size()
    write_record(Store(study).file(request, MANIFEST), manifest)


if __name__ == "__main__":
    run(main)
