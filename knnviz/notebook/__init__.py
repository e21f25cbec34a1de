"""A model and its data, shown in a notebook or opened in the app."""
