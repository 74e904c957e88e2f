"""Who may call each route and send each socket event. Anything without a rule is refused.

A role is the one in the workspace that the request acts in, which `placing.py` works out.
"""

from dataclasses import dataclass, field
from typing import Literal

from graphwright.accounts.person import Role
from graphwright.triggers.credentials import Kind

# What the `id` in a route's path refers to. An API key or a webhook may use only its own ids.
Subject = Literal["workflow", "run", "webhook"] | None


@dataclass(frozen=True)
class Rule:
    roles: tuple[Role, ...] = ()
    credentials: dict[Kind, Subject] = field(default_factory=dict)
    is_open: bool = False
    # It is about the sender's own account, so a workspace that they have lost mustn't stand in its way.
    ignores_workspace: bool = False


ANYBODY = Rule(is_open=True)
# Includes approvers and members, so each such route must filter what it returns.
SIGNED_IN = Rule(("admin", "builder", "approver", "member"))
OWN_ACCOUNT = Rule(SIGNED_IN.roles, ignores_workspace=True)
BUILDERS = Rule(("admin", "builder"))
ADMINS = Rule(("admin",))

# Each such route reads through `RunReader`. A member may name only a run of their own.
_RUN_LISTERS = Rule((*BUILDERS.roles, "member"))
_RUN_READERS = Rule(_RUN_LISTERS.roles, {"key": "run", "webhook": "run"})
# Each such route asks `file_access.py` which files the sender may read.
_FILE_USERS = Rule(SIGNED_IN.roles, {"key": None, "webhook": None})
_CHAT_CLIENTS = Rule(BUILDERS.roles, {"key": None})

