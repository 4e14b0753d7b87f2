"""Turns a call into facts, once. Nothing here judges."""
