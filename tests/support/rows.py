from sqlalchemy import select

from storage.tables import Base


def all_rows(database):
    with database.reading.connect() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in Base.metadata.sorted_tables
        }
