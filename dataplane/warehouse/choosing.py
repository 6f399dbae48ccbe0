"""Conditions on UsedTables that runs and lists share."""

import sqlalchemy as sa

from dataplane.warehouse.schema import used_tables
from dataplane.warehouse.sql import Expr, concat


def has_tag(tag: Expr | str) -> Expr:
    # Not LIKE, where an underscore in the tag would match any character.
    tags = concat(",", used_tables.c.Tags, ",")
    return sa.func.replace(tags, concat(",", tag, ","), "") != tags
