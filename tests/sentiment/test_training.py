import io
import json
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch

import proppr_parse as pp
from proppr_parse import sentiment
from proppr_parse.encoders.device import seeded
from proppr_parse.sentiment.classifier import read_classifier
from proppr_parse.sentiment.items import item_from
from proppr_parse.sentiment.learning import Epoch, GcnLearner, best_epoch
from proppr_parse.sentiment.settings import settings_for
from proppr_parse.sentiment.training import new_network
from proppr_parse.support.errors import ModelError

STORED = Path(__file__).with_name("stored")
ITEM = {"text": "电池很差，但是屏幕很好", "aspect": "屏幕"}


def interrupt_at(task):
    def watch(current, done, total):
        if (current, done) == (task, 2):
            raise KeyboardInterrupt

    return watch


def test_a_model_learns_which_opinion_belongs_to_which_aspect(classifier):
    asked = [{"text": "音箱很好，但是键盘很差", "aspect": aspect} for aspect in ("音箱", "键盘")]
    assert [prediction.polarity for prediction in classifier.predict(asked)] == ["positive", "negative"]


@pytest.mark.parametrize("arch", ["san", "kuma"])
def test_weight_decay_leaves_the_latent_graph_alone(reviews, small, arch):
    examples = [
        p.example
        for p in sentiment.load(STORED / "format-1-bilstm.sentiment").predict(map(item_from, reviews))
    ]
    network = new_network(examples, settings_for(arch=arch, latent_share=0.0, l2=0.1, **small), None)
    before = {name: weight.clone() for name, weight in network.latent.state_dict().items()}
    GcnLearner(network, network.encoder.prepare(examples), []).run_epoch()
    assert all(weight.equal(before[name]) for name, weight in network.latent.state_dict().items())


def test_a_trained_latent_graph_is_not_uniform_and_depends_on_the_aspect(classifier):
    one, other = classifier.predict([ITEM, ITEM | {"aspect": "电池"}])
    assert one.latent.std() > 0.05 and np.abs(one.latent - other.latent).max() > 0.05


def test_prediction_is_deterministic_and_leaves_chance_alone(classifier, model_file):
    state = torch.get_rng_state()
    (one,), (two,) = classifier.predict([ITEM]), sentiment.load(model_file).predict([ITEM])
    assert one.probabilities == two.probabilities and np.array_equal(one.latent, two.latent)
    assert sum(one.probabilities.values()) == pytest.approx(1)
    assert torch.equal(state, torch.get_rng_state())


def test_python_takes_items_as_files_have_them(classifier, reviews_file):
    (lone,) = classifier.predict(ITEM | {"start": float("nan"), "polarity": "unsure", 3: None})
    assert classifier.evaluate([ITEM | {"Label": lone.polarity}]).accuracy == 100
    assert classifier.evaluate(reviews_file).items == 240


def test_a_small_file_is_not_given_up_early(reviews, small):
    record = sentiment.train(reviews[:10], epochs=6, patience=1, learning_rate=1e-9, **small).training
    assert len(record["epochs"]) == 6


def test_an_item_from_python_is_named_by_its_number(classifier):
    with pytest.raises(pp.InputError, match="item 2: the aspect '汤' is not in the text"):
        classifier.predict([ITEM, {"text": "好", "aspect": "汤"}])


@pytest.mark.parametrize("bert", [False, True])
def test_an_interrupted_run_resumes_to_the_same_file(reviews, small, tmp_path, tiny_bert, bert):
    settings = small | {"epochs": 3, "patience": 3, "encoder": str(tiny_bert) if bert else None}
    sentiment.train(reviews[:40], output=tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        sentiment.train(reviews[:40], output=tmp_path / "broken", watcher=interrupt_at("epoch 3"), **settings)
    assert not (tmp_path / "broken").exists()
    tasks = set()
    sentiment.train(reviews[:40], output=tmp_path / "broken", watcher=lambda t, *_: tasks.add(t), **settings)
    assert tasks == {"encoding", "epoch 3"}
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_a_checkpoint_is_left_alone_by_other_runs_and_refused_when_damaged(reviews, small, tmp_path):
    settings = small | {"epochs": 2, "output": tmp_path / "model"}
    with pytest.raises(KeyboardInterrupt):
        sentiment.train(reviews[:40], watcher=interrupt_at("epoch 2"), **settings)
    (checkpoint,) = tmp_path.iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:5000])
    sentiment.train(reviews[:40], seed=2, **settings)
    with pytest.raises(ModelError, match=r"checkpoint: .*damaged.*delete it"):
        sentiment.train(reviews[:40], **settings)


def test_training_stops_early_and_keeps_the_best_epoch(reviews, small):
    flipped = {"positive": "negative", "negative": "neutral", "neutral": "positive"}
    dev = [item | {"polarity": flipped[item["polarity"]]} for item in reviews[:30]]
    classifier = sentiment.train(reviews, dev, epochs=30, patience=4, learning_rate=0.02, **small)
    epochs, best = classifier.training["epochs"], classifier.training["best_epoch"]
    assert len(epochs) == best + 4 < 30
    predictions = classifier.predict(dev)
    loss = -np.mean([np.log(p.probabilities[i["polarity"]]) for p, i in zip(predictions, dev, strict=True)])
    assert loss == pytest.approx(epochs[best - 1]["dev_loss"]) and loss != epochs[-1]["dev_loss"]


