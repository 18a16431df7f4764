"""The files of a published model or tokenizer, from the Hugging Face Hub or from disk.

Only JSON and safetensors files are ever asked for, so no pickle or code is.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import Record

TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
# What `Model.export` says of a model's direction.
NOTE = "direction.json"
_WEIGHTS = "model.safetensors"
_INDEX = f"{_WEIGHTS}.index.json"
_LIMIT_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "max_target_positions")


def is_on_disk(place: str) -> bool:
    return place.startswith((".", "/", "~")) or Path(place).exists()


def read_json(file: Path) -> Record:
    try:
        found = json.loads(file.read_bytes())
    except ValueError as error:
        raise StudyError(f"{file} is not valid JSON: {error}.") from None
    if not isinstance(found, dict):
        raise StudyError(f"{file} holds no JSON object.")
    return found


@contextmanager
def _explained(place: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise StudyError(
            f"{place} is gated. Accept its terms on the hub, and log in with `hf auth login`."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise StudyError(
            f"There is no folder {place}, and the hub has no such model. Check the name. A "
            "private model needs `hf auth login`."
        ) from None
    except errors.RevisionNotFoundError:
        raise StudyError(f"{place} has no revision {revision}. Correct `revision`.") from None
    except Exception as error:  # The client's many layers share no class of error.
        raise StudyError(
            f"Cannot get {place} from the hub, and it is not in the cache. Check the name and the "
            f"network, or name a folder that holds it. ({error.__cause__ or error})"
        ) from None


class Repository(NamedTuple):
    """`place` is a name on the hub or a folder. For a tokenizer it may be the file itself."""

    place: str
    revision: str | None = None

    def find(self, name: str) -> Path | None:
        """With a commit as `revision`, a file that is in the cache takes no network."""
        if is_on_disk(self.place):
            if not (root := Path(self.place).expanduser()).exists():
                raise StudyError(f"There is no {self.place} in {Path.cwd()}. Check the path.")
            file = root if name == TOKENIZER and root.is_file() else root / name
            return file if file.is_file() else None
        from huggingface_hub import (
            _CACHED_NO_EXIST,
            errors,
            hf_hub_download,
            try_to_load_from_cache,
        )

        with _explained(self.place, self.revision):
            try:
                return Path(hf_hub_download(self.place, name, revision=self.revision))
            except errors.RemoteEntryNotFoundError:
                return None
            except errors.LocalEntryNotFoundError as error:
                # A mirror's 404 may not say what is missing. The tokenizer is asked for first.
                response = getattr(error.__cause__, "response", None)
                if name != TOKENIZER and getattr(response, "status_code", None) == 404:
                    return None
                cached = try_to_load_from_cache(self.place, name, revision=self.revision)
                if cached is _CACHED_NO_EXIST:
                    return None
                raise

    def file(self, name: str) -> Path:
        if found := self.find(name):
            return found
        raise StudyError(
            f"{self.place} has no {name}. Load it with `transformers`, and name the folder that "
            "`save_pretrained` writes for its model and its tokenizer."
        )

    def pinned(self) -> "Repository":
        """At the commit that its revision now stands for. The cache names a folder after that."""
        tokenizer = self.file(TOKENIZER)
        return self._replace(revision=None if is_on_disk(self.place) else tokenizer.parent.name)

    def _weights(self) -> list[str]:
        if self.find(_WEIGHTS):
            return [_WEIGHTS]
        if not (index := self.find(_INDEX)):
            raise StudyError(
                f"{self.place} has no {_WEIGHTS}. Other formats are pickles, which can run code, "
                "and are not loaded. If you trust it, convert it with `save_pretrained`."
            )
        shards = sorted(set(read_json(index).get("weight_map", {}).values()))
        if any(Path(name).name != name or not name.endswith(".safetensors") for name in shards):
            raise StudyError(f"{index} names other files than safetensors in its own folder.")
        return [_INDEX, *shards]

    def names(self, weights: bool) -> list[str]:
        """The files that decide a tokenizer, or with `weights` a model's scores."""
        if not weights:
            return [TOKENIZER]
        return [TOKENIZER, CONFIG, *([NOTE] if self.find(NOTE) else []), *self._weights()]

    def check_context(self, context: int) -> None:
        config = read_json(self.file(CONFIG))
        config = config.get("text_config") or config
        for limit in (config.get(key) for key in _LIMIT_KEYS):
            if isinstance(limit, int) and 0 < limit < context:
                raise StudyError(
                    f"{self.place} reads at most {limit} tokens, and `grid.contexts` asks for "
                    f"{context}. Lower it."
                )
