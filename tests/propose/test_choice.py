"""The search on places that are made up, so that the right answer can be worked out by hand."""

from dataclasses import replace

import pytest
from support.shapes import A, B, C, shape_of

from opgain.model.machine import resolve_machine
from opgain.propose.candidates import Candidate, candidates
from opgain.propose.choice import Chooser, Cost
from opgain.propose.limits import Clock, Limits
from opgain.propose.place import Place
from opgain.propose.shape import Immediate, Memory

IBEX = resolve_machine("ibex")
WIDE = Limits.of(resolve_machine("ibex", {"core.read_ports": 3, "core.write_ports": 2}), None)


def place(shape, block=0, weight=0.05, cycles=2, removed=0b11):
    copies = {(result, source): float(result != source) for result in (0, 1) for source in range(3)}
    return Place(shape, block, "f", weight, cycles, removed, 0, 0, copies)


def chooser(found, gates=None, count=8, budget=None):
    def cost(shape):
        return Cost((gates or {}).get(shape, 100), 1)

    return Chooser(found, cost, lambda shapes: True, count, budget)


def test_limits_come_from_the_machine():
    stock = Limits.of(IBEX, None)
    assert (stock.reads, stock.writes, stock.memory) == (2, 1, False)
    assert (WIDE.reads, WIDE.writes, WIDE.memory) == (3, 2, True)
    assert Limits.of(IBEX, True).memory
    assert (stock.widest, stock.room) == (25, 4 << 25)
    arm = Limits.of(resolve_machine("simplescalar"), False)
    assert (arm.reads, arm.writes, arm.memory, arm.widest, arm.room) == (4, 2, False, 24, 1 << 24)


def test_a_latency_follows_the_cores_own_clock_unless_one_is_stated():
    own = Clock.of(IBEX, is_stated=False)
    assert [own.latency(path, False) for path in (0, 4.9, 5.0, 8.8, 12.1)] == [1, 1, 2, 2, 3]
    assert Clock.of(IBEX, is_stated=True).latency(7.5, False) == 1
    # An access leaves its meaning less of the cycle than the registers do.
    assert [own.latency(path, True) for path in (4.4, 4.6)] == [1, 2]


def test_constants_that_vary_become_the_narrowest_immediates():
    places = [
        place(shape_of(("add", ("ror", ("xor", A, 0xFF00), turn), step)), block)
        for block, (turn, step) in enumerate([(7, -4), (12, 3), (16, 1)])
    ]
    (best,) = chooser(candidates(places, WIDE, 8, 0.002)).choose(WIDE)
    assert len(best.places) == 3
    assert best.shape.immediates == (Immediate(5, False), Immediate(3, True))
    assert ("const", 0xFF00) in best.shape.nodes


def test_a_constant_that_cannot_fit_stays_in_an_instruction_of_its_own():
    words = (1, 2, 0x9E37_79B9)
    places = [place(shape_of(("xor", ("add", A, word), B)), k) for k, word in enumerate(words)]
    general, fixed = chooser(candidates(places, WIDE, 8, 0.002)).choose(WIDE)
    assert general.shape.immediates == (Immediate(2, False),)
    assert fixed.places == (places[2],)


def test_offsets_that_vary_become_one_scaled_field():
    shapes = [
        shape_of(("xor", ("loaded",), A), memory=Memory(False, 4, constant=offset))
        for offset in (-8, 0, 28)
    ]
    places = [place(shape, block) for block, shape in enumerate(shapes)]
    (best,) = chooser(candidates(places, WIDE, 8, 0.002)).choose(WIDE)
    assert best.shape.memory == Memory(False, 4, offset=Immediate(4, True), scale=4)


def test_results_share_registers_where_the_encoding_would_run_out():
    places = [
        place(shape_of((op, ("add", A, B), C), ("sub", A, C)), block)
        for block, op in enumerate(("and", "or", "xor", "sub", "minu", "maxu"))
    ]
    chosen = chooser(candidates(places, WIDE, 8, 0.002)).choose(WIDE)
    assert len(chosen) == 6
    assert sum(WIDE.words_of(one.shape) for one in chosen) <= WIDE.room
    assert {one.shape.ties for one in chosen} <= {(), ((0, 0),)}


def alone(op, block=0, **figures):
    shape = shape_of((op, ("add", A, B), B))
    return Candidate(shape, (place(shape, block, **figures),))


def test_two_that_save_the_same_cycles_count_once():
    first, second = alone("xor", cycles=3, removed=0b111), alone("and", removed=0b110)
    search = chooser([first, second])
    assert search.choose(WIDE) == [first]
    assert search.gain([first, second]) == pytest.approx(0.1)


def test_dropping_the_greediest_choice_can_gain_more():
    across = alone("xor", cycles=4, removed=0b0110)
    left, right = alone("and", cycles=3, removed=0b0011), alone("or", cycles=3, removed=0b1100)
    assert chooser([across, left, right]).choose(WIDE) == [left, right]


def test_an_instruction_must_earn_its_gates_unless_a_budget_grants_them():
    dear, cheap = alone("mul", weight=0.012), alone("xor", 1, weight=0.005)
    gates = {dear.shape: 4500}
    assert chooser([dear, cheap], gates).choose(WIDE) == [cheap]
    assert chooser([dear, cheap], gates, budget=4600).choose(WIDE) == [dear, cheap]
    assert chooser([dear, cheap], gates, budget=4599).choose(WIDE) == [dear]
    assert chooser([dear, cheap], gates, budget=99).choose(WIDE) == []


def test_the_ports_and_the_count_hold():
    shape = shape_of(("add", ("add", A, B), C))
    three = Candidate(shape, (place(shape, 2, weight=0.2),))
    some = [alone("xor"), alone("and", 1, weight=0.01), three]
    assert chooser(some).choose(replace(WIDE, reads=2)) == some[:2]
    assert chooser(some, count=1).choose(WIDE) == [three]
