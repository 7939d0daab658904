"""Any text as ASCII that pdfLaTeX sets with no further package, font or encoding."""

import re
import unicodedata
from functools import lru_cache

_SYMBOLS = {
    **{"×": "times", "µ": "mu", "≤": "le", "≥": "ge", "≈": "approx", "≠": "ne", "±": "pm"},
    **{"→": "to", "←": "gets", "↔": "leftrightarrow", "⇒": "Rightarrow", "·": "cdot"},
    **{"÷": "div", "∞": "infty", "√": "surd", "⊕": "oplus", "⊗": "otimes", "≡": "equiv"},
    **{"∈": "in", "∑": "sum", "∆": "Delta", "∧": "wedge", "∨": "vee", "¬": "neg", "•": "bullet"},
    **{"ς": "varsigma", "ϕ": "phi", "φ": "varphi", "ϵ": "epsilon", "ε": "varepsilon", "ℓ": "ell"},
    "~": "sim",  # TeX's own tilde is an accent, which is easy to miss before an estimate
}
_NAMED = {
    **{"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l"},
    **{"Ł": "L", "ı": "i", "§": "S", "©": "copyright", "£": "pounds", "€": "texteuro"},
    **{"–": "textendash", "—": "textemdash", "…": "dots", "°": "textdegree"},
    **{"‘": "textquoteleft", "’": "textquoteright", "`": "textasciigrave"},
    **{"“": "textquotedblleft", "”": "textquotedblright"},
    **{"\\": "textbackslash", "^": "textasciicircum"},
}
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # After a row's end, LaTeX would take a bracket or a star for an option.
    **{sign: f"{{{sign}}}" for sign in "[*"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"$\\{name}$" for sign, name in _SYMBOLS.items()},
    **{sign: f"\\{name}{{}}" for sign, name in _NAMED.items()},
    '"': r"\texttt{\char34}",  # which some languages of babel take for an accent
    "−": "$-$",
    "\N{HYPHEN}": "-",
    "\N{FRACTION SLASH}": "/",
    "\N{NO-BREAK SPACE}": "~",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308", "`'^~=u.\"", strict=True))
_ACCENTS |= dict(zip("\u030a\u030b\u030c\u0323\u0327", "rHvdc", strict=True))
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")
_AS_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
"""TeX has no command for the Greek letters that look like Latin ones."""


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """A character that TeX's own fonts lack becomes its number, as in `[U+4E2D]`."""
    plain = unicodedata.normalize("NFC", " ".join(part for part in text.splitlines() if part))
    return re.sub("-(?=-)", "-{}", "".join(map(_character, plain)))


def _character(sign: str) -> str:
    if sign in _ESCAPES:
        return _ESCAPES[sign]
    if unicodedata.category(sign) in ("Cc", "Cf", "Zs"):
        return " "
    if sign.isascii() or sign in _AS_LATIN:
        return _AS_LATIN.get(sign, sign)
    if "Α" <= sign <= "ω" and (greek := _GREEK.fullmatch(unicodedata.name(sign, ""))):
        name = greek[2].lower().replace("lamda", "lambda")
        return f"$\\{name if greek[1] == 'SMALL' else name.title()}$"
    return _composed(sign) or f"{{[}}U+{ord(sign):04X}]\\allowbreak{{}}"


def _composed(sign: str) -> str | None:
    """An accented letter, or a variant such as a superscript or a ligature."""
    parts = unicodedata.normalize("NFD", sign)
    base, marks = parts[0], parts[1:]
    if marks and all(mark in _ACCENTS for mark in marks) and base.isalpha():
        text = _character(base)
        if text.startswith("$"):  # of the accents, modern Greek has the acute and the diaeresis
            accent = "ddot" if marks[0] == "\N{COMBINING DIAERESIS}" else "acute"
            return f"$\\{accent}{{{text.strip('$')}}}$"
        for mark in reversed(marks):  # TeX can put a mark below an accented letter, but none above
            text = f"\\{_ACCENTS[mark]}{{{text}}}"
        return None if "U+" in text else text
    usual = unicodedata.normalize("NFKC", sign)
    if usual == sign:
        return None
    text, kind = "".join(map(_character, usual)), unicodedata.decomposition(sign).split()[0]
    if kind in ("<super>", "<sub>"):
        return f"\\text{kind.strip('<>')}script{{{text}}}"
    return text
