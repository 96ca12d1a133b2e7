"""Find and run a small ONNX embedding model. Only `--semantic` imports this."""

import hashlib
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.hashing import digest
from skillfolio.routing.entries import ListEntry
from skillfolio.text.display import shorten
from skillfolio.text.purpose import split_purpose
from skillfolio.workbench.cache import Cache

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# The extra `semantic` of pyproject.toml, by module.
EXTRA = {
    "huggingface_hub": "huggingface-hub>=1.0",
    "onnxruntime": "onnxruntime>=1.20",
    "tokenizers": "tokenizers>=1.0,<2",
}
_TOKENIZER = "tokenizer.json"
_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_WHAT_IT_TAKES = f"Give --model a folder, or owner/name on the hub, with {_TOKENIZER} and model.onnx (or in onnx/)."


class ModelFiles(NamedTuple):
    name: str
    graph: Path
    tokenizer: Path


class MissingExtra(SkillfolioError):
    code = Failure.TOOL_UNAVAILABLE.value

    def __init__(self, fault: str) -> None:
        command = shlex.join([sys.executable, "-m", "pip", "install", *EXTRA.values()])
        super().__init__(
            f"--semantic needs the optional extra `semantic`, and {fault}.",
            f"Add its libraries to this environment:\n  {command}\n"
            "Or install skillfolio with it, from a checkout:\n  pip install '.[semantic]'",
        )


def require_extra() -> None:
    if missing := [module for module in EXTRA if find_spec(module) is None]:
        raise MissingExtra(f"this Python lacks {', '.join(missing)}")


def find_model(name: str, progress: Callable[[str], None]) -> ModelFiles:
    folder = Path(os.path.expanduser(name))
    if os.path.isdir(folder):
        found = _files(name, lambda file: folder / file if (folder / file).is_file() else None)
    elif _HUB_NAME.fullmatch(name):
        found = _from_hub(name, progress)
    else:
        raise SkillfolioError(f"The model {name} is neither a folder nor a name on the hub.", _WHAT_IT_TAKES)
    if found is None:
        raise SkillfolioError(f"{name} does not hold an ONNX model with its tokenizer.", _WHAT_IT_TAKES)
    return found


def _files(name: str, get: Callable[[str], Path | None]) -> ModelFiles | None:
    tokenizer = get(_TOKENIZER)
    graph = tokenizer and next(filter(None, map(get, _GRAPHS)), None)
    return ModelFiles(name, graph, tokenizer) if graph and tokenizer else None


def _from_hub(name: str, progress: Callable[[str], None]) -> ModelFiles | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    def kept(file: str) -> Path | None:
        path = try_to_load_from_cache(name, file)
        return Path(path) if isinstance(path, str) else None

    def fetched(file: str) -> Path | None:
        progress(f"Downloading {name}")
        try:
            return Path(hf_hub_download(name, file))
        except errors.RemoteEntryNotFoundError:
            return None

    try:
        # Once it is here, the network is left alone.
        return _files(name, kept) or _files(name, fetched)
    # The hub's errors and those of its HTTP client share no narrower base.
    except Exception as error:
        raise StageFailure(
            Failure.TOOL_UNAVAILABLE,
            f"The model {name} is no folder, and could not be downloaded ({type(error).__name__}).",
            "Check its name and the network, or give --model a folder.",
        ) from None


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
