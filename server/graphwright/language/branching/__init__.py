"""Works out the `Shape` of a graph with independent branches, from its edges alone."""
