import os
import subprocess
import sys

import pytest

from proppr_parse.logic.loader import load_program, program_from_sources
from proppr_parse.support.errors import InputError


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder / next(iter(files))


def heads(program):
    assert not program.faults
    return [str(clause.head) for clause in program.clauses]


def test_an_include_is_read_in_place_and_relative_to_its_own_file(tmp_path):
    files = {"main.ppr": "a. :- include('sub/x.ppr'). e.", "sub/x.ppr": "b. :- include('y.ppr'). d."}
    program = load_program(write(tmp_path, files | {"sub/y.ppr": "\n c.", "y.ppr": "wrong."}))
    assert heads(program) == list("abcde")
    assert program.clauses[2].head.place == (str(tmp_path / "sub/y.ppr"), 2, 2)
    assert heads(program_from_sources(program.sources)) == list("abcde")


@pytest.mark.parametrize("path", ["", "./", "../rules/", "{folder}/", "link/"])
def test_a_file_is_read_once_by_whatever_path_it_comes_again(tmp_path, path):
    folder = tmp_path / "rules"
    path = path.format(folder=folder.as_posix())
    files = {
        "main.ppr": f"a. :- include('x.ppr'). :- include('{path}x.ppr').",
        "x.ppr": f"b. :- include('{path}main.ppr').",
    }
    main = write(folder, files)
    (folder / "link").symlink_to(folder)
    program = load_program(main)
    assert heads(program) == heads(program_from_sources(program.sources)) == ["a", "b"]


def test_a_file_beside_the_rules_wins_over_a_fallback(tmp_path):
    files = {"own/main.ppr": ":- include('x.ppr'). :- include('y.ppr').", "own/x.ppr": "own."}
    main = write(tmp_path, files | {"stock/x.ppr": "hidden.", "stock/y.ppr": "stock."})
    assert heads(load_program(main, fallbacks=[tmp_path / "stock"])) == ["own", "stock"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.ppr", "no such file"), ("-", "no such file"), (".", "this is a folder")],
)
def test_a_bad_include_is_a_fault_at_its_line(tmp_path, monkeypatch, name, cause):
    write(tmp_path, {"main.ppr": f"a.\n:- include('{name}').\nb."})
    monkeypatch.chdir(tmp_path)
    program = load_program("main.ppr")
    (fault,) = map(str, program.faults)
    assert fault.startswith("main.ppr:2:4: cannot include ") and cause in fault and len(program.clauses) == 2


def test_includes_nest_only_so_deep():
    (fault,) = program_from_sources({f"f{n}": f":- include(f{n + 1})." for n in range(2000)}).faults
    assert str(fault) == "f50:1:4: cannot include f51: includes are nested more than 50 deep"


def test_a_missing_rule_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.ppr: no such file"):
        load_program(tmp_path / "absent.ppr")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    file = tmp_path / "main.ppr"
    file.write_text("# 结构助词\np(的). % 名词\nq('很冷').\n", encoding, newline=newline)
    program = load_program(file)
    assert heads(program) == ["p(的)", "q(很冷)"] and program.clauses[1].head.place.line == 3


def test_rules_are_checked_in_an_ascii_locale_and_without_numba(tmp_path):
    script = """
import pkgutil, sys
import proppr_parse.logic as logic
for module in pkgutil.iter_modules(logic.__path__):
    __import__(f"proppr_parse.logic.{module.name}")
program = logic.loader.load_program(sys.argv[1])
logic.checker.check_program(program, queries=[("p", (0,))])
print(ascii(program.clauses[0].head.args), "numba" in sys.modules)
"""
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", script, write(tmp_path, {"main.ppr": "p(的)."})]
    assert subprocess.check_output(command, env=os.environ | locale, text=True) == "('\\u7684',) False\n"
