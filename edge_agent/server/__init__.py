"""The daemon: one warm model behind HTTP and a private socket."""