def test_tied_epochs_go_to_the_lower_dev_loss():
    assert best_epoch([Epoch(1, 0.1, 50, 40), Epoch(1, 0.5, 60, 40), Epoch(1, 0.4, 60, 40)]) == 3


def test_training_never_needs_the_test_split(reviews, small, tmp_path, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(tmp_path))
    folder = tmp_path / "sentiment" / "rest16"
    folder.mkdir(parents=True)
    lines = (
        f"{i['text'].replace(i['aspect'], '$T$')}\n{i['aspect']}\n{i['polarity']}\n" for i in reviews[:40]
    )
    (folder / "train.raw").write_text("".join(lines), "utf-8")
    (folder / "test.raw").write_text("not readable as items")
    record = sentiment.train("rest16", epochs=1, **small).training
    assert (record["train_items"], record["dev_items"]) == (36, 4)


@pytest.mark.parametrize("use", ["encoder", "vectors"])
def test_a_saved_model_needs_nothing_else(reviews, small, tmp_path, tiny_bert, use):
    folder = shutil.copytree(tiny_bert, tmp_path / "bert")
    parser = pp.load("tests/parser/stored/format-1.model", user_dict=["是屏 NR"])
    trained = sentiment.train(reviews[:20], parser=parser, epochs=1, tuned_layers=1, **small, **{use: folder})
    trained.save(tmp_path / "model")
    shutil.rmtree(folder)
    loaded = sentiment.load(tmp_path / "model")
    assert loaded.parser.model.signature == parser.model.signature
    assert loaded.parser.analyzer.user_tags == {"是屏": "NR"}
    (before,), (after,) = (each.predict([ITEM | {"aspect": "电池"}]) for each in (trained, loaded))
    assert before.probabilities == after.probabilities and "是屏" in after.example.words


def test_only_berts_top_layers_learn(reviews, small, tiny_bert):
    network = sentiment.train(reviews[:20], encoder=str(tiny_bert), tuned_layers=1, epochs=1, **small).network
    before = {name: weight.clone() for name, weight in network.state_dict().items()}
    examples = [
        p.example
        for p in sentiment.train(reviews[:20], epochs=1, **small).predict(map(item_from, reviews[:20]))
    ]
    GcnLearner(network, network.encoder.prepare(examples), []).run_epoch()
    changed = {name.split(".")[1] for name, w in network.state_dict().items() if not w.equal(before[name])}
    assert "tuned" in changed and "frozen" not in changed and len(network.encoder.tuned) == 1


@pytest.mark.parametrize("training", [True, False])
def test_bfloat16_is_for_training_only_and_only_rounds(reviews, small, tiny_bert, monkeypatch, training):
    classifier = sentiment.train(reviews[:20], encoder=str(tiny_bert), epochs=1, **small)
    encoder = classifier.network.encoder
    inputs = encoder.prepare([each.example for each in classifier.predict(reviews[:5])])
    encoder.train(training)

    def states(bfloat16):
        monkeypatch.setattr("proppr_parse.sentiment.pretrained.has_bfloat16", lambda device: bfloat16)
        with seeded(1):
            return encoder(inputs)

    rounded, exact = states(True), states(False)
    assert rounded.equal(exact) != training
    assert (rounded - exact).norm() < 0.03 * exact.norm()  # bfloat16 keeps eight bits


def test_english_trees_can_be_given_without_any_english_parser(small, tmp_path):
    items = [{"text": f"{food} rocks", "aspect": food, "polarity": 1} for food in ("tea", "soup", "rice")]
    rows = "1\t{}\t_\t_\t_\t_\t2\t_\t_\t_\n2\trocks\t_\t_\t_\t_\t0\t_\t_\t_\n\n"
    (tmp_path / "t.conllu").write_text("".join(rows.format(item["aspect"]) for item in items))
    sentiment.train(items, trees=tmp_path / "t.conllu", output=tmp_path / "m", learning_rate=0.1, **small)
    classifier = sentiment.load(tmp_path / "m")
    assert classifier.evaluate(items, trees=tmp_path / "t.conllu").accuracy == 100
    with pytest.raises(pp.InputError, match="carries no parser; pass --trees"):
        classifier.predict(items)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"arch": "gat"}, "one of dep, san, sparse, kuma"),
        ({"latent_share": 1.5}, "from 0 to 1"),
        ({"latent_share": float("nan")}, "from 0 to 1"),
        ({"width": 300}, "multiple of 8"),
        ({"epochs": "3"}, "a value like"),
        ({"epoch": 3}, "did you mean epochs"),
        ({"arch": "dep", "without": "dep"}, "one graph only"),
        ({"arch": "dep", "latent_share": 0.5}, "this model has one"),
        ({"encoder": "LSTM"}, "did you mean bilstm"),
        ({"vectors": "glove.txt"}, "no such file"),
        ({"encoder": "x", "vectors": "y"}, "--vectors is for the BiLSTM"),
        ({"graph": "soft", "trees": "t"}, "arc probabilities"),
    ],
)
def test_bad_settings_are_refused_before_any_work(settings, message):
    with pytest.raises(pp.InputError, match=message):
        sentiment.train("starter", **settings)


