import pytest
import torch
import transformers

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.parser.training_data import STARTER


@pytest.fixture(scope="session")
def trees():
    return read_treebank(STARTER)[:40]


@pytest.fixture(scope="session")
def treebank(tmp_path_factory, trees):
    path = tmp_path_factory.mktemp("trees") / "train.conllu"
    path.write_text("".join(tree.to_conllu() for tree in trees), "utf-8")
    return path


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory, trees):
    """Saves a tiny BERT with random weights, and gives its folder."""
    characters = sorted({character for tree in trees for token in tree.tokens for character in token.form})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]

    def make(seed=0, positions=512):
        folder = tmp_path_factory.mktemp("encoder")
        config = transformers.BertConfig(
            vocab_size=len(vocabulary),
            hidden_size=16,
            num_hidden_layers=2,
            num_attention_heads=2,
            intermediate_size=16,
            max_position_embeddings=positions,
        )
        torch.manual_seed(seed)
        # Like most published encoders it has no pooler, which loading then fills at random.
        transformers.BertModel(config, add_pooling_layer=False).save_pretrained(folder)
        numbers = {piece: number for number, piece in enumerate(vocabulary)}
        transformers.BertTokenizer(vocab=numbers).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def encoder(make_encoder):
    return make_encoder()


@pytest.fixture(scope="session")
def quick(encoder):
    return {"encoder": encoder, "encoder_epochs": 2, "folds": 2, "epochs": 2}


@pytest.fixture(scope="session")
def parser(treebank, quick):
    return pp.train("rules/neural.ppr", treebank, jobs=1, **quick)
