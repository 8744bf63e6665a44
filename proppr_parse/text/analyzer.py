"""Raw posts to tagged tokens: the one object that the rest of the project needs from this package."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np

from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.support.files import FilePath
from proppr_parse.text.english_scanner import JOINTS, learn_joints
from proppr_parse.text.kinds import KINDS, WORD_KINDS
from proppr_parse.text.languages import CHINESE, ENGLISH, LANGUAGES, Language, language_of
from proppr_parse.text.new_words import NewWordCutter
from proppr_parse.text.normalize import normalize
from proppr_parse.text.punctuation import annotated_kinds
from proppr_parse.text.segmenter import Segmenter
from proppr_parse.text.stored import Arrays, checked, checked_names, pack_names, refuse
from proppr_parse.text.tagger import Tagger
from proppr_parse.text.tagsets import TAGS_OF_KIND, UPOS
from proppr_parse.text.tokenizer import Cutter, tokenize, tokenize_english, training_runs
from proppr_parse.text.user_words import UserWords, read_word_list, source_name
from proppr_parse.text.word_table import WordTable, WordTags
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence, Token

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
"""Raise this when a feature or a hash changes: weights are stored under their features' keys."""

_TAG_OF = attrgetter("tag")
_BATCH_SIZE = 2000
"""Characters or tokens at a time. It bounds memory, and keeps the feature arrays in the processor's cache."""


@dataclass(frozen=True)
class Analyzer:
    """A tokenizer and a tagger fitted to one treebank. It never changes, so threads can share it."""

    segmenter: Segmenter
    tagger: Tagger
    parsed_kinds: frozenset[str]
    """The kinds of token that the tagger and the parser see. The others are set aside."""
    joined: frozenset[str] = frozenset()
    """The joints at which English words are not cut."""
    user_words: UserWords = field(default_factory=UserWords)
    user_tags: Mapping[str, str] = field(default_factory=dict)
    cutter: Cutter | None = None
    """What cuts the words in place of the segmenter. It is no part of the analyzer's arrays."""
    new_words: frozenset[str] = frozenset()

    @classmethod
    def train(cls, sentences: Sequence[Sentence], seed: int = 0) -> Analyzer:
        """Learn from a treebank's words and tags. The sentences are not changed."""
        language = language_of(sentences)
        parsed_kinds = WORD_KINDS | annotated_kinds(sentences, language.kind_of)
        tagger = _train_tagger(language, sentences, parsed_kinds, seed)
        if language is ENGLISH:
            return cls(Segmenter.train([]), tagger, parsed_kinds, learn_joints(sentences))
        return cls(Segmenter.train(training_runs(sentences)), tagger, parsed_kinds)

    def with_user_words(self, source: FilePath | Iterable[str], encoding: str | None = None) -> Analyzer:
        """A copy that also keeps these words whole. `source` is a dictionary file or a list of lines."""
        listed = read_word_list(source, encoding)
        own_tags = [(tag and self.tagger.nearest_tag(tag)) or "" for tag in listed.tags]
        if unknown := [number for number, tag in enumerate(own_tags) if number and not tag]:
            log.warning(
                "%s:%d: the tag %s is neither the model's nor jieba's; ignoring such tags (%d in all)",
                *(source_name(source), listed.first_lines[unknown[0]], listed.tags[unknown[0]]),
                np.isin(listed.tag_numbers, unknown).sum(),
            )
        table = WordTable(listed.text)
        tags: Mapping[str, str] = WordTags(table, listed.tag_numbers, own_tags)
        if earlier := self.user_words.table.text:
            table = WordTable(earlier + listed.text)
        if self.user_tags:
            tags = {**self.user_tags, **tags}
        return replace(self, user_words=UserWords(table), user_tags=tags)

    def user_dictionary(self) -> list[str]:
        """The lines from which `with_user_words` gives these user words and tags again.

        The frequency keeps the end of a word such as `iphone 14` from being read as one.
        """
        return [f"{word} 1 {self.user_tags.get(word, '')}".strip() for word in sorted(self.user_words.words)]

    def with_new_words(self, source: FilePath | Iterable[str], encoding: str | None = None) -> Analyzer:
        """A copy that keeps these Chinese words whole wherever that breaks no dictionary word.

        Unlike user words, they are saved with the model. Their tags are not read.
        """
        words = read_word_list(source, encoding).text.split("\n")[:-1]
        return replace(self, new_words=self.new_words.union(words))

    def tokenize(self, sentences: Iterable[Sentence]) -> None:
        """Replace each sentence's tokens with those of its text."""
        for batch in in_batches(sentences, _BATCH_SIZE, lambda sentence: len(sentence.text or "")):
            texts = [sentence.text or "" for sentence in batch]
            if self.tagger.language is ENGLISH:
                tokenized = [tokenize_english(text, self.joined, self.user_words) for text in texts]
            else:
                cutter = self.cutter or self.segmenter
                if self.new_words:
                    cutter = NewWordCutter(cutter, self.new_words)
                tokenized = tokenize(texts, cutter, self.user_words)
            for sentence, tokens in zip(batch, tokenized, strict=True):
                sentence.tokens = tokens

    def tag(self, sentences: Iterable[Sentence], *, guess: bool = True) -> None:
        """Give every token its kind, and a tag and a UPOS where it has none.

        Without `guess`, only the tags that follow from a kind or a user dictionary are given.
        """
        for batch in in_batches(sentences, _BATCH_SIZE, lambda sentence: len(sentence.tokens)):
            _tag(batch, self.tagger, self.parsed_kinds, self.user_tags, guess)

    def guess_tags(self, sentences: Iterable[Sentence]) -> list[list[str]]:
        """The tags that the tokens would get if they had none. The sentences are not changed."""
        untagged = [Sentence([Token(t.form, kind=t.kind) for t in sentence.tokens]) for sentence in sentences]
        self.tag(untagged)
        return [[token.tag for token in sentence.tokens] for sentence in untagged]

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The model as plain numbers. User words are not part of it."""
        header = {
            "version": np.array([FORMAT_VERSION], np.int32),
            "parsed_kinds": pack_names(sorted(self.parsed_kinds)),
        }
        if self.tagger.language is not CHINESE:
            header["language"] = pack_names([self.tagger.language.name, *sorted(self.joined)])
        if self.new_words:
            header["new_words"] = pack_names(sorted(self.new_words))
        return header | self.segmenter.to_arrays() | self.tagger.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Analyzer:
        (version,) = checked(arrays, "version", np.int32, 1)
        if version != FORMAT_VERSION:
            raise ModelError(
                f"the model's text analyzer has format {version} and this release reads format "
                f"{FORMAT_VERSION}; use the release that made the model, or train it again"
            )
        parsed_kinds = frozenset(checked_names(arrays, "parsed_kinds"))
        if not WORD_KINDS <= parsed_kinds <= KINDS:
            refuse("parsed_kinds", "lacks a kind of word or holds an unknown kind")
        name, *joined = (checked_names(arrays, "language") if "language" in arrays else []) or [CHINESE.name]
        if name not in LANGUAGES or not JOINTS.issuperset(joined):
            refuse("language", "names an unknown language or joint")
        tagger = Tagger.from_arrays(LANGUAGES[name], arrays)
        new_words = frozenset(checked_names(arrays, "new_words") if "new_words" in arrays else ())
        return cls(
            Segmenter.from_arrays(arrays), tagger, parsed_kinds, frozenset(joined), new_words=new_words
        )


def held_out_tags(sentences: Sequence[Sentence], folds: int = 5, seed: int = 0) -> list[list[str]]:
    """Each token's tag from a tagger that never saw its sentence, and so errs as it will on new text."""
    if folds < 2:
        raise InputError(f"held-out tags need at least 2 folds, not {folds}")
    language = language_of(sentences)
    parsed_kinds = WORD_KINDS | annotated_kinds(sentences, language.kind_of)
    untagged = [Sentence([Token(token.form) for token in sentence.tokens]) for sentence in sentences]
    for fold in range(min(folds, len(sentences))):
        others = [sentence for index, sentence in enumerate(sentences) if index % folds != fold]
        # A lone sentence has no others, and its own tags are nearer the truth than another tag set's.
        tagger = _train_tagger(language, others or sentences, parsed_kinds, seed)
        _tag(untagged[fold::folds], tagger, parsed_kinds, {})
    return [[token.tag for token in sentence.tokens] for sentence in untagged]


