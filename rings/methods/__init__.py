"""The published methods: CS-TRD, DeepCS-TRD and INBD."""
