"""What the nodes that run a LangGraph program share."""
