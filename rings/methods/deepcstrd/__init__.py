"""DeepCS-TRD (Marichal and others) at its paper's settings."""
