"""Tables, migrations and queries. Callers own the transactions."""
