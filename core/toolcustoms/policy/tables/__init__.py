"""The `tables` constraint. `names` compares the names of tables, and `touched` lists those that a statement uses.

`touched` has `form` reduce the text, and then `parser` run sqlglot on it. It is imported only when a policy needs it.
"""