# Each key is "blueprint.function".
ROUTES: dict[str, Rule] = {
    "catalog.health": ANYBODY,
    "session.sign_in": ANYBODY,
    "session.check_invitation": ANYBODY,
    "session.get_session": OWN_ACCOUNT,
    "session.sign_out": OWN_ACCOUNT,
    "account.get_account": OWN_ACCOUNT,
    "account.set_password": OWN_ACCOUNT,
    "account.list_tokens": OWN_ACCOUNT,
    "account.create_token": OWN_ACCOUNT,
    "account.revoke_token": OWN_ACCOUNT,
    "approvals.list_approvals": SIGNED_IN,
    "approvals.get_approval": SIGNED_IN,
    "approvals.answer_approval": SIGNED_IN,
    "approvals.hand_over_approval": SIGNED_IN,
    "approvals.preview_approval": SIGNED_IN,
    "files.upload_file": _FILE_USERS,
    "files.download_file": _FILE_USERS,
    "file_previews.get_file_pages": SIGNED_IN,
    "file_previews.get_file_page": SIGNED_IN,
    "file_previews.get_file_excerpt": SIGNED_IN,
    "workspaces.list_workspaces": OWN_ACCOUNT,
    "workspaces.create_workspace": ADMINS,
    "workspaces.rename_workspace": ADMINS,
    "workspaces.delete_workspace": ADMINS,
    "people.list_people": BUILDERS,
    "metrics.get_metrics": BUILDERS,
    "groups.list_groups": BUILDERS,
    "groups.create_group": ADMINS,
    "groups.set_members": ADMINS,
    "groups.delete_group": ADMINS,
    "single_sign_on.start_sign_on": ANYBODY,
    "single_sign_on.finish_sign_on": ANYBODY,
    "single_sign_on.link_account": OWN_ACCOUNT,
    "single_sign_on.get_single_sign_on": ADMINS,
    "single_sign_on.set_mappings": ADMINS,
    "people.set_email": ADMINS,
    "people.invite_person": ADMINS,
    "people.invite_again": ADMINS,
    "people.set_role": ADMINS,
    "people.list_credentials": ADMINS,
    "people.remove_person": ADMINS,
    "hold.get_hold": BUILDERS,
    "hold.release": ADMINS,
    "announcements.get_approval_webhook": ADMINS,
    "announcements.set_approval_webhook": ADMINS,
    "announcements.test_approval_webhook": ADMINS,
    "announcements.remove_approval_webhook": ADMINS,
    "chat.list_chat_models": _CHAT_CLIENTS,
    "chat.get_chat_model": _CHAT_CLIENTS,
    "chat.complete_chat": _CHAT_CLIENTS,
    # Its tools call the routes here, each under its own rule.
    "mcp.serve_mcp": Rule(BUILDERS.roles, {"key": None}),
    "triggers.call_webhook": Rule(credentials={"webhook": "webhook"}),
    "runs.start_run": Rule(BUILDERS.roles, {"key": "workflow"}),
    "runs.cancel_run": Rule(BUILDERS.roles, {"key": "run"}),
    "runs.get_run": _RUN_READERS,
    "runs.list_events": _RUN_READERS,
    "runs.stream_events": _RUN_READERS,
    "runs.list_runs": _RUN_LISTERS,
    "runs.get_run_document": BUILDERS,
    "runs.post_event": BUILDERS,
    "erasure.preview_erasure": BUILDERS,
    "erasure.erase_run": BUILDERS,
    "erasure.erase_thread": BUILDERS,
    "audit.list_audit_entries": ADMINS,
    "audit.export_audit_entries": ADMINS,
    "audit.list_approval_records": ADMINS,
    "audit.export_approval_records": ADMINS,
    "catalog.list_node_types": BUILDERS,
    "catalog.list_examples": BUILDERS,
    "catalog.get_openapi": BUILDERS,
    "workflows.create_workflow": BUILDERS,
    "workflows.import_workflow": BUILDERS,
    "workflows.list_workflows": BUILDERS,
    "workflows.list_workflow_names": BUILDERS,
    "workflows.get_workflow": BUILDERS,
    "workflows.update_workflow": BUILDERS,
    "workflows.delete_workflow": BUILDERS,
    "workflows.list_threads": BUILDERS,
    "syncing.push": BUILDERS,
    "syncing.pull": BUILDERS,
    "editing.check_document": BUILDERS,
    "editing.edit_document": BUILDERS,
    "editing.rename": BUILDERS,
    "editing.preview_value": BUILDERS,
    "project.list_functions": BUILDERS,
    "project.get_function": BUILDERS,
    "project.get_source": BUILDERS,
    "programs.get_programs": BUILDERS,
    "programs.draw_program": BUILDERS,
    "programs.get_program": BUILDERS,
    "programs.get_node_code": BUILDERS,
    "export.export_workflow": BUILDERS,
    "export.export_draft": BUILDERS,
    "connections.list_presets": BUILDERS,
    "connections.list_connection_kinds": BUILDERS,
    "connections.list_connections": BUILDERS,
    "connections.save_connection": BUILDERS,
    "connections.delete_connection": BUILDERS,
    "connections.try_connection_form": BUILDERS,
    "connections.list_connection_models": BUILDERS,
    "connections.list_connection_tools": BUILDERS,
    "knowledge.get_knowledge_options": BUILDERS,
    "knowledge.add_sample_base": BUILDERS,
    "knowledge.list_bases": BUILDERS,
    "knowledge.create_base": BUILDERS,
    "knowledge.get_base": BUILDERS,
    "knowledge.update_base": BUILDERS,
    "knowledge.delete_base": BUILDERS,
    "knowledge.search_base": BUILDERS,
    "knowledge.list_documents": BUILDERS,
    "knowledge.add_document": BUILDERS,
    "knowledge.replace_document": BUILDERS,
    "knowledge.get_knowledge_document": BUILDERS,
    "knowledge.retry_document": BUILDERS,
    "knowledge.preview_encoding": BUILDERS,
    "knowledge.delete_document": BUILDERS,
    "knowledge.list_chunks": BUILDERS,
    "knowledge.get_sources": BUILDERS,
    "debugging.get_state": BUILDERS,
    "debugging.get_step": BUILDERS,
    "debugging.resume_run": BUILDERS,
    "debugging.preview_resume": BUILDERS,
    "debugging.fork_run": BUILDERS,
    "debugging.preview_fork": BUILDERS,
    "debugging.preview_trial": BUILDERS,
    "debugging.try_node": BUILDERS,
    "effects.list_effects": BUILDERS,
    "versions.get_whole_draft": BUILDERS,
    "versions.publish": BUILDERS,
    "versions.list_versions": BUILDERS,
    "versions.get_version": BUILDERS,
    "versions.restore_version": BUILDERS,
    "versions.set_live": BUILDERS,
    "versions.preview_moves": BUILDERS,
    "versions.move_runs": BUILDERS,
    "triggers.create_key": BUILDERS,
    "triggers.list_keys": BUILDERS,
    "triggers.rotate_key": BUILDERS,
    "triggers.limit_key": BUILDERS,
    "triggers.revoke_key": BUILDERS,
    "triggers.create_webhook": BUILDERS,
    "triggers.list_webhooks": BUILDERS,
    "triggers.rotate_webhook": BUILDERS,
    "triggers.limit_webhook": BUILDERS,
    "triggers.revoke_webhook": BUILDERS,
    "triggers.preview_times": BUILDERS,
    "triggers.create_schedule": BUILDERS,
    "triggers.list_schedules": BUILDERS,
    "triggers.update_schedule": BUILDERS,
    "triggers.delete_schedule": BUILDERS,
    "tests.list_tests": BUILDERS,
    "tests.save_test": BUILDERS,
    "tests.run_tests": BUILDERS,
    "tests.rename_test": BUILDERS,
    "tests.accept_test": BUILDERS,
    "tests.delete_test": BUILDERS,
}

# Only people can connect. Keys and webhooks follow a run by its stream.
SOCKET_EVENTS: dict[str, Rule] = {
    "watch": BUILDERS,
    "unwatch": BUILDERS,
    "watch_inbox": SIGNED_IN,
    "watch_workflow": BUILDERS,
}
