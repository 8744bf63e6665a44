"""The user's own treebank: the trees corrected in the studio, which each later run learns from."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.studio.corrections import characters, unspaced, word_spans
from proppr_parse.studio.documents import ChangedMeanwhile, Document, is_installed, open_document
from proppr_parse.studio.history import digest, make_folder
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, cannot_write, check_writable
from proppr_parse.trees.sentence import Sentence, Token
from proppr_parse.trees.surface import rebuild_text

_POST = "# post = "
_TEXT_COMMENT = re.compile(r"#\s*text\s*=")
_SPACING = ("SpaceAfter=", "SpacesAfter=", "SpacesBefore=", "TokenRange=")


class SavedTree(NamedTuple):
    """`lines` are its lines in the file, counted from 0. `key` changes whenever their text does."""

    key: str
    tree: Sentence
    lines: range

    @property
    def post(self) -> str:
        return _post_of(self.tree) or rebuild_text(self.tree)


class OwnTrees:
    """Only the lines of a changed tree are rewritten. Before that, its old lines are added to `removed`."""

    def __init__(self, path: FilePath, encoding: str | None, removed: Path | None = None) -> None:
        self.path, self._encoding, self._removed = Path(path), encoding, removed
        if is_installed(self.path) or self.path.resolve().parent == resources.TREEBANK:
            raise InputError("your trees cannot go among the shipped files; give --treebank a file", path)
        if str(path) == "-":
            raise InputError("--treebank needs a file")
        if not self.path.exists():
            check_writable(path)
        self._deleted: dict[str, str] = {}
        self._lock = threading.Lock()
        self._opened: tuple[Document, list[SavedTree]] | None = None
        self.count = len(self.saved())

    def read(self) -> list[Sentence]:
        return read_treebank(self.path, self._encoding) if self.path.exists() else []

    def saved(self) -> list[SavedTree]:
        return self._open()[1]

    def with_key(self, key: str) -> SavedTree:
        return _with_key(self.saved(), key)

    def of_post(self, post: str, words: Iterable[Token]) -> SavedTree | None:
        """The latest tree of this post, however it was cut. `words` are the tokens that would be saved."""
        return next(reversed(_same_post(self.saved(), post, characters(words))), None)

    def add(self, tree: Sentence, seen: Collection[str] | None = None) -> list[str]:
        """Save the tree, in place of any of the same post. Returns notices.

        `seen` has the key of the tree that the user started from. Given it, no other is replaced unseen.
        """
        with self._lock:
            document, saved = self._open()
            same = _same_post(saved, _post_of(tree) or "", characters(tree.tokens))
            started_from = [each for each in saved if each.key in (seen or ())]
            if seen is not None and same and not started_from:
                raise ChangedMeanwhile("this post was saved meanwhile, in another tab or editor", self.path)
            if not (old := next(reversed(started_from or same), None)):
                return self._append(document, tree.to_conllu())
            # An earlier release saved a tree for each segmentation. Twins from elsewhere may be meant.
            twins = [each for each in same if each is not old and (each.tree.id or "").startswith("studio-")]
            return self._replace(
                document, [(old, _merged(tree, old.tree).to_conllu()), *((t, "") for t in twins)]
            )

    def delete(self, key: str) -> list[str]:
        with self._lock:
            document, saved = self._open()
            gone = _with_key(saved, key)
            self._deleted[key] = _text_of(document, gone.lines)
            return self._replace(document, [(gone, "")])

    def undelete(self, key: str) -> list[str]:
        with self._lock:
            if key not in self._deleted:
                raise InputError("that tree was not deleted since the studio started", self._removed)
            notices = self._append(self._open()[0], self._deleted[key])
            del self._deleted[key]
            return notices

    def _open(self) -> tuple[Document, list[SavedTree]]:
        document, opened = open_document(self.path, self._encoding), self._opened
        if opened is None or opened[0].version != document.version:
            lines, trees = document.text.split("\n"), self.read()
            if open_document(self.path, self._encoding).version != document.version:
                raise ChangedMeanwhile("the file changed while it was being read; try again", self.path)
            opened = self._opened = document, [_located(tree, lines) for tree in trees]
        self.count = len(opened[1])
        return opened

    def _append(self, document: Document, text: str) -> list[str]:
        return self._save(document, (document.text.rstrip("\n") + "\n\n").lstrip("\n") + text)

    def _replace(self, document: Document, changes: Sequence[tuple[SavedTree, str]]) -> list[str]:
        self._keep_copies("".join(_text_of(document, old.lines) for old, _ in changes))
        lines = document.text.split("\n")
        for old, text in sorted(changes, key=lambda change: -change[0].lines.start):
            lines[old.lines.start : old.lines.stop + 1] = text.split("\n")[:-1]
        return self._save(document, "\n".join(lines))

    def _save(self, document: Document, text: str) -> list[str]:
        notices = document.save(text)
        self._open()
        return notices

    def _keep_copies(self, text: str) -> None:
        if self._removed is None:
            return
        make_folder(self._removed.parent)
        try:
            with self._removed.open("a", encoding="utf-8", newline="") as stream:
                stream.write(text)
        except OSError as error:
            raise cannot_write(error, self._removed) from None


def with_post(tree: Sentence, post: str) -> Sentence:
    """The tree with a comment that keeps the post as it was typed."""
    return replace(tree, comments=(_POST + json.dumps(post, ensure_ascii=False),))


def _post_of(tree: Sentence) -> str | None:
    written = next((line.removeprefix(_POST) for line in tree.comments if line.startswith(_POST)), None)
    with suppress(ValueError):  # the quotes may have been lost in an editor
        return json.loads(written) if written and written.startswith('"') else written
    return written


def _with_key(saved: list[SavedTree], key: str) -> SavedTree:
    found = next((each for each in saved if each.key == key), None)
    if found is None:
        raise ChangedMeanwhile("that tree has been changed or deleted meanwhile")
    return found


def _same_post(saved: list[SavedTree], post: str, words: str) -> list[SavedTree]:
    post = unspaced(post)
    return [each for each in saved if characters(each.tree.tokens) == words or unspaced(each.post) == post]


def _located(tree: Sentence, lines: list[str]) -> SavedTree:
    """A tree reaches from blank line to blank line. A comment before that is the file's, and not its own."""
    start = stop = (tree.tokens[0].line or 1) - 1
    while start and lines[start - 1].strip():
        start -= 1
    while stop < len(lines) and lines[stop].strip():
        stop += 1
    own = [line.strip("\ufeff \t") for line in lines[start:stop]]
    comments = tuple(line for line in own if line.startswith("#"))
    return SavedTree(digest(own), replace(tree, comments=comments), range(start, stop))


