"""Reading files of GFL annotations as trees. docs/gfl.md describes the notation."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from proppr_parse.corpus.gfl_notation import WordNames, read_annotation
from proppr_parse.corpus.gfl_trees import ROOT, only_tree
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_lines
from proppr_parse.trees.sentence import Sentence, Token

_KNOWN_HEADING = re.compile(r"[%％]\s*(?P<name>POS\s+TEXT|TEXT|ANNO|ID)(?:\s+(?P<rest>.*))?", re.IGNORECASE)
_OTHER_HEADING = re.compile(r"[%％]\s*[A-Z]{2,}\b.*")
_SEPARATOR = re.compile(r"-{3,}")
_IGNORED, _NO_SECTION = "ignored", "none"

_Lines = list[tuple[int, str]]


@dataclass
class _Record:
    """One post. Each section has the number of its heading's line, and its lines that are not blank."""

    starts: dict[str, int] = field(default_factory=dict)
    sections: dict[str, _Lines] = field(default_factory=dict)

    def joined(self, section: str) -> str:
        return " ".join(line for _, line in self.sections.get(section, ()))


def _has_no_letter(form: str) -> bool:
    return not any(map(str.isalnum, form))


def read_gfl(
    path: FilePath,
    encoding: str | None = None,
    may_omit: Callable[[str], bool] = _has_no_letter,
    implicit_roots: bool = False,
) -> Iterator[Sentence | InputError]:
    """A tree for each utterance, or else the fault of its annotation. Reading goes on past a fault.

    A token that the annotation does not link is left out if `may_omit` allows it, and is otherwise a fault.
    With `implicit_roots`, the top of each fragment is a root even without `**`.
    """
    file = display_name(path)
    for number, record in enumerate(_records(path, encoding), 1):
        name = record.joined("ID") or f"{Path(file).stem.strip('<>')}-{number}"
        try:
            yield from _trees(record, name, file, may_omit, implicit_roots)
        except InputError as fault:
            yield InputError(fault.cause, file, fault.line or record.starts["ANNO"], fault.column)


def _records(path: FilePath, encoding: str | None) -> Iterator[_Record]:
    record, section = _Record(), _NO_SECTION
    for number, line in read_lines(path, encoding):
        bare = line.strip().strip("\ufeff\x1a")
        heading = _KNOWN_HEADING.fullmatch(bare)
        name = heading and " ".join(heading["name"].upper().split())
        if _SEPARATOR.fullmatch(bare) or (name and (name in record.starts or "ANNO" in record.starts)):
            if record.starts:
                yield record
            record, section = _Record(), _NO_SECTION
        if heading and name:
            section, record.starts[name] = name, number
            record.sections[name] = [(number, heading["rest"])] if heading["rest"] else []
        elif _OTHER_HEADING.fullmatch(bare):
            section = _IGNORED
        elif bare and section != _IGNORED and not _SEPARATOR.fullmatch(bare):
            record.starts.setdefault(section, number)
            record.sections.setdefault(section, []).append((number, line.rstrip().rstrip("\x1a")))
    if record.starts:
        yield record


def _trees(
    record: _Record, name: str, file: str, may_omit: Callable[[str], bool], implicit_roots: bool
) -> list[Sentence]:
    if _NO_SECTION in record.starts:
        cause = "this line is in no section; a post starts with the line % TEXT, and a remark with % NOTES"
        raise InputError(cause, line=record.starts[_NO_SECTION])
    for needed in ("TEXT", "ANNO"):
        if not record.sections.get(needed):
            line = record.starts.get(needed, min(record.starts.values()))
            raise InputError(f"this post has nothing under % {needed}", line=line)
    words = WordNames(record.joined("TEXT").split())
    tags = _tags(record, words)
    annotation = read_annotation(record.sections["ANNO"], words)
    linked = annotation.linked_words()
    kept = [word for word, form in enumerate(words.forms) if word in linked or not may_omit(form)]
    if not kept:
        raise InputError("this annotation links no tokens")
    heads = only_tree(annotation, kept, words.names, implicit_roots)

    def root_of(word: int) -> int:
        while heads[word] != ROOT:
            word = heads[word]
        return word

    utterances: dict[int, list[int]] = {}
    for word in kept:
        utterances.setdefault(root_of(word), []).append(word)
    sentences = []
    for number, members in enumerate(utterances.values(), 1):
        places = {ROOT: 0} | {word: place for place, word in enumerate(members, 1)}
        tokens = [
            Token(words.forms[w], tags[w], places[heads[w]], deprel="root" if heads[w] == ROOT else "dep")
            for w in members
        ]
        own_name = name if len(utterances) == 1 else f"{name}.{number}"
        sentences.append(Sentence(tokens, None, own_name, file, record.starts["TEXT"]))
    return sentences


def _tags(record: _Record, words: WordNames) -> list[str]:
    if not (tagged := record.joined("POS TEXT").split()):
        return ["_"] * len(words.forms)
    line = record.sections["POS TEXT"][0][0]
    if len(tagged) != len(words.forms):
        raise InputError(f"% POS TEXT has {len(tagged)} tokens, but % TEXT has {len(words.forms)}", line=line)
    tags = []
    for item, form, name in zip(tagged, words.forms, words.names, strict=True):
        word, _, tag = item.rpartition("/")
        if word not in (form, name) or not tag:
            raise InputError(f"expected {form}/TAG, as in % TEXT, but found {item}", line=line)
        tags.append(tag)
    return tags
