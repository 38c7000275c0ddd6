"""tfmatrix. These modules are private: the public interface is the commands and file formats."""
