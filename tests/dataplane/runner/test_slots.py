import os

from dataplane.runner.slots import Slots, Turn

ACME, ACME_TEST, GLOBEX = Turn("acme", "dev"), Turn("acme", "test"), Turn("globex", "other")


def taken(slots, turn, times):
    return sum(slots.take(turn) for _ in range(times))


def test_it_takes_six_busy_organizations_to_hold_every_process():
    slots = Slots(13)
    assert [taken(slots, Turn(name, name), 50) for name in "abcdefg"] == [5, 3, 2, 1, 1, 1, 0]


def test_a_freed_slot_goes_to_the_organization_that_holds_least():
    slots = Slots(13)
    assert (taken(slots, ACME, 5), taken(slots, GLOBEX, 5)) == (5, 3)
    assert slots.release(ACME, again=True) == []
    assert slots.release(ACME, again=True) == [GLOBEX]


def test_environments_of_one_organization_take_turns():
    slots = Slots(1)
    assert slots.take(ACME)
    assert not slots.take(ACME_TEST)
    assert slots.release(ACME, again=True) == [ACME_TEST]
    assert slots.take(ACME_TEST)
    assert slots.release(ACME_TEST, again=False) == [ACME]


def test_repeated_nudges_do_not_pile_up():
    slots, woken = Slots(13), 0
    for _ in range(taken(slots, ACME, 500)):
        woken += len(slots.release(ACME, again=False))
    assert woken == 5


def test_the_slot_of_a_dead_process_is_free():
    slots = Slots(1)
    if not (child := os.fork()):
        os._exit(slots.take(ACME))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 1
    assert slots.take(GLOBEX)
