"""The code that runs in a child process, in the interpreter of the team's project.

Graphwright isn't installed there. So this package imports only the standard library and itself and, inside
functions, the project's own Pydantic, LangChain and LangGraph. It runs on Python 3.10 and later.
"""
