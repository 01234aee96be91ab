"""The only code that holds SQL: tables, queries by topic, migrations.

Queries that every turn or send needs are built once, since building one takes longer than running it.
"""
