"""Events, and the hash chain that holds them."""
