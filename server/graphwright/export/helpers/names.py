"""The imports that generated lines may name."""

# ruff: noqa: F401
import datetime
import json
import math
import operator
import re
import time
from copy import deepcopy
from functools import partial
from typing import Annotated, Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Overwrite, interrupt
from typing_extensions import TypedDict

from graphwright_nodes.core.budget import RunBudget
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import Field, larger, merge_objects, multiply, smaller
from graphwright_nodes.core.messages import merge_messages
from graphwright_nodes.core.results import code_result, map_writes, wait_seconds
from graphwright_nodes.core.retry import Retries
from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.core.values import as_text
from graphwright_nodes.support.environment import (
    read_added_connection,
    read_connection,
    read_model_connection,
)
