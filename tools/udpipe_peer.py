"""UDPipe 1 as the peer of the speed benchmark. Needs `pip install ufal.udpipe`."""

from __future__ import annotations

import hashlib
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from ufal import udpipe

from proppr_parse.support.files import atomic_output, cache_folder
from proppr_parse.trees.sentence import Sentence, Token

_TOKENIZER = "epochs=30"
_TAGGER = "use_lemma=0;provide_lemma=0;use_feats=0;provide_feats=0"
_PARSER = (
    "use_gold_tags=1;embedding_feats=0;embedding_form=32;hidden_layer=100;l2=0.3;iterations=20;"
    "learning_rate=0.01;transition_oracle=static;structured_interval=8"
)


class UDPipe:
    """Trained on first use, which takes some minutes, and then cached."""

    def __init__(self, train: list[Sentence], dev: list[Sentence]) -> None:
        recipe = "\n".join([_TOKENIZER, _TAGGER, _PARSER, conllu(train), conllu(dev)])
        path = cache_folder() / f"udpipe-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.model"
        if not path.exists():
            _train(path, train, dev)
        self._model = udpipe.Model.load(str(path))

    def process(self, text: str, raw: bool) -> str:
        """Posts, one a line, or else tagged CoNLL-U, to CoNLL-U."""
        default, none = udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE
        source, tagger = ("tokenizer=presegmented", default) if raw else ("conllu", none)
        return str(udpipe.Pipeline(self._model, source, tagger, default, "conllu").process(text))


def conllu(sentences: list[Sentence]) -> str:
    """The trees with their tags in both columns, labels for the root, and no spaces between words."""
    parts = []
    for sentence in sentences:
        tokens, start = [], 0
        for token in sentence.tokens:
            end, label = start + len(token.form), "dep" if token.head else "root"
            tokens.append(
                Token(token.form, token.tag, token.head, None, start, end, upos=token.tag, deprel=label)
            )
            start = end
        parts.append(replace(sentence, tokens=tokens, text="".join(t.form for t in tokens)).to_conllu())
    return "".join(parts)


def tagged(sentences: list[Sentence]) -> str:
    """Just the words and their tags, as the treebank's own files give them."""
    bare = ([Token(token.form, token.tag, upos=token.tag) for token in each.tokens] for each in sentences)
    return "".join(Sentence(tokens).to_conllu() for tokens in bare)


def _train(path: Path, train: list[Sentence], dev: list[Sentence]) -> None:
    print("Training UDPipe, once", file=sys.stderr)
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito", _read(train), _read(dev), _TOKENIZER, _TAGGER, _PARSER, error
    )
    if error.occurred():
        sys.exit(f"UDPipe could not be trained: {error.message}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path, binary=True) as stream:
        stream.write(model if isinstance(model, bytes) else model.encode("utf-8", "surrogateescape"))


def _read(trees: list[Sentence]) -> Any:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(conllu(trees))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    return sentences
