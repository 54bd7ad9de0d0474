"""From a request to what was done about it. `solving.Rung` is the way in.

A reader gives clauses: `model_clauses`, `stepwise`, `rules/` or `decoder/`. `composing` makes a `reading` of
them, with the values that `binding/` finds and the doubts that `check` has. `acting/` carries that out.
"""
