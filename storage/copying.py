"""Every row of one database into another, of either kind."""

from sqlalchemy import Connection, Table, delete, insert, select, text

from storage.tables import Base

BATCH = 2000


def copy_rows(reading: Connection, writing: Connection) -> None:
    """Replaces what is there. No id that either side has given out is given again, so old buttons hit nothing new."""
    for table in reversed(Base.metadata.sorted_tables):
        writing.execute(delete(table))
    for table in Base.metadata.sorted_tables:
        for rows in reading.execute(select(table).execution_options(yield_per=BATCH)).mappings().partitions():
            writing.execute(insert(table), [dict(row) for row in rows])
        if table.kwargs.get("sqlite_autoincrement"):
            _count_on_from(writing, table, max(_last_id(reading, table), _last_id(writing, table)))


def _last_id(connection: Connection, table: Table) -> int:
    """The highest id ever given out, though its row may be gone."""
    if connection.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))"
    return connection.scalar(text(query), {"table": table.name}) or 0


def _count_on_from(connection: Connection, table: Table, last: int) -> None:
    values = {"table": table.name, "last": last}
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)
    elif last:
        connection.execute(text("SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"), values)
