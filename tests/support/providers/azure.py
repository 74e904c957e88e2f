"""Azure OpenAI: the v1 API, and the dated one that has deployments in its paths."""

from .base import Failure, require
from .openai import OpenAI

_FILTERED = "The response was filtered due to the prompt triggering Azure OpenAI's content management policy."


def _verdict(filtered):
    return {"violence": {"filtered": filtered, "severity": "high" if filtered else "safe"}}


class Azure(OpenAI):
    provider = "azure"
    base_path = "/openai/v1"
    # These are deployments, whose names need not tell the model: "support" is a reasoning one.
    models = (*OpenAI.models, "support")

    def routes(self):
        """openai/lib/azure.py"""
        deployment = "POST /openai/deployments/(?P<model>[^/]+)"
        return {
            **super().routes(),
            f"{deployment}/chat/completions": self.chat,
            f"{deployment}/embeddings": self.embeddings,
            "POST /openai/responses": self.responses,
            "GET /openai/models": self.list_models,
        }

    def authorize(self, request):
        """Only v1 takes the key as a bearer token ("API version lifecycle"). The errors are reported."""
        is_v1, version = request.path.startswith(self.base_path), request.query.get("api-version")
        require(is_v1 or version, "Resource not found", 404)
        require(
            request.headers.get("api-key") == self.api_key or (is_v1 and self.has_key(request)),
            "Access denied due to invalid subscription key or wrong API endpoint.",
            401,
        )
        require(
            not is_v1 or version in (None, "v1", "preview"), "API version not supported", code="BadRequest"
        )
        require(
            request.path != "/openai/responses" or version >= "2025-03-01",
            "Azure OpenAI Responses API is enabled only for api-version 2025-03-01-preview and later",
            code="BadRequest",
        )

    def takes(self, request, part_type):
        return part_type != "file" and super().takes(request, part_type)  # reported of Chat Completions

    def require_model(self, name, known):
        require(
            name in known,
            "The API deployment for this resource does not exist.",
            404,
            code="DeploymentNotFound",
        )

    def error(self, failure):
        """The gateway's own errors have only a code and a message."""
        if failure.status in (401, 404, 429):
            return {
                "error": {
                    "code": failure.details.get("code", str(failure.status)),
                    "message": failure.message,
                }
            }
        return super().error(failure)

    def failure(self, request, reply):
        """The shapes here and below are those of "Content filtering"."""
        if not reply.blocks_prompt:
            return super().failure(request, reply)
        inner = {"code": "ResponsibleAIPolicyViolation", "content_filter_result": _verdict(True)}
        return Failure(
            reply.text or _FILTERED, type=None, param="prompt", code="content_filter", innererror=inner
        )

    def ending(self, reply):
        return {**super().ending(reply), "content_filter_results": _verdict(reply.finish == "filter")}

    def chunks(self, request, reply, message, head):
        results = [{"prompt_index": 0, "content_filter_results": _verdict(False)}]
        yield {
            "id": "",
            "object": "",
            "created": 0,
            "model": "",
            "choices": [],
            "prompt_filter_results": results,
        }
        yield from super().chunks(request, reply, message, head)
