"""One warm model for every way in: the queue, reloading, the socket and its client."""
