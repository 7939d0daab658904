"""Every parameter of a program is a macro. Only those that it uses make another build."""

from collections import Counter

import pytest

from opgain.base.watch import InputWatch
from opgain.model.workload import Sources
from opgain.plugins import load_plugins
from opgain.toolchain import compile_program, link
from opgain.toolchain.compilation import Compilation

LOOP = "int main(void) { for (volatile int i = 0; i < 8; i++); }\n"


@pytest.fixture
def work(monkeypatch):
    """Counts what is done to main.c, and the links."""
    counts = Counter()
    for step in (Compilation.preprocess, Compilation.compile):

        def counted(self, *given, step=step):
            counts[step.__name__] += self.source.name == "main.c"
            return step(self, *given)

        monkeypatch.setattr(Compilation, step.__name__, counted)
    real = link._Link.__call__
    monkeypatch.setattr(
        link._Link, "__call__", lambda *given: counts.update(["link"]) or real(*given)
    )
    return counts


def swept(source, *defines, cflags=()):
    plugins, build = load_plugins(), InputWatch().over(compile_program)
    return [
        build(Sources((source,), defines=tuple(one.split()), cflags=cflags), plugins)
        for one in defines
    ]


def written(tmp_path, text):
    (tmp_path / "main.c").write_text(f'const char *place = "{tmp_path}";\n{text}')
    return tmp_path / "main.c"


def test_an_unused_macro_makes_no_further_work_in_a_sweep_or_the_next(tmp_path, work):
    source = written(tmp_path, "int main(void) { return M; }")
    a, b, c, d = swept(source, "M=1 N=1", "M=1 N=2", "M=2 N=2", "M=2 N=1")
    assert a == b != c == d
    assert work == {"preprocess": 2, "compile": 2, "link": 2}
    assert swept(source, "M=1 N=3") == [a]
    assert work == {"preprocess": 3, "compile": 2, "link": 2}


@pytest.mark.parametrize(
    "text",
    [
        "int main(void) { return\nN; }",
        "#if N == 1\nint one = 1;\n#endif\n" + LOOP,
        "#define JOIN(a, b) a##b\nint main(void) { return JOIN(SI, ZE); }",
        "int main(void) { return OTHER; }",
    ],
    ids=["last line", "condition", "pasted", "through another"],
)
def test_a_used_macro_makes_another_program(tmp_path, text):
    source = written(tmp_path, text)
    first, second = swept(source, "OTHER=N N=1 SIZE=1", "OTHER=N N=2 SIZE=2")
    assert first != second
    assert swept(source, "OTHER=N N=2 SIZE=2") == [second]


@pytest.mark.parametrize(("text", "cflags"), [("#pragma pack(4)\n", ()), ("", ("-g3",))])
def test_each_value_is_compiled_where_the_preprocessor_cannot_tell(tmp_path, work, text, cflags):
    swept(written(tmp_path, text + LOOP), "N=1", "N=2", cflags=cflags)
    assert work["compile"] == 2


def test_the_next_sweep_sees_an_edit_that_uses_the_macro(tmp_path):
    assert len({*swept(written(tmp_path, LOOP), "N=1", "N=2")}) == 1
    assert len({*swept(written(tmp_path, "int main(void) { return N; }"), "N=1", "N=2")}) == 2
