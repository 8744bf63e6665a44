import io
import subprocess
import sys

import numpy as np
import pytest
import regex

from proppr_parse.text.candidates import LONGEST_WORD, Candidates
from proppr_parse.text.dictionary import load_dictionary, tag_code
from proppr_parse.text.hashing import code_points, span_keys
from proppr_parse.text.normalize import normalize


def look_up(word):
    """The count and tag of a word in a dictionary loaded afresh."""
    dictionary = load_dictionary.__wrapped__()
    (row,) = dictionary.find(span_keys(code_points(word), [0], [len(word)]))
    return dictionary.counts[row] > 0, dictionary.tags[row]


@pytest.mark.filterwarnings("ignore")
def test_the_route_is_jiebas_own_cut(starter, tmp_path):
    import jieba

    reference = jieba.Tokenizer()
    reference.tmp_dir = tmp_path
    text = normalize(" ".join("".join(token.form for token in sentence.tokens) for sentence in starter))
    runs = regex.findall(r"[\u4e00-\u9fd5]+", text)
    expected = [len(word) for run in runs for word in reference.cut(run, HMM=False)]
    assert len(expected) > 100
    assert max(expected) <= LONGEST_WORD
    candidates = Candidates(runs)
    starts, ends, _ = candidates.lattice
    np.testing.assert_array_equal((ends - starts)[candidates.on_route], expected)


def test_the_cache_is_reused_and_rebuilt_when_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path / "new"))
    assert look_up("北京") == (True, tag_code("ns"))
    (path,) = (tmp_path / "new").iterdir()
    content, written = path.read_bytes(), path.stat().st_mtime_ns
    assert look_up("京京北北") == (False, 0)
    assert path.stat().st_mtime_ns == written
    tables, negative_counts = dict(np.load(path)), io.BytesIO()
    tables["words"]["count"][-10:] = -1
    np.savez(negative_counts, **tables)
    for damaged in (b"", content[:5000], content[:999] + b"?" + content[1000:], negative_counts.getvalue()):
        path.write_bytes(damaged)
        assert look_up("北京") == (True, tag_code("ns"))
        assert path.read_bytes() == content


def test_an_unwritable_cache_costs_one_notice(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path / "file" / "cache"))
    assert look_up("北京") == (True, tag_code("ns"))
    assert caplog.text.count("PROPPR_PARSE_CACHE") == 1


def test_jieba_is_never_imported():
    script = (
        "import sys; from proppr_parse.text import analyzer, dictionary;"
        "dictionary.load_dictionary(); print('jieba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
