"""What the check may hold against a change. Each objection is the stretch of words that raises it."""
