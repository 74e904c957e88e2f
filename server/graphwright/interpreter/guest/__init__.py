"""The Python that runs inside WebAssembly. The server may import only `modules`."""
