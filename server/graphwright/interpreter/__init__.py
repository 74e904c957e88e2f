"""CPython compiled to WebAssembly: building it, and the worker process that runs it.

Workers and the build hook import this package, so it imports nothing else of Graphwright.
"""
