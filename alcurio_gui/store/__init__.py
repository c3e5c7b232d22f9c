"""The files that Alcurio writes and reads back."""
