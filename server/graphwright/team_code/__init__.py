"""Runs the team's own Python, from the folder that `--project` names, in child processes."""

from graphwright.team_code.pool import Limits
from graphwright.team_code.project import Project

__all__ = ["Limits", "Project"]
