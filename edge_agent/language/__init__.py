"""What the words of a request stand for, and the words of an answer."""
