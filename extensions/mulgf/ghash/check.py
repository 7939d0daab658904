"""Checks benchmark.c's three lines: the key, the message and the hash, in hex."""


def multiply(x: int, y: int) -> int:
    """Algorithm 1 of NIST SP 800-38D."""
    product = 0
    for bit in reversed(range(128)):
        product ^= y if x >> bit & 1 else 0
        y = y >> 1 ^ (0xE1 << 120 if y & 1 else 0)
    return product


def ghash(key: bytes, message: bytes) -> bytes:
    y = 0
    for start in range(0, len(message), 16):
        y = multiply(y ^ int.from_bytes(message[start : start + 16]), int.from_bytes(key))
    return y.to_bytes(16)


def check(seed: int, output: str) -> bool:
    key, message, answer = map(bytes.fromhex, output.split())
    return answer == ghash(key, message)
