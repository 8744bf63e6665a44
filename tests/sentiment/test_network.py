import math

import numpy as np
import pytest
import torch
import transformers

from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.items import Item
from proppr_parse.sentiment.network import distance_mask, gated_combination, highway
from proppr_parse.sentiment.settings import settings_for
from proppr_parse.sentiment.training import new_network

VARIANTS = [{"arch": arch} for arch in ("dep", "san", "sparse", "kuma")]
VARIANTS += [{"without": "latent"}, {"without": "dep"}]
VARIANTS += [{"arch": arch, "graph_per_block": True, "distance_bias": True} for arch in ("sparse", "kuma")]
VARIANTS += [{"graph": "labelled"}]


def example(text, first, stop, heads=None):
    words = text.split()
    heads = heads or [*range(1, len(words)), -1]
    arcs = [(word, head, 1.0) for word, head in enumerate(heads) if head >= 0]
    return AspectExample(Item(text, 0, 1), words, first, stop, heads, arcs)


SHORT, LONG = example("屏幕 很 好", 0, 1), example("电池 很 差 ， 但是 相机 外壳 一般", 5, 7)
LONE = example("好", 0, 1)


def network_for(**chosen):
    return new_network([SHORT, LONG, LONE], settings_for(width=16, heads=2, **chosen), None).eval()


def run(network, *examples):
    with torch.no_grad():
        return network(network.encoder.prepare(examples))


def test_the_mask_falls_with_distance_and_is_zero_on_the_aspect_and_on_padding():
    mask = distance_mask(torch.tensor([2, 0]), torch.tensor([4, 1]), torch.tensor([5, 4]))
    assert mask.numpy() == pytest.approx(np.array([[0.6, 0.8, 0, 0, 0.8], [0, 0.75, 0.5, 0.25, 0]]))


def test_the_gate_mixes_the_graphs_by_lambda_times_a_sigmoid():
    # The gates are 1/2 and 3/4, so with lambda 0.2 the latent graph's shares are 0.1 and 0.15.
    combined = gated_combination(torch.tensor([2.0, 4.0]), torch.tensor([0.0, math.log(3)]), 0.2)
    assert combined.tolist() == pytest.approx([1.8, 3.4 + 0.15 * math.log(3)])


def test_the_highway_is_gated_by_its_input():
    output = highway(torch.tensor([0.0, math.log(3)]), torch.tensor([6.0, 8.0]))
    assert output.tolist() == pytest.approx([3, 6 + math.log(3) / 4])


def test_the_network_computes_the_equations():
    network = network_for(arch="san", latent_share=0.7)
    with torch.no_grad():
        for weight in network.parameters():
            weight.mul_(3)
        words = network.encoder(network.encoder.prepare([LONG]))[0].double().numpy()
    weights = {name: weight.double().numpy() for name, weight in network.state_dict().items()}

    def softmax(scores):
        return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)

    def sigmoid(values):
        return 1 / (1 + np.exp(-values))

    states = words * np.array([3, 4, 5, 6, 7, 0, 0, 7])[:, None] / 8
    queries, keys = states @ weights["latent.query.weight"].T, states @ weights["latent.key.weight"].T
    latent = np.mean([softmax(queries[:, h] @ keys[:, h].T / 8**0.5) for h in (slice(8), slice(8, 16))], 0)
    tree = np.eye(8) + np.eye(8, k=1) + np.eye(8, k=-1)
    tree /= tree.sum(1, keepdims=True)
    for block in (0, 1):
        messages = states @ weights[f"blocks.{block}.weight"].T
        gate = 0.7 * sigmoid(latent @ messages)
        combined = (1 - gate) * (tree @ messages) + gate * (latent @ messages)
        output = np.maximum(combined + weights[f"blocks.{block}.bias"], 0)
        states = output if block else sigmoid(states) * output + (1 - sigmoid(states)) * states
    attention = softmax(words @ states[5:7].sum(0))
    logits = weights["classifier.weight"] @ (attention @ words) + weights["classifier.bias"]

    found = run(network, LONG)
    assert found.latent[0].numpy() == pytest.approx(latent, abs=1e-5)
    assert found.attention[0].numpy() == pytest.approx(attention, abs=1e-5)
    assert found.logits[0].numpy() == pytest.approx(logits, abs=1e-5)


@pytest.mark.parametrize("bert", [False, True])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_padding_and_batch_order_change_nothing(variant, bert, tiny_bert):
    network = network_for(**variant, encoder=str(tiny_bert) if bert else None, tuned_layers=2)
    for each, batch in ((SHORT, [LONG, LONE, SHORT]), (LONG, [SHORT, LONG]), (LONE, [LONE, LONG])):
        alone, together = run(network, each), run(network, *batch)
        row, size = batch.index(each), len(each.words)
        assert torch.allclose(together.logits[row], alone.logits[0], atol=1e-5)
        assert torch.allclose(together.attention[row, :size], alone.attention[0], atol=1e-5)
        assert not together.attention[row, size:].any()
        if alone.latent is not None:
            assert torch.allclose(together.latent[row, ..., :size, :size], alone.latent[0], atol=1e-3)
            assert not together.latent[row, ..., size:].any()


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_another_tree_changes_the_output_unless_the_tree_is_left_out(variant):
    network, star = network_for(**variant), example(LONG.item.text, 5, 7, [-1, 0, 0, 0, 0, 0, 0, 0])
    same = torch.equal(run(network, LONG).logits, run(network, star).logits)
    assert same == (variant.get("without") == "dep")


