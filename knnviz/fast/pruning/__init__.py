"""Ways to find each query's candidates: a few rows that certainly include its k nearest.

They use approximate distances with a bounded error. fast/search.py measures the candidates exactly.
"""
