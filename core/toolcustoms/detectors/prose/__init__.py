"""Text that is written to steer a model: in what a tool returns, and in arguments."""
