"""Projects and set-up files, with their imports and exports."""
