"""The life of a run, and the workflows and connections that runs are made from."""
