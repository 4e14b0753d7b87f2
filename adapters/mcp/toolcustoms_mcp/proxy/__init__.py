"""A relay between a client on standard input and output and one server, with the checkpoint in between."""
