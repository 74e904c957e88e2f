"""`create_agent`, with a tool that asks a person, and two calls in one turn."""

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.types import interrupt


@tool
def book(room: str) -> str:
    """Book a room."""
    return f"{room} is booked" if room == "blue" or interrupt(f"Book {room}?") else f"{room} is refused"


class Scripted(BaseChatModel):
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        results = [message.content for message in messages if message.type == "tool"]
        calls = [{"name": "book", "args": {"room": room}, "id": room} for room in ("red", "blue")]
        reply = AIMessage("; ".join(results)) if results else AIMessage("", tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=reply)])


graph = create_agent(Scripted(), [book], system_prompt="You book rooms.")

INPUT = {"messages": [{"role": "user", "content": "Two rooms, please"}]}
ANSWERS = [False]
