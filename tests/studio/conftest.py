import pytest

MAIN_RULES = """\
% 小规则 <script>window.attacked = true</script>
:- include('parts/tags.ppr').
edge(D, H) :- within(D, H, 3), tags(D, H) {near}.
edge(D, H) :- root(D, H), tags(D, H) {top}.
"""
TAG_RULES = "tags(D, H) :- {pair(A, B) : haspos(D, A), haspos(H, B)}.\n"


@pytest.fixture
def rule_folder(tmp_path):
    """Has main.ppr, which includes parts/tags.ppr."""
    folder = tmp_path / "work"
    (folder / "parts").mkdir(parents=True)
    (folder / "main.ppr").write_bytes(MAIN_RULES.encode())
    (folder / "parts/tags.ppr").write_bytes(TAG_RULES.encode())
    return folder
