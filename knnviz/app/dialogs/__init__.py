"""The modal dialogs, one per module. registry.py lists them."""