@pytest.mark.parametrize("name", ["format-1-bilstm", "format-1-bert"])
def test_a_stored_model_answers_as_when_it_was_made(name):
    expected = json.loads((STORED / "format-1.json").read_text("utf-8"))[name]
    (prediction,) = sentiment.load(STORED / f"{name}.sentiment").predict([ITEM])
    assert prediction.probabilities == pytest.approx(expected, abs=1e-4)


def test_a_stored_model_that_names_its_parser_answers_as_when_it_was_made():
    classifier = sentiment.load(STORED / "format-2.sentiment")
    (prediction,) = classifier.predict([ITEM], trees=STORED / "format-2.conllu")
    expected = json.loads((STORED / "format-2.json").read_text("utf-8"))
    assert prediction.probabilities == pytest.approx(expected, abs=1e-4)
    assert classifier.parser.model.signature == pp.load("ud").model.signature


@pytest.mark.parametrize("name", ["format-1-bilstm", "format-1-bert"])
@pytest.mark.parametrize(
    "text",
    ["x", "zzz qqq", "\ud83d好", "😀", "a\x00b\n", "！", "a" * 5000, "好" * 300],
    ids=lambda t: ascii(t[:9]),
)
def test_odd_posts_get_an_answer(name, text):
    classifier = sentiment.load(STORED / f"{name}.sentiment")
    (prediction,) = classifier.predict([{"text": text, "start": 0, "end": len(text)}])
    assert sum(prediction.probabilities.values()) == pytest.approx(1)
    assert classifier.predict([]) == []


def test_a_stored_checkpoint_still_resumes(reviews, tmp_path):
    examples = [
        p.example
        for p in sentiment.load(STORED / "format-1-bilstm.sentiment").predict(map(item_from, reviews[:8]))
    ]
    network = sentiment.load(STORED / "format-1-bilstm.sentiment").network
    inputs = network.encoder.prepare(examples)
    learner, tasks = GcnLearner(network, inputs, inputs), set()
    learner.learn(Path(shutil.copy(STORED / "format-1.checkpoint", tmp_path)), lambda t, *_: tasks.add(t))
    assert tasks == {"epoch 2"} and len(learner.history) == 2


def repacked(content, change):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            member = old.read(name)
            new.writestr(name, json.dumps(change(json.loads(member))) if name.endswith("json") else member)
    return changed.getvalue()


def test_a_newer_foreign_or_missing_file_is_refused(tmp_path):
    content = (STORED / "format-1-bilstm.sentiment").read_bytes()
    with pytest.raises(ModelError, match=r"m: the model has format 3.*upgrade"):
        read_classifier(io.BytesIO(repacked(content, lambda header: header | {"format": 3})), "m")
    with pytest.raises(ModelError, match="not a sentiment-model file"):
        sentiment.load("tests/parser/stored/format-1.model")
    with pytest.raises(ModelError, match="a sentiment model, not a parser"):
        pp.load(STORED / "format-1-bilstm.sentiment")
    with pytest.raises(ModelError, match="cannot read: No such file"):
        sentiment.load(tmp_path / "absent")


@pytest.mark.parametrize("name", ["format-1-bilstm", "format-1-bert"])
def test_a_cut_or_altered_file_is_refused(name):
    content, chance = (STORED / f"{name}.sentiment").read_bytes(), random.Random(0)
    damaged = [content[: chance.randrange(len(content))] for _ in range(10)]
    for place in chance.sample(range(100, len(content) - 400), 10):
        damaged.append(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
    damaged += [
        repacked(content, lambda h, key=key: h | {key: 7}) for key in ("settings", "encoder", "training")
    ]
    damaged.append(repacked(content, lambda h: h | {"settings": h["settings"] | {"width": 32}}))
    for each in damaged:
        with pytest.raises(ModelError, match=r"^m: "):
            read_classifier(io.BytesIO(each), "m")


def test_predict_is_silent_until_the_program_asks_for_its_log(classifier, caplog):
    inside_a_token = ITEM | {"aspect": "屏"}
    classifier.predict([inside_a_token])
    assert not caplog.records
    with caplog.at_level("INFO", "proppr_parse"):
        classifier.predict([inside_a_token])
    assert "which was split: 1 of 1" in caplog.text


def test_python_looks_for_aspects_in_posts(classifier):
    found = classifier.predict(["今天下雨", {"text": "电池很好，但是电池很差"}], aspects=["电池", "屏幕"])
    places = [(each.example.item.line, each.example.item.start, each.polarity) for each in found]
    assert places == [(2, 0, "positive"), (2, 7, "negative")]
    with pytest.raises(pp.InputError, match="post 1 is 3"):
        classifier.predict([3], aspects="电池")
