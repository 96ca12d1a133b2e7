"""Closeness of meaning, by a small ONNX model that runs here. Only `--semantic` imports this."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.hashing import digest
from skillfolio.routing.entries import ListEntry
from skillfolio.routing.model_files import MissingExtra, ModelFiles
from skillfolio.text.display import shorten
from skillfolio.text.purpose import split_purpose
from skillfolio.workbench.cache import Cache

Vectors = NDArray[np.float32]

_MOST_TOKENS = 256
_MOST_CHARACTERS = 4000


class Embedder:
    def __init__(self, files: ModelFiles) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError as error:
            raise MissingExtra(f"a library does not load ({error})") from None
        if not hasattr(Tokenizer, "compile"):
            raise MissingExtra("this tokenizers is too old")
        onnxruntime.disable_telemetry_events()
        self._name = files.name
        self.sha256 = digest([_file_hash(files.graph), _file_hash(files.tokenizer)])
        options = onnxruntime.SessionOptions()
        # Sums then come out the same on any number of cores.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        with self._blaming_the_model():
            settings = orjson.loads(files.tokenizer.read_bytes()) | {"padding": None, "truncation": None}
            self._tokenizer = Tokenizer.from_str(orjson.dumps(settings).decode()).compile()
            self._graph = onnxruntime.InferenceSession(str(files.graph), options, providers=["CPUExecutionProvider"])

    @contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        try:
            yield
        # Both libraries raise plain exceptions.
        except Exception as error:
            cause = f"{self._name} does not work as an embedding model ({shorten(str(error), 200)})."
            raise SkillfolioError(cause, "Download it again, or give --model another.") from None

    def embed(self, text: str) -> Vectors:
        """Of length 1. One text at a time, since a quantized model's answer depends on the rest of its batch."""
        with self._blaming_the_model():
            tokens = list(self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids)
            ids = np.array([tokens[:-1][: _MOST_TOKENS - 1] + tokens[-1:]], dtype=np.int64)
            known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            output = self._graph.run(None, {entry.name: known[entry.name] for entry in self._graph.get_inputs()})[0][0]
            vector = np.atleast_2d(output).mean(axis=0)
        return np.asarray(vector / (np.linalg.norm(vector) or 1), dtype=np.float32)


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _text(entry: ListEntry) -> str:
    """Without its exclusions, which a model would take for its subject."""
    return f"{re.sub('[-_]', ' ', entry.skill.name)}: {split_purpose(entry.skill.description).stated}"


class Meanings:
    """Of a list of skills. Their vectors are cached by the hash of model and text; a request's never is."""

    def __init__(
        self, embedder: Embedder, entries: Sequence[ListEntry], cache: Cache, progress: Callable[[str], None]
    ) -> None:
        self._embedder = embedder
        texts = [_text(entry) for entry in entries]
        keys = {text: digest([embedder.sha256, text]) for text in texts}
        known, new = dict(cache.read(keys.values())), {}
        progress("Embedding descriptions")
        try:
            for text, key in keys.items():
                if key not in known:
                    known[key] = new[key] = embedder.embed(text).tobytes()
        finally:
            cache.write(new)
        self.embedded = len(new)
        self._vectors = np.array([np.frombuffer(known[keys[text]], np.float32) for text in texts])

    def closeness(self, prompt: str) -> list[float]:
        """A cosine for each entry."""
        if not self._vectors.size:
            return []
        return [round(float(cosine), 4) for cosine in self._vectors @ self._embedder.embed(prompt)]
