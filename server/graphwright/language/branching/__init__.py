"""Works out from a graph's edges which branches it has, and where they meet."""
