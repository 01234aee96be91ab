"""The only code that holds SQL: tables, queries by topic, migrations."""
