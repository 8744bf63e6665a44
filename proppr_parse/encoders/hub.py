"""Reading a Hugging Face model from a folder or from huggingface.co."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import torch
import transformers
from tokenizers import Tokenizer

from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)

_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


@contextmanager
def quiet() -> Iterator[None]:
    """Transformers would report each unused weight, and draw a bar for reading the others."""
    settings = transformers.utils.logging
    verbosity, bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if bars:
            settings.enable_progress_bar()


class DownloadError(InputError):
    """The hub could not be reached, or lacks the model."""


@quiet()
def load_pretrained(name: str) -> tuple[Any, Any, set[str]]:
    """The tokenizer, the model and its missing weights. Only a model not yet here is downloaded."""
    if Path(name).is_dir():
        return _read(name, local=True)
    if Path(name).is_absolute() or name.startswith("."):
        raise FileNotFoundError("there is no such folder")
    # Given a name, even with `local_files_only`, the hub's client may call home.
    if isinstance(config := hub.try_to_load_from_cache(name, "config.json"), str):
        with suppress(OSError, ValueError):  # an interrupted download
            return _read(str(Path(config).parent), local=True)
    log.info("Downloading %s from %s, once", name, hub.constants.ENDPOINT)
    try:
        # Transformers would try each of its files several times before it told of a silent hub.
        url = hub.hf_hub_url(name, "config.json")
        hub.get_hf_file_metadata(url, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    except Exception as error:  # proxies, sockets, TLS and the hub each fail in their own way
        raise _download_error(name, error) from error
    try:
        with _downloading():
            return _read(name, local=False)
    except OSError as error:
        raise _download_error(name, error) from error


@contextmanager
def _downloading() -> Iterator[None]:
    """With a bar where notices are wanted, a time limit on each request, and no conversion of `.bin` weights.

    That conversion runs in a thread, which downloads the weights again and delays the exit.
    """
    client, unset = hub.get_session(), _NO_CONVERSION not in os.environ
    timeout, client.timeout = client.timeout, hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
    os.environ.setdefault(_NO_CONVERSION, "1")
    if log.isEnabledFor(logging.INFO) and not hub.constants.HF_HUB_DISABLE_PROGRESS_BARS:
        hub.utils.enable_progress_bars()
    try:
        yield
    finally:
        client.timeout = timeout
        if unset:
            del os.environ[_NO_CONVERSION]


def _download_error(name: str, error: BaseException) -> DownloadError:
    while error.__cause__ is not None:
        error = error.__cause__
    place, cause = hub.constants.ENDPOINT, str(error).strip().partition("\n")[0]
    if getattr(getattr(error, "response", None), "status_code", None) in (401, 404):
        return DownloadError(f"{name} is no folder here, and no public model on {place}")
    return DownloadError(
        f"cannot download {name} from {place} ({type(error).__name__}: {cause}). Where that hub is out of "
        "reach, set HF_ENDPOINT to a mirror's address, or name a folder that holds the model"
    )


def read_pretrained(name: str) -> tuple[str, Any]:
    """The tokenizer, as JSON, and the model of a folder or of huggingface.co."""
    try:
        tokenizer, model, _ = load_pretrained(name)
        subwords = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    except DownloadError:
        raise
    except Exception as error:  # each file format and architecture fails in its own way
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot use {name}: it is no file, and no encoder in a folder or on huggingface.co ({cause})"
        ) from error
    subwords.no_padding()
    subwords.no_truncation()
    return subwords.to_str(), model


def config_of(model: Any) -> dict[str, Any]:
    return json.loads(model.config.to_json_string(use_diff=False)) | {"_name_or_path": ""}


@quiet()
def untrained_model(config: dict[str, Any], attention: str | None = "eager") -> Any:
    """With no `attention` named, it is the fastest that the architecture has."""
    return transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**config), attn_implementation=attention, dtype=torch.float32
    )


def _read(name: str, local: bool) -> tuple[Any, Any, set[str]]:
    options: dict[str, Any] = {"local_files_only": local, "trust_remote_code": False}
    model, report = transformers.AutoModel.from_pretrained(
        name, attn_implementation="eager", dtype=torch.float32, output_loading_info=True, **options
    )
    missing = set(report["missing_keys"])
    if needed := sorted(key for key in missing if "pooler" not in key):
        raise ValueError(f"its weights lack {needed[0]}")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, split_special_tokens=True, **options)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer has no vocabulary")
    return tokenizer, model.eval(), missing
