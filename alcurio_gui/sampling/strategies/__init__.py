"""The built-in strategies, one to a module. Any module put here is found by the catalogue."""
