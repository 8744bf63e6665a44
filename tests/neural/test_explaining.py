import pytest

from proppr_parse.explain.explainer import explain


def test_proofs_over_neural_facts_compose_to_the_scores_of_the_parse(parser):
    words = ["西瓜", "很", "甜"]
    (sentence,) = parser.parse([words], top_heads=9)
    composed = {
        candidate.head: sum(proof.score for proof in candidate.proofs) + candidate.unlisted
        for candidate in explain(parser, words, 2).candidates
    }
    assert composed == pytest.approx(dict(sentence.tokens[1].top_heads), rel=1e-9)
