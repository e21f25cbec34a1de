"""The appearance of results: the palette, the board's marks, SVG, HTML and Plotly figures."""
