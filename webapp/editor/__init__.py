"""The ring editor: its page, its drafts, and its tools in the API."""
