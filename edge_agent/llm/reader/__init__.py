"""The reader: a small multilingual encoder that gives all the clauses of a request in one pass."""
