import shutil

import numpy as np
import pytest
import transformers
from tokenizers import ByteLevelBPETokenizer

from proppr_parse import InputError
from proppr_parse.neural.encoder import FrozenEncoder


def test_the_fingerprint_follows_the_weights_and_not_the_folder(encoder, make_encoder):
    same, other = make_encoder(), make_encoder(seed=1)
    assert FrozenEncoder(str(encoder)).fingerprint == FrozenEncoder(str(same)).fingerprint
    assert FrozenEncoder(str(encoder)).fingerprint != FrozenEncoder(str(other)).fingerprint


def test_every_word_gets_a_vector(encoder):
    words = ["我", "\u200b", "\ufffd", "\ud83d", "[SEP]", "好" * 2000]
    (encoding,) = FrozenEncoder(str(encoder)).encode(words)
    assert encoding.vectors.shape == (7, 16) and encoding.attention.shape == (7, 7, 4)
    assert np.isfinite(encoding.vectors).all() and encoding.vectors.any(axis=1).all()


def test_a_byte_level_encoder_with_few_positions_works(tmp_path):
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(["a cat sat"], special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    pieces.save_model(str(tmp_path))
    config = transformers.RobertaConfig(
        vocab_size=pieces.get_vocab_size(),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        max_position_embeddings=34,
    )
    transformers.RobertaModel(config).save_pretrained(tmp_path)
    encodings = FrozenEncoder(str(tmp_path)).encode(["a", "cat", "sat"] * 20)
    assert len(encodings) > 1
    assert {word for encoding in encodings for word in encoding.words} == set(range(60))


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", "tokenizer.json"])
def test_an_incomplete_folder_is_refused(encoder, tmp_path, lost):
    shutil.copytree(encoder, tmp_path / "part", ignore=shutil.ignore_patterns(lost))
    with pytest.raises(InputError, match=r"cannot use the encoder .*part"):
        FrozenEncoder(str(tmp_path / "part"))


def test_a_missing_folder_is_not_looked_for_online(tmp_path):
    with pytest.raises(InputError, match="there is no such folder"):
        FrozenEncoder(str(tmp_path / "gone"))
