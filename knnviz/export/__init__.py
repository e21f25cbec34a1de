"""The downloads: figures, CSV files, a scikit-learn script and worksheets."""