def test_lambda_zero_is_the_model_without_a_latent_graph():
    gated, plain = network_for(latent_share=0.0), network_for(without="latent")
    plain.load_state_dict({k: v for k, v in gated.state_dict().items() if not k.startswith("latent.")})
    assert torch.equal(run(gated, LONG).logits, run(plain, LONG).logits)


def test_lambda_one_is_another_model_than_lambda_zero():
    none, whole = (run(network_for(latent_share=share), LONG) for share in (0.0, 1.0))
    assert torch.equal(none.latent, whole.latent) and not torch.equal(none.attention, whole.attention)


def test_the_aspects_row_is_uniform_but_for_a_distance_bias_or_a_graph_for_each_block():
    def row(**chosen):
        return run(network_for(arch="san", **chosen), LONG).latent[0, ..., 5, :]

    first, second = row(graph_per_block=True)
    assert row().std() == first.std() == 0 < second.std()
    assert row(distance_bias=True).argsort(descending=True)[:3].sort().values.tolist() == [4, 5, 6]


def test_labels_give_vectors_to_words_and_weights_to_arcs():
    relations = network_for(graph="labelled").relations
    with torch.no_grad():
        relations.vectors.normal_()
        relations.log_weights[0] = torch.tensor([2.0, 3.0]).log()
    labelled = SHORT._replace(labels=["no such label", "nsubj:pass", "nsubj"])
    words, tree = relations([labelled], torch.zeros(1, 3, 16), torch.from_numpy(SHORT.adjacency())[None])
    assert tree[0].detach().numpy() == pytest.approx(np.array([[1, 2, 0], [3, 1, 1], [0, 1, 1]]))
    assert words[0, 1].equal(words[0, 2]) and not words[0, 0].equal(words[0, 1])


def test_entmax_gives_exact_zeros_where_softmax_does_not():
    graphs = {}
    for arch in ("san", "sparse"):
        network = network_for(arch=arch)
        with torch.no_grad():
            network.latent.query.weight.mul_(2000)
        graphs[arch] = run(network, LONG).latent[0]
        assert graphs[arch].sum(1).tolist() == pytest.approx([1] * 8, abs=1e-5)
    assert graphs["san"].all() and not graphs["sparse"].all()


def test_the_kuma_graph_is_sampled_only_in_training():
    network = network_for(dropout=0.0, word_dropout=0.0)
    assert torch.equal(run(network, LONG).latent, run(network, LONG).latent)
    network.train()
    assert not torch.equal(run(network, LONG).latent, run(network, LONG).latent)


def test_the_bilstm_reads_as_a_bidirectional_lstm_does():
    encoder = network_for(mark_aspect=False).encoder
    reference = torch.nn.LSTM(300, 8, bidirectional=True)
    leftward = {f"{name}_reverse": weight for name, weight in encoder.leftward.state_dict().items()}
    reference.load_state_dict(encoder.rightward.state_dict() | leftward)
    inputs = encoder.prepare([LONG, SHORT])
    vectors = torch.stack([encoder.learned.weight[rows].mean(0) for rows, _ in inputs[1].encoded])
    assert torch.allclose(encoder(inputs)[1, :3], reference(vectors)[0], atol=1e-5)


@pytest.mark.parametrize("tuned_layers", [0, 1, 3])
def test_bert_reads_the_pair_and_averages_subwords(tiny_bert, tuned_layers):
    encoder = network_for(encoder=str(tiny_bert), tuned_layers=tuned_layers).encoder
    pair = transformers.AutoTokenizer.from_pretrained(tiny_bert)("wifi 屏幕 好", "屏幕", return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(tiny_bert)(**pair).last_hidden_state[0]
    expected = encoder.projection(torch.stack([states[1:3].mean(0), states[3:5].mean(0), states[5]]))
    found = encoder(encoder.prepare([example("WiFi 屏幕 好", 1, 2), LONG]))
    assert torch.allclose(found[0, :3], expected, atol=1e-5)


def test_a_post_that_spells_a_special_token_is_only_text(tiny_bert):
    (prepared,) = network_for(encoder=str(tiny_bert)).encoder.prepare([example("好 [SEP]", 0, 1)])
    assert prepared.encoded.words.tolist() == [-1, 0, 1, 1, 1, -1, -1, -1]


def test_a_post_too_long_for_bert_is_cropped_around_the_aspect(tiny_bert):
    long = example("屏幕 " * 80 + "电池 " + "屏幕 " * 10, 80, 81)
    (prepared,) = network_for(encoder=str(tiny_bert)).encoder.prepare([long])
    assert prepared.size <= 64 and prepared.example.cropped
    assert prepared.example.words[prepared.example.first] == "电池"
