"""Models: the catalogue, conversion, decoding, the child process and remote endpoints."""
