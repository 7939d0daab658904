"""The syntax of Liberty files: groups within groups, each with its attributes."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from opgain.base.errors import InputError

_STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
_CONTINUATION = r"\\[ \t]*+\n"
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|/\*.*?\*/|//[^\n]*", re.S)
_STATEMENT = re.compile(
    rf"""[\s;\\]*+(?:
        (?P<close>\}})
      | (?P<name>[\w.]++)[\s\\]*+(?:
            :[\s\\]*+(?P<value>(?:{_STRING}|{_CONTINUATION}|[^;\n"}}])++)
          | \((?P<arguments>(?:{_STRING}|[^)"])*+)\)(?P<opens>[\s\\]*+\{{)?
        )
    )""",
    re.X,
)
_GAP = re.compile(r"[\s;\\]*")
_DEEPEST_GROUP = 32


@dataclass
class Group:
    kind: str
    arguments: str
    statements: list["Group | tuple[str, str]"] = field(default_factory=list)
    """An attribute is its name and the text after it, as `: 1` or `(1, pf)`."""

    @property
    def name(self) -> str:
        return _unquoted(self.arguments)

    def groups(self, kind: str) -> list["Group"]:
        return [one for one in self.statements if isinstance(one, Group) and one.kind == kind]

    def get(self, attribute: str) -> str:
        """Empty if it has none of that name."""
        found = (
            one[1] for one in self.statements if not isinstance(one, Group) and one[0] == attribute
        )
        return _unquoted(next(found, "").removeprefix(":"))

    def set(self, attribute: str, value: str) -> None:
        others = (one for one in self.statements if isinstance(one, Group) or one[0] != attribute)
        self.statements = [(attribute, f": {value}"), *others]

    def lines(self, without: Collection[str] = ()) -> Iterator[str]:
        """Its text, but for the groups and attributes of these names."""
        yield f"{self.kind} ({self.arguments}) {{"
        for one in self.statements:
            if isinstance(one, Group):
                yield from one.lines(without) if one.kind not in without else ()
            elif one[0] not in without:
                yield f"{one[0]} {one[1]};"
        yield "}"


def read_libraries(text: str, file: Path) -> list[Group]:
    """The `library` groups of a file."""
    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    top = Group("file", "")
    open_groups, position = [top], 0
    while found := _STATEMENT.match(text, position):
        if found["opens"]:
            if len(open_groups) > _DEEPEST_GROUP:
                break
            group = Group(found["name"], _on_one_line(found["arguments"]))
            open_groups[-1].statements.append(group)
            open_groups.append(group)
        elif found["close"]:
            if len(open_groups) == 1:
                break
            open_groups.pop()
        elif found["name"] == "include_file":
            raise InputError(
                f"{file}:{_line(text, found.start('name'))}: opgain does not follow include_file; "
                "put that file's text in its place."
            )
        else:
            rest = f": {found['value']}" if found["value"] else f"({found['arguments']})"
            open_groups[-1].statements.append((found["name"], _on_one_line(rest)))
        position = found.end()
    gap = _GAP.match(text, position)
    if gap and gap.end() < len(text):
        line = _line(text, gap.end())
        raise InputError(f"{file}:{line}: this is not Liberty; give a .lib or a .lib.gz file.")
    if len(open_groups) > 1:
        raise InputError(f"{file}: it ends before its library does; is it cut short?")
    return top.groups("library")


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _on_one_line(text: str) -> str:
    """And without escaped quotes, since the tools disagree on what a backslash means."""
    if "\\" in text:
        text = re.sub(_CONTINUATION, "", text).replace("\\\\", "/").replace('\\"', "'")
    return text.replace("\n", " ").strip()


def _unquoted(text: str) -> str:
    return text.strip().strip('"').strip()
