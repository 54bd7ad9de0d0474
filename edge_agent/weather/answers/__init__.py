"""From a weather question to its answer: what is asked, what the data says, and the words for it."""
