from dataplane.records import Status, TableLine
from frontend.tree import MAX_LEAVES, grow, path_of


def table(source, schema, name, status=Status.SUCCEEDED):
    return TableLine(0, f"{source}_{schema}_{name}", source, schema, status)


MANY = [table(source, "dbo", f"t{number:04}") for source in ("Crm", "Erp") for number in range(1000)]


def test_the_worst_status_rolls_up():
    tables = [
        table("Erp", "a", "fine"),
        table("Erp", "a", "new", None),
        table("Erp", "b", "busy", Status.RUNNING),
        table("Erp", "b", "broken", Status.FAILED),
    ]
    [source] = grow(tables, (), [])
    assert source.status is Status.FAILED
    assert [schema.status for schema in source.branches] == [None, Status.FAILED]


def test_a_large_tree_opens_only_to_the_selection_and_shows_it_with_the_failures():
    broken = table("Erp", "dbo", "zzz", Status.FAILED)
    crm, erp = grow([*MANY, broken], path_of(MANY[-1]), [])
    assert (crm.is_open, crm.branches, crm.size) == (False, [], 1000)
    [schema] = erp.branches
    assert schema.leaves[-2:] == [MANY[-1], broken]
    assert (len(schema.leaves), schema.left_out) == (MAX_LEAVES, 1001 - MAX_LEAVES)


def test_a_toggle_opens_a_branch_and_the_next_closes_it():
    opened, other = grow(MANY, (), grow(MANY, (), [])[0].flips_if_toggled)
    assert (opened.is_open, other.is_open) == (True, False)
    assert not grow(MANY, ("Crm",), opened.flips_if_toggled)[0].is_open
