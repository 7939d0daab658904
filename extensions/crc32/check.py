"""Checks benchmark.c's line: the polynomial, the frame and its CRC, in hex."""


def crc(message: bytes, polynomial: int) -> int:
    """Long division of the whole message, as one number whose lowest bit comes first."""
    dividend = int.from_bytes(message, "little") ^ 0xFFFF_FFFF
    for _ in range(8 * len(message)):
        dividend = dividend >> 1 ^ (polynomial if dividend & 1 else 0)
    return dividend ^ 0xFFFF_FFFF


def check(seed: int, output: str) -> bool:
    polynomial, frame, answer = output.split()
    return int(answer, 16) == crc(bytes.fromhex(frame), int(polynomial, 16))
