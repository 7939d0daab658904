"""Reads a design's files with slang's preprocessor and parser, into a snapshot."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyslang
from pyslang.parsing import Lexer, PreprocessorOptions, Token, TokenKind, TriviaKind
from pyslang.syntax import SyntaxKind, SyntaxTree

from opgain.base.errors import InputError
from opgain.hardware.parameter_uses import used_parameters
from opgain.hardware.snapshot import Declaration, Line, Parameter, Snapshot, Text, source_text
from opgain.hardware.syntax import (
    Node,
    names_in,
    nodes_of,
    settable_parameters,
    targets_in,
    tokens_of,
)
from opgain.toolchain.cache import digest

_View = Callable[[Path, str], str]
"""What a tool sees of a file's text."""

_KEYWORDS = frozenset(kind.name.lower() for kind in TokenKind if kind.name.endswith("Keyword"))
TABLE_READERS = ("$readmemh", "$readmemb")
_PRAGMA_WORDS = ("pragma", "synopsys", "synthesis", "cadence", "ambit", "xilinx")


def parse(sources: Sequence[Path], folders: Sequence[Path], defines: Sequence[str]) -> Snapshot:
    """The paths are absolute."""
    files = _Files(sources, folders)
    # Synthesis comes second, so that it sees the same text of each included file.
    simulated = files.parse([*defines, "VERILATOR"], lambda _, text: text)
    synthesised = files.parse([*defines, "SYNTHESIS"], _without_translate_off)
    simulated_tokens, tokens = tokens_of(simulated.tree.root), tokens_of(synthesised.tree.root)
    declared = nodes_of(simulated.tree.root, [SyntaxKind.ModuleDeclaration])
    modules = {one.header.name.valueText: one for one in declared}
    used = used_parameters(modules)
    return Snapshot(
        files={str(path): text for path, text in files.texts.items()},
        includes=list(dict.fromkeys([*simulated.includes(), *synthesised.includes()])),
        simulated=simulated.text(simulated_tokens),
        synthesised=synthesised.text(tokens),
        identity=digest([token.rawText for token in tokens]),
        modules={name: simulated.declaration(one, used) for name, one in modules.items()},
        reads_tables=any(token.rawText in TABLE_READERS for token in simulated_tokens + tokens),
    )


def first_error(diagnostics: Iterable[pyslang.Diagnostic]) -> pyslang.Diagnostic | None:
    return next((one for one in diagnostics if one.isError()), None)


def _without_translate_off(path: Path, text: str) -> str:
    """Blanks what comments such as `// synopsys translate_off` hide from synthesis."""
    if "_off" not in text.lower():
        return text
    code, start = bytearray(text.encode()), None
    for offset, comment in _comments(text):
        prefix, pragma, *_ = [*comment.strip("/*").lower().split(), "", ""]
        if prefix not in _PRAGMA_WORDS:
            continue
        if pragma in ("translate_off", "synthesis_off") and start is None:
            start = offset
        elif pragma in ("translate_on", "synthesis_on") and start is not None:
            lines = code[start:offset].split(b"\n")
            code[start:offset], start = b"\n".join(b" " * len(line) for line in lines), None
    if start is not None:
        line = len(code[: start + 1].splitlines())
        raise InputError(f"{path}:{line}: this translate_off never ends; add its translate_on.")
    return code.decode()


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset in bytes."""
    manager, memory, errors = (
        pyslang.SourceManager(),
        pyslang.BumpAllocator(),
        pyslang.Diagnostics(),
    )
    lexer, token = Lexer(manager.assignText(text), memory, errors, manager), None
    while token is None or token.kind != TokenKind.EndOfFile:
        offset, token = token.range.end.offset if token else 0, lexer.lex()
        for trivia in token.trivia:
            if trivia.kind in (TriviaKind.LineComment, TriviaKind.BlockComment):
                yield offset, trivia.getRawText()
            offset += len(trivia.getRawText().encode())


class _Files:
    def __init__(self, sources: Sequence[Path], folders: Sequence[Path]) -> None:
        self._sources = sources
        self._folders = folders
        self._verilog_2005: set[Path] = set()
        self.texts = {path: source_text(path) for path in self._sources}

    def parse(self, defines: Sequence[str], view: _View) -> "_Parse":
        """A `.v` file may be SystemVerilog, or use SystemVerilog's keywords as names."""
        attempt = self._with_includes(defines, view)
        while error := first_error(attempt.tree.diagnostics):
            source = attempt.source_of(error.location)
            if source.suffix != ".v" or source in self._verilog_2005:
                raise attempt.refusal(error)
            self._verilog_2005.add(source)
            older = self._with_includes(defines, view)
            again = first_error(older.tree.diagnostics)
            if again and older.position(again.location) <= attempt.position(error.location):
                raise attempt.refusal(error)
            attempt = older
        return attempt

    def _with_includes(self, defines: Sequence[str], view: _View) -> "_Parse":
        """slang finds the included files. They are then decoded as the sources were."""
        while True:
            attempt = self._attempt(defines, view)
            found = (attempt.path(one.buffer.id) for one in attempt.found_includes())
            if not (new := [path for path in found if path not in attempt.numbers]):
                return attempt
            self.texts |= {path: source_text(path) for path in new}

    def _attempt(self, defines: Sequence[str], view: _View) -> "_Parse":
        manager = pyslang.SourceManager()
        real = {path.resolve(): path for path in reversed(self.texts)}
        given = {
            place: manager.assignText(str(place), view(path, self.texts[path]) + "\n")
            for place, path in real.items()
        }
        buffers = []
        for path in self._sources:
            buffers.append(given[path.resolve()])
            if path in self._verilog_2005:
                buffers.insert(-1, manager.assignText('`begin_keywords "1364-2005"\n'))
                buffers.append(manager.assignText("`end_keywords\n"))
        options = PreprocessorOptions()
        options.predefines, options.additionalIncludePaths = defines, self._folders
        tree = SyntaxTree.fromBuffers(buffers, manager, pyslang.Bag([options]))
        paths = list(self.texts)
        return _Parse(tree, manager, paths, {at: paths.index(path) for at, path in real.items()})


