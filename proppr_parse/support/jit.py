"""How this project compiles and caches its Numba kernels.

Three things differ from `numba.njit(cache=True)`:

- A cached kernel is rebuilt when a project module that it imports changes, so kernels may share
  helpers across files. Constants must be reached through their module (`op.JUMP`) to be tracked.
  It is also rebuilt when its file is damaged.
- The user is told once when compilation starts, and once if no cache folder is writable.
- Kernels cannot allocate. Without Numba's reference counts, threads share arrays at no cost, and
  a cached kernel loads without Numba's compiler being set up, which saves 0.3 s a process.
"""

from __future__ import annotations

import gc
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile

from proppr_parse.support.inlining import LeanCompiler, register_helper

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])

# `np.int64` for kernels, typed as the plain integer that it is there.
int64 = cast(Callable[[Any], int], np.int64)

_CONFIG: Any = numba.config  # its settings are made at run time
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SEAL_SIZE = hashlib.sha256().digest_size
_NO_CACHE = (
    "No cache folder is writable, so every run compiles. "
    "Set NUMBA_CACHE_DIR and PROPPR_PARSE_CACHE to one that is."
)
_said: set[str] = set()
_signatures: dict[tuple[Any, ...], Any] = {}


def kernel(function: Function) -> Function:
    """A function that Python calls: compiled on first use, cached on disk, run without the GIL."""
    dispatcher = numba.njit(**_OPTIONS, pipeline_class=_KernelCompiler)(function)
    if not _CONFIG.DISABLE_JIT:
        try:
            dispatcher._cache = _KernelCache(function)
        except RuntimeError:
            _say_once(_NO_CACHE)
    return cast(Function, dispatcher)


def runs_uncached() -> bool:
    """Whether the user has been told that no cache folder is writable, which covers all caches."""
    return _NO_CACHE in _said


def inline(function: Function) -> Function:
    """A helper that kernels call, with positional arguments. It is inlined, so many arrays pass for free."""
    register_helper(function, _OPTIONS)
    return function


class _KernelCompiler(LeanCompiler):
    def compile_extra(self, func: Any) -> Any:
        """Searching the compiler's many objects for garbage would take a tenth of its time."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            with _typing_each_call_once(self.state.typingctx):
                return super().compile_extra(func)
        finally:
            if was_collecting:
                gc.enable()


@contextmanager
def _typing_each_call_once(context: Any) -> Iterator[None]:
    """Numba tries dozens of templates at each `a[i]` or `a + b`, in each round of inference."""
    resolve = context.resolve_function_type

    def remembering(function: Any, args: Any, keywords: Any) -> Any:
        if keywords or not all(isinstance(each, numba.types.Type) for each in args):
            return resolve(function, args, keywords)
        call = function, *args
        if _signatures.get(call) is None:
            _signatures[call] = resolve(function, args, keywords)
        return _signatures[call]

    context.resolve_function_type = remembering
    try:
        yield
    finally:
        context.resolve_function_type = resolve


class _SealedFiles(IndexDataCacheFile):
    """One file for each compiled signature, sealed with a digest of its content and of the source.

    Numba writes an index before the code that it points to, so a run that starts or is killed in
    between would take old code for new.
    """

    def __init__(self, folder: str, stem: str, source_digest: str) -> None:
        super().__init__(folder, stem, source_digest)
        self._stem = Path(folder, stem)
        self._origin = f"{source_digest} {numba.__version__}".encode()

    def save(self, key: Any, data: Any) -> None:
        content = self._dump(data)
        with self._open_for_write(self._file(key)) as stream:
            stream.write(self._seal(content) + content)

    def load(self, key: Any) -> Any:
        try:
            stored = self._file(key).read_bytes()
        except OSError:
            return None
        seal, content = stored[:_SEAL_SIZE], stored[_SEAL_SIZE:]
        return pickle.loads(content) if seal == self._seal(content) else None

    def _file(self, key: Any) -> Path:
        return Path(f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc")

    def _seal(self, content: bytes) -> bytes:
        return hashlib.sha256(self._origin + content).digest()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = _source_digest(function.__module__)
        self._cache_file = _SealedFiles(self.cache_path, self._impl.filename_base, digest)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # Code built with NUMBA_BOUNDSCHECK=1 gets files of its own.
        return sig, codegen.magic_tuple(), bool(_CONFIG.BOUNDSCHECK)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if _CONFIG.BOUNDSCHECK:
            target_context.refresh()
        compiled = self._load_overload(sig, target_context)
        if compiled is None:
            _say_once("Compiling the engine's parts that this needs: once, in under a minute.")
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            _say_once(
                f"The compiled engine could not be cached ({error.strerror}), so the next run compiles too."
            )


@cache
def _source_digest(module_name: str) -> str:
    """A digest of a module's source and of every project module that it reaches through its globals."""
    reached, waiting = set(), [module_name]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            homes = map(_home, list(vars(sys.modules[name]).values()))
            waiting += [home for home in homes if home.startswith(module_name.partition(".")[0] + ".")]
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in sorted(reached))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


def _home(value: object) -> str:
    return value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))


def _say_once(notice: str) -> None:
    if notice not in _said:
        _said.add(notice)
        log.warning(notice)
