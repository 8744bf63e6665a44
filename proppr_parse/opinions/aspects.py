"""The user's own aspects, each with its synonyms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_lines
from proppr_parse.text.normalize import normalize

_SEPARATOR = re.compile("[\t,，、;；:：=|]")
# A space parts two terms unless it lies between Latin words, as in "Face ID".
_SPACE = re.compile(r"(?<![A-Za-z0-9])\s+|\s+(?![A-Za-z0-9])")


class AspectList:
    """`groups` has the synonyms of each name. Letter case, width and script are ignored."""

    def __init__(self, groups: Mapping[str, Iterable[str]]) -> None:
        self.groups = {
            name: [terms] if isinstance(terms, str) else list(terms) for name, terms in groups.items()
        }
        self._names = {
            normalize(term): name
            for name, terms in self.groups.items()
            for term in (name, *terms)
            if term.strip()
        }
        if not self._names:
            raise InputError("the list of aspects is empty")
        terms = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_whole, terms)))

    @classmethod
    def read(cls, path: FilePath, encoding: str | None = None) -> AspectList:
        """Each line has a name and then its synonyms. A line that starts with `#` is a comment."""
        file = display_name(path)
        groups: dict[str, list[str]] = {}
        owners: dict[str, str] = {}
        for number, line in read_lines(path, encoding):
            cells = (term.strip('" ') for cell in _SEPARATOR.split(line) for term in _SPACE.split(cell))
            terms = [] if line.lstrip().startswith("#") else list(filter(None, cells))
            for term in terms:
                if (owner := owners.setdefault(normalize(term), terms[0])) != terms[0]:
                    raise InputError(f"{term} is already listed under {owner}", file, number)
                groups.setdefault(terms[0], []).append(term)
        if not groups:
            raise InputError("there are no aspects; give each a line, with its synonyms after it", file)
        return cls(groups)

    def find(self, plain_text: str) -> Iterator[tuple[int, int]]:
        return (match.span() for match in self._pattern.finditer(plain_text))

    def name_of(self, words: str) -> str | None:
        """The name of the last term in `words`, since a Chinese phrase ends with its head."""
        terms = self._pattern.findall(normalize(words))
        return self._names[terms[-1]] if terms else None


def _whole(term: str) -> str:
    """`ui` is not found in `miui`."""
    before, after = ("a" <= letter <= "z" for letter in (term[0], term[-1]))
    return "(?<![a-z])" * before + re.escape(term) + "(?![a-z])" * after
