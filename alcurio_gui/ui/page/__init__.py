"""A run or a lesson as one HTML file, which resources/page draws in a browser."""
