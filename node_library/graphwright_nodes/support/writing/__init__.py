"""Makes the files of the `write` node. Equal content gives equal bytes."""
