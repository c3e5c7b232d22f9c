"""The Label workspace, and the parts of it that Explore shares."""
