"""Creating, renaming and deleting workspaces. Their table is in `storage`, and their roles in `accounts`."""
