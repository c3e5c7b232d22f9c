"""Controls that the workspaces share."""
