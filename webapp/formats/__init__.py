"""How pages write dates: see FORMAT_MODULE_PATH."""
