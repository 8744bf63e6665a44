import pytest

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.resources import TREEBANK
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.trees.sentence import Sentence, Token


@pytest.fixture(scope="session")
def starter():
    return read_treebank(TREEBANK / "starter.conllu")


@pytest.fixture(scope="session")
def analyzer(starter):
    return Analyzer.train(starter, seed=1)


@pytest.fixture(scope="session")
def analyze(analyzer):
    """The tagged tokens of one post."""

    def run(text, using=analyzer):
        post = Sentence(text=text)
        using.tokenize([post])
        using.tag([post])
        return post.tokens

    return run


@pytest.fixture(scope="session")
def words(analyze):
    return lambda *arguments: [token.form for token in analyze(*arguments)]


@pytest.fixture(scope="session")
def treebank():
    """Sentences from lines of `form`, `form/tag` or `form/tag/upos`."""

    def token(form, tag="_", upos="_"):
        return Token(form, tag, upos=upos)

    return lambda *lines: [Sentence([token(*word.split("/")) for word in line.split()]) for line in lines]
