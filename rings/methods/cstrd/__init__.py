"""CS-TRD (Marichal and others): rings from edges, with no model."""
