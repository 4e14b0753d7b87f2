"""The only code that keeps state."""
