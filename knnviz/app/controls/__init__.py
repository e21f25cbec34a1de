"""The widgets beside the board. Each shows a part of the visitor's state, and edits it."""
