"""Keeps a workspace's workflows and a folder of files in step: the server's side of `push` and `pull`."""
