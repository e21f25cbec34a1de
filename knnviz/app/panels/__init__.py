"""The panels that explain a scene: the tabs beside the board, and the tables of Beyond 2D."""
