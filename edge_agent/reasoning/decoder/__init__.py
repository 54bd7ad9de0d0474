"""Reading a request with a model that writes calls, one turn after another."""
