"""No command writes its output over a file that it reads, however that file was named."""

import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from proppr_parse.cli.main import app
from proppr_parse.support.errors import InputError

FILES = {
    "my.ppr": ":- include('part.ppr').\n",
    "part.ppr": "edge(D, H) :- root(D, H) {r}.\n",
    "my.yaml": "facts: [degrees.tsv]\n",
    "degrees.tsv": "很\thigh\n",
    "asked.txt": "edge(a,X)\n",
    "posts/a.txt": "好\n",
}


@pytest.mark.parametrize(
    "command",
    [
        "train my.ppr -o my.yaml",
        "train my.ppr -o part.ppr",
        "train my.ppr -o degrees.tsv",
        "engine answer my.ppr --queries asked.txt -o part.ppr",
        "explain 好 --token 1 -m my.model --html my.model",
        "lexicon posts -o posts/a.txt",
        "parse posts -m my.model -o my.model",
    ],
)
def test_an_output_that_would_replace_an_input_is_refused(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("posts").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")
    shutil.copy(Path(__file__).parent / "parser/stored/format-1.model", "my.model")
    output = Path(command.split()[-1])
    before = output.read_bytes()
    with pytest.raises(InputError, match="would replace this input"):
        CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert output.read_bytes() == before
