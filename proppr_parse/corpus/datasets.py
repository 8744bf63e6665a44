"""The public data sets: what the manifest says of them, where they lie, and installing them."""

from __future__ import annotations

import hashlib
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import yaml

from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.support.files import atomic_output, cache_folder, check_writable, read_text
from proppr_parse.support.resources import TREEBANK

log = logging.getLogger(__name__)

MANIFEST = TREEBANK / "manifest.yaml"
MANIFEST_VERSION = 1
TERMS_FILE = "TERMS.txt"

_TIMEOUT_SECONDS = 60
_RETRIES = 2


@dataclass(frozen=True, slots=True)
class DataFile:
    """A file that is downloaded from `path`, or cut as the range `trees` from the download `source`."""

    name: str
    sha256: str
    split: str | None = None
    path: str | None = None
    source: str | None = None
    trees: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    about: str
    folder: str
    address: str
    terms: str
    credit: str
    files: tuple[DataFile, ...]

    @property
    def location(self) -> Path:
        return data_folder() / self.folder

    @property
    def splits(self) -> dict[str, Path]:
        """Where each split lies once it is installed."""
        return {file.split: self.location / file.name for file in self.files if file.split}

    @property
    def installed(self) -> bool:
        return all(path.is_file() for path in self.splits.values())

    @property
    def notice(self) -> str:
        return f"{self.about}\nCredit: {self.credit}\nTerms: {self.terms}"


def data_folder() -> Path:
    """`$PROPPR_PARSE_DATA`, else the cache folder."""
    folder = os.environ.get("PROPPR_PARSE_DATA")
    return Path(folder).expanduser() if folder else cache_folder()


def datasets() -> dict[str, Dataset]:
    manifest = yaml.load(read_text(MANIFEST), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    if manifest["version"] != MANIFEST_VERSION:
        cause = f"the manifest has version {manifest['version']}, and this release reads {MANIFEST_VERSION}"
        raise InputError(cause, MANIFEST)
    return {
        name: Dataset(name, **entry | {"files": tuple(DataFile(**file) for file in entry["files"])})
        for name, entry in manifest["datasets"].items()
    }


def find_dataset(name: str) -> Dataset:
    known = datasets()
    for dataset in known.values():
        if name.casefold() in (dataset.name.casefold(), dataset.folder.casefold()):
            return dataset
    raise InputError(f"no data set {name!r}: choose {', '.join(known)}{did_you_mean(name, known)}")


def installed_split(name: str, split: str) -> Path | None:
    """The file of a split (`train`, `dev` or `test`), unless it is not installed or the set has none."""
    path = find_dataset(name).splits.get(split)
    return path if path is not None and path.is_file() else None


def fetch(name: str, mirror: str | None = None) -> Path:
    """Install what is missing or damaged of a set, give notice of its terms, and return its folder.

    `mirror` stands in for the scheme and host of the set's address. Nothing is installed until every
    checksum has matched.
    """
    dataset = find_dataset(name)
    address = dataset.address if mirror is None else _mirrored(dataset.address, mirror)
    log.warning("%s", dataset.notice)
    contents = {file.name: _intact_content(dataset.location / file.name, file) for file in dataset.files}
    wanted = [file for file in dataset.files if contents[file.name] is None]
    if not wanted:
        return dataset.location

    _check_room(dataset.location)
    fresh = {TERMS_FILE: f"{dataset.notice}\nSource: {dataset.address}\n".encode()}
    for file in wanted:
        if file.source and file.trees:
            content = _cut_trees(contents[file.source] or b"", *file.trees)
            if hashlib.sha256(content).hexdigest() != file.sha256:
                raise _unexpected(file.source, file)
        else:
            content = _download(f"{address}/{file.path}", file)
        contents[file.name] = fresh[file.name] = content
    _install(fresh, dataset.location)
    return dataset.location


def _mirrored(address: str, mirror: str) -> str:
    if not mirror.lower().startswith(("http://", "https://")):
        raise InputError(f"--mirror takes an address that starts with https:// or http://, not {mirror!r}")
    return mirror.rstrip("/") + urlsplit(address).path


def _intact_content(path: Path, file: DataFile) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content if hashlib.sha256(content).hexdigest() == file.sha256 else None


def _check_room(folder: Path) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_install(error, folder) from None
    check_writable((folder if folder.exists() else folder.parent) / TERMS_FILE)


def _download(address: str, file: DataFile) -> bytes:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    with TemporaryDirectory() as folder:
        source = pooch.Pooch(Path(folder), "", {"file": file.sha256}, {"file": address}, _RETRIES)
        try:
            return Path(
                source.fetch("file", None, pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS))
            ).read_bytes()
        except OSError as error:
            advice = "Check the connection, set HTTPS_PROXY, or pass --mirror"
            raise InputError(
                f"cannot download {address} in {_RETRIES + 1} tries ({error}). {advice}"
            ) from None
        except ValueError:
            raise _unexpected(address, file) from None


def _unexpected(origin: str, file: DataFile) -> InputError:
    cause = f"{origin} does not give the expected {file.name}, whose SHA-256 is {file.sha256}"
    return InputError(f"{cause}. Nothing was installed")


def _cut_trees(treebank: bytes, first: int, last: int) -> bytes:
    return b"".join(tree + b"\n\n" for tree in treebank.split(b"\n\n")[first - 1 : last])


def _install(files: dict[str, bytes], folder: Path) -> None:
    """A new folder appears all at once. In an existing one each file does, and other files stay."""
    staging = folder.with_name(f".{folder.name}.{os.urandom(4).hex()}.tmp")
    target = folder if folder.is_dir() else staging
    try:
        target.mkdir(exist_ok=True)
        for name, content in files.items():
            # Never discard what may be the user's own edit of a split.
            if name != TERMS_FILE and (target / name).is_file():
                kept = shutil.copy(target / name, target / f"{name}.{os.urandom(2).hex()}.changed")
                log.warning("%s differed from the published file; it is kept as %s", target / name, kept)
            with atomic_output(target / name, binary=True) as stream:
                stream.write(content)
        if target is staging:
            staging.rename(folder)
    except OSError as error:
        raise _cannot_install(error, folder) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _cannot_install(error: OSError, folder: Path) -> InputError:
    return InputError(
        f"cannot install here: {error.strerror}; PROPPR_PARSE_DATA chooses another folder", folder
    )
