"""One turn, from request to answer."""
