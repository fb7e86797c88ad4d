"""From flags to a checked job, and from a render to its files."""
