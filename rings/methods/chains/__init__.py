"""The spider web of CS-TRD and DeepCS-TRD, as docs/cstrd-specification.md states it."""
