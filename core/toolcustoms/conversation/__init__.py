"""Where values came from. A hijacked call looks clean; what gives it away is a value that a stranger supplied."""
