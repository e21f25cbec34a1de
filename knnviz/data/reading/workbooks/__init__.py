"""Spreadsheet readers: `book` selects and reads a sheet, with one module for each format."""
