"""Finding an embedding model, in a folder or on the Hugging Face hub."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure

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