def _train_tagger(
    language: Language, sentences: Sequence[Sentence], parsed_kinds: frozenset[str], seed: int
) -> Tagger:
    sequences = [
        [
            Token(token.form, token.tag, kind=kind, upos=token.upos)
            for token in sentence.tokens
            if (kind := language.kind_of(token.form)) in parsed_kinds
        ]
        for sentence in sentences
    ]
    return Tagger.train(language, sequences, seed)


def _tag(
    sentences: Sequence[Sentence],
    tagger: Tagger,
    parsed_kinds: frozenset[str],
    user_tags: Mapping[str, str],
    guess: bool = True,
) -> None:
    chinese = tagger.language is CHINESE
    proper_noun = tagger.nearest_tag("NR") or "NR"
    tokens = [token for sentence in sentences for token in sentence.tokens]
    if user_tags and isinstance(user_tags, WordTags):
        user_tags = user_tags.among([normalize(token.form) for token in tokens if token.tag == "_"])
    kind_of = tagger.language.kind_of
    for token in tokens:
        # The tokenizer saw the context, so a kind that it gave stands.
        if (kind := token.kind) == "word":
            kind = token.kind = kind_of(token.form)
        if token.tag != "_":
            continue
        if kind not in parsed_kinds:
            tag, upos = TAGS_OF_KIND[kind]
            token.tag = tag if chinese else upos
            token.upos = token.upos if token.upos in UPOS else upos
        elif kind == "mention" and chinese:
            token.tag = proper_noun
        elif user_tags:
            token.tag = user_tags.get(normalize(token.form), "_")
    if guess and (open_ones := [each for each in sentences if "_" in map(_TAG_OF, each.tokens)]):
        tagger.tag([[token for token in each.tokens if token.kind in parsed_kinds] for each in open_ones])
    upos_of = tagger.upos_of
    for token in tokens:
        if token.upos not in UPOS and token.tag != "_":
            token.upos = upos_of.get(token.tag) or tagger.upos(token.tag)
