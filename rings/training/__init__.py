"""Teaching the networks, from drawn and real discs."""
