"""For `explain`: capture the tensors of a model, and extract subgraphs from it."""
