"""Computes a kNN model's output at every pixel, without a search for each pixel.

`quadtree` subdivides square cells, `candidates` finds the points that can be neighbors in each,
`regions` fills a cell once its vote cannot change, and `fields` accumulates continuous values.
`ranking` resolves many small undecided cells in one step. `wedges` handles cosine distance, and
`arcs` its 1/d weights at a large k.
"""