@dataclass(frozen=True)
class _Parse:
    tree: SyntaxTree
    manager: pyslang.SourceManager
    paths: Sequence[Path]
    numbers: dict[Path, int]
    """Of the files, by their resolved paths."""

    def path(self, buffer: pyslang.BufferID) -> Path:
        return Path(self.manager.getFullPath(buffer))

    def found_includes(self) -> list[Node]:
        return [one for one in self.tree.getIncludeDirectives() if one.buffer]

    def includes(self) -> Iterator[tuple[int, str, int]]:
        for one in self.found_includes():
            includer, _ = self.line(one.syntax.directive.location)
            yield includer, one.path, self.numbers[self.path(one.buffer.id)]

    def line(self, location: pyslang.SourceLocation) -> Line:
        """What a macro wrote belongs to the line that used it."""
        location = self.manager.getFullyExpandedLoc(location)
        file = self.numbers.get(self.path(location.buffer), 0)
        return file, self.manager.getLineNumber(location)

    def place(self, location: pyslang.SourceLocation) -> str:
        file, line = self.line(location)
        return f"{self.paths[file]}:{line}"

    def position(self, location: pyslang.SourceLocation) -> Line:
        """In the source that includes it, if it is in an included file."""
        location = self.manager.getFullyExpandedLoc(location)
        while self.manager.isIncludedFileLoc(location):
            location = self.manager.getIncludedFrom(location.buffer)
            location = self.manager.getFullyExpandedLoc(location)
        return self.line(location)

    def source_of(self, location: pyslang.SourceLocation) -> Path:
        return self.paths[self.position(location)[0]]

    def refusal(self, error: pyslang.Diagnostic) -> InputError:
        message = pyslang.DiagnosticEngine(self.manager).formatMessage(error)
        start = self.manager.getFullyExpandedLoc(error.location)
        lines = self.manager.getSourceText(start.buffer).split("\n")[: self.line(start)[1]]
        if any(re.search(r"\\[ \t]+$", line) for line in lines[-2:]):
            message += "; a \\ continues a line only if no space follows it"
        return InputError(f"{self.place(error.location)}: {message.rstrip('.')}.")

    def text(self, tokens: Sequence[Token]) -> Text:
        parts: list[str] = []
        lines: list[Line] = []
        end, place = None, None
        for token in tokens:
            start, word = token.location, token.rawText
            if token.trivia or start != end:
                place = self.line(start)
                if not lines or place != lines[-1]:
                    parts += ["\n"] * bool(lines)
                    lines.append(place)
                elif token.kind not in (TokenKind.IntegerBase, TokenKind.Apostrophe):
                    parts.append(" ")
            if token.kind == TokenKind.Identifier:
                # An escaped name is the same name, and never a keyword.
                is_plain = word[0] != "\\" and f"{word}keyword".replace("_", "") not in _KEYWORDS
                word = word if is_plain else f"\\{token.valueText} "
            parts.append(word)
            lines += lines[-1:] * word.count("\n")
            end = token.range.end
        return Text("".join(parts), lines or [(0, 1)])

    def declaration(self, module: Node, used: Collection[tuple[str, str]]) -> Declaration:
        own = {parameter for name, parameter in used if name == module.header.name.valueText}
        parameters = {
            one.name.valueText: Parameter(one.name.valueText in own, self._default(one))
            for one in settable_parameters(module)
        }
        ports = {name.valueText: self.place(name.location) for name in _port_names(module)}
        for declared in nodes_of(module, [SyntaxKind.PortDeclaration]):
            for one in nodes_of(declared, [SyntaxKind.Declarator]):
                if one.name.valueText in ports and declared.parent is module:
                    ports[one.name.valueText] = self.place(one.name.location)
        assigned = {
            name: self.place(target.sourceRange.start)
            for target in reversed(targets_in(module))
            for name in names_in(target)
            if name in ports
        }
        return Declaration(self.place(module.header.name.location), parameters, ports, assigned)

    def _default(self, declarator: Node) -> tuple[int, int, int] | None:
        end = declarator.sourceRange.end
        start = declarator.initializer.sourceRange.start if declarator.initializer else end
        if self.manager.isMacroLoc(start):
            return None
        while self.manager.isMacroLoc(end):
            end = self.manager.getExpansionRange(end).end
        return self.line(start)[0], start.offset, end.offset


def _port_names(module: Node) -> Iterator[Token]:
    kinds = (SyntaxKind.ImplicitAnsiPort, SyntaxKind.PortReference)
    for port in nodes_of(module.header, kinds):
        yield port.declarator.name if port.kind == SyntaxKind.ImplicitAnsiPort else port.name
