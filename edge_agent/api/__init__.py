"""The HTTP interface: native and OpenAI routes, and the page."""
