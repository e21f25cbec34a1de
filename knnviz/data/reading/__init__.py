"""Read tables from real-world files: delimited text, ARFF and workbooks.

`files` parses a file of any format into `cells`, `layout` locates the table among them, `columns`
infers each column's type and cleans it, and `table` runs these steps.
"""
