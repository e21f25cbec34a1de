"""The scene: the immutable data, settings and query behind every view, its edits and format."""