def _text_of(document: Document, lines: range) -> str:
    return "\n".join(document.text.split("\n")[lines.start : lines.stop]) + "\n\n"


def _merged(new: Sentence, old: Sentence) -> Sentence:
    """The new tree, with the comments, lemmas, features and notes that the file had for it."""
    comments = old.comments + (() if _post_of(old) else new.comments)
    is_same_cut = [token.form for token in new.tokens] == [token.form for token in old.tokens]
    earlier = dict(zip(word_spans(old.tokens), old.tokens, strict=True))
    tokens = []
    for token, span, following in zip(
        new.tokens, word_spans(new.tokens), [*new.tokens[1:], None], strict=True
    ):
        was = earlier.get(span)
        was = was if was and was.form == token.form else None
        columns = list(was.columns) if was and was.columns else ["_"] * 10
        if not is_same_cut:
            notes = [note for note in columns[9].split("|") if note != "_" and not note.startswith(_SPACING)]
            notes += ["SpaceAfter=No"] * (following is not None and following.start == token.end)
            columns[8:] = "_", "|".join(notes) or "_"
        tag, upos = token.tag, was.upos if was and was.tag == token.tag != "_" else token.upos
        if tag == "_" and columns[4] != columns[3]:  # the rules read universal tags, and column 5 has others
            tag = columns[4]
        tokens.append(replace(token, tag=tag, upos=upos, columns=columns))
    if is_same_cut:
        return replace(old, tokens=tokens, comments=comments)
    return Sentence(
        tokens, id=old.id, comments=tuple(line for line in comments if not _TEXT_COMMENT.match(line))
    )
