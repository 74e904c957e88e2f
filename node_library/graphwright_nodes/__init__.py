"""The built-in node types, one module each. Only `graphwright_nodes.kit` is public."""
