"""The tools. Their names, and what they return or ask for, are fixed by the suite."""

from collections.abc import Awaitable, Callable
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus
from mcp.shared.subscriptions import PromptsListChanged, ToolsListChanged

from .wire import AUDIO, IMAGE, ROOTS, Json, elicit, embedded, input_required, required, sample, say, text

Context = ServerRequestContext[Any, Any]
Call = types.CallToolRequestParams
Handler = Callable[[Context, Call], Awaitable[Json]]

CHANGES = InMemorySubscriptionBus()
HANDLERS: dict[str, Handler] = {}
ARGUMENTS = {"test_sampling": ["prompt"], "test_elicitation": ["message"]}
MISSING_CAPABILITY = -32021
ASK_NAME = elicit("What is your name?", required("name"))
ASK_CONSENT = elicit("Please confirm", required("ok", kind="boolean"))


def tool(handler: Handler) -> Handler:
    HANDLERS[f"test_{handler.__name__}"] = handler
    return handler


def constant(result: Json) -> Handler:
    async def handler(_context: Context, _call: Call) -> Json:
        return result

    return handler


def asking(requests: Json, state: str | None = None) -> Handler:
    """A tool that needs every one of `requests` answered, with `state` given back unchanged."""

    async def handler(_context: Context, call: Call) -> Json:
        if call.request_state not in (None, state):
            raise MCPError(types.INVALID_PARAMS, "requestState was changed")
        answers = call.input_responses or {}
        if call.request_state != state or not requests.keys() <= answers.keys():
            return input_required(requests, state)
        return say(f"state-ok: {answers}")

    return handler


def form(properties: Json) -> Handler:
    """A tool that sends the client a form while it runs."""

    async def handler(context: Context, call: Call) -> Json:
        message = (call.arguments or {}).get("message", "Please fill this in")
        schema = {"type": "object", "properties": properties}
        answer = await context.session.elicit_form(message, schema, related_request_id=context.request_id)
        return say(f"Elicitation completed: action={answer.action}, content={answer.content}")

    return handler


def capabilities(context: Context) -> types.ClientCapabilities:
    return context.session.client_capabilities or types.ClientCapabilities()


@tool
async def tool_with_logging(context: Context, _call: Call) -> Json:
    for message in ("Tool execution started", "Tool processing data", "Tool execution completed"):
        await context.session.send_log_message("info", message, related_request_id=context.request_id)
        await anyio.sleep(0.05)
    return say("Logged three messages")


@tool
async def tool_with_progress(context: Context, _call: Call) -> Json:
    for progress in (0, 50, 100):
        await context.session.report_progress(progress, 100)
        await anyio.sleep(0.05)
    return say("Reported progress three times")


@tool
async def sampling(context: Context, call: Call) -> Json:
    message = types.SamplingMessage.model_validate({"role": "user", "content": text((call.arguments or {})["prompt"])})
    answer = await context.session.create_message([message], max_tokens=100, related_request_id=context.request_id)
    return say(f"LLM response: {answer.content}")


@tool
async def missing_capability(context: Context, _call: Call) -> Json:
    if capabilities(context).sampling is None:
        raise MCPError(MISSING_CAPABILITY, "sampling is needed", {"requiredCapabilities": {"sampling": {}}})
    return say("The client can sample")


@tool
async def trigger_tool_change(_context: Context, _call: Call) -> Json:
    await CHANGES.publish(ToolsListChanged())
    return say("Announced")


@tool
async def trigger_prompt_change(_context: Context, _call: Call) -> Json:
    await CHANGES.publish(PromptsListChanged())
    return say("Announced")


@tool
async def input_required_result_multi_round(_context: Context, call: Call) -> Json:
    answers = call.input_responses or {}
    if call.request_state == "round-2" and "step2" in answers:
        return say("Both steps are done")
    if call.request_state == "round-1" and "step1" in answers:
        return input_required({"step2": elicit("What is your favourite colour?", required("color"))}, "round-2")
    return input_required({"step1": ASK_NAME}, "round-1")


@tool
async def input_required_result_capabilities(context: Context, call: Call) -> Json:
    declared = capabilities(context)
    requests = {"sampling": sample("Say hello"), "elicitation": ASK_NAME}
    possible = {name: request for name, request in requests.items() if getattr(declared, name) is not None}
    return await asking(possible)(context, call)


def titled(*titles: str) -> list[Json]:
    return [{"const": f"value{number}", "title": title} for number, title in enumerate(titles, 1)]


OPTIONS: Json = {"type": "string", "enum": ["option1", "option2", "option3"]}
MIXED = [
    text("Multiple content types test:"),
    IMAGE,
    embedded("test://mixed-content-resource", "{}", "application/json"),
]

HANDLERS |= {
    "test_simple_text": constant(say("This is a simple text response for testing.")),
    "test_image_content": constant({"content": [IMAGE]}),
    "test_audio_content": constant({"content": [AUDIO]}),
    "test_embedded_resource": constant({"content": [embedded("test://embedded-resource", "Embedded text")]}),
    "test_multiple_content_types": constant({"content": MIXED}),
    "test_error_handling": constant({**say("This tool always fails"), "isError": True}),
    "test_logging_tool": tool_with_logging,
    "test_elicitation": form(required("username", "email")["properties"]),
    "test_elicitation_sep1034_defaults": form(
        {
            "name": {"type": "string", "default": "John Doe"},
            "age": {"type": "integer", "default": 30},
            "score": {"type": "number", "default": 95.5},
            "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
            "verified": {"type": "boolean", "default": True},
        }
    ),
    "test_elicitation_sep1330_enums": form(
        {
            "untitledSingle": OPTIONS,
            "titledSingle": {"type": "string", "oneOf": titled("First Option", "Second Option")},
            "legacyEnum": {"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["Option One", "Option Two"]},
            "untitledMulti": {"type": "array", "items": OPTIONS},
            "titledMulti": {"type": "array", "items": {"anyOf": titled("First Choice", "Second Choice")}},
        }
    ),
    "test_streaming_elicitation": asking({"user_name": ASK_NAME}),
    "test_input_required_result_elicitation": asking({"user_name": ASK_NAME}),
    "test_input_required_result_sampling": asking({"capital_question": sample("What is the capital of France?")}),
    "test_input_required_result_list_roots": asking({"client_roots": ROOTS}),
    "test_input_required_result_request_state": asking({"confirm": ASK_CONSENT}, "awaiting-consent"),
    "test_input_required_result_tampered_state": asking({"confirm": ASK_CONSENT}, "sealed"),
    "test_input_required_result_multiple_inputs": asking(
        {"user_name": ASK_NAME, "greeting": sample("Generate a greeting"), "client_roots": ROOTS}, "awaiting-three"
    ),
}


async def list_tools(_context: Context, _page: object) -> types.ListToolsResult:
    tools = [
        types.Tool(name=name, description=name.replace("_", " "), input_schema=required(*ARGUMENTS.get(name, [])))
        for name in HANDLERS
    ]
    return types.ListToolsResult(tools=tools)


async def call_tool(context: Context, call: Call) -> types.CallToolResult | types.InputRequiredResult:
    if call.name not in HANDLERS:
        raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name}")
    result = await HANDLERS[call.name](context, call)
    if "inputRequests" in result:
        return types.InputRequiredResult.model_validate(result)
    return types.CallToolResult.model_validate(result)
