"""Tree rings from photos of wood cross-sections: the science, with no web server."""
