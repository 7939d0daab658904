"""Checks benchmark.c's two lines: a polynomial and its transform."""

Q = 3329
ZETA = 17


def transform(f: list[int]) -> list[int]:
    """By definition: the remainders of f modulo X^2 - 17^(2 bitreverse(i) + 1)."""
    result = []
    for i in range(128):
        root = pow(ZETA, 2 * int(f"{i:07b}"[::-1], 2) + 1, Q)
        for half in (f[0::2], f[1::2]):
            result.append(sum(c * pow(root, k, Q) for k, c in enumerate(half)) % Q)
    return result


def check(seed: int, output: str) -> bool:
    given, answer = ([int(word) for word in line.split()] for line in output.splitlines())
    return answer == transform(given)
