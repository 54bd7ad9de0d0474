"""Training the decoder, which fills in calls to tools of any shape."""
