"""The resources, prompts and completions. Their names are fixed by the suite."""

import json
import re

from mcp import MCPError, types

from .tools import Context
from .wire import IMAGE, PNG, Json, elicit, embedded, input_required, required, text

RESOURCES: dict[str, Json] = {
    "test://static-text": {"mimeType": "text/plain", "text": "This is the content of the static text resource."},
    "test://static-binary": {"mimeType": "image/png", "blob": PNG},
    "test://watched-resource": {"mimeType": "text/plain", "text": "Watched"},
}
PROMPT_ARGUMENTS = {
    "test_simple_prompt": [],
    "test_prompt_with_arguments": ["arg1", "arg2"],
    "test_prompt_with_embedded_resource": ["resourceUri"],
    "test_prompt_with_image": [],
    "test_input_required_result_prompt": [],
}


async def list_resources(_context: Context, _page: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(
        resources=[types.Resource(uri=uri, name=uri, description=uri) for uri in RESOURCES]
    )


async def list_templates(_context: Context, _page: object) -> types.ListResourceTemplatesResult:
    template = types.ResourceTemplate(uri_template="test://template/{id}/data", name="data", description="Data by id")
    return types.ListResourceTemplatesResult(resource_templates=[template])


async def read_resource(_context: Context, read: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    if found := re.fullmatch(r"test://template/([^/]+)/data", read.uri):
        body = {"mimeType": "application/json", "text": json.dumps({"id": found[1], "templateTest": True})}
    elif read.uri in RESOURCES:
        body = RESOURCES[read.uri]
    else:
        raise MCPError(types.INVALID_PARAMS, "Resource not found", {"uri": read.uri})
    return types.ReadResourceResult.model_validate({"contents": [{"uri": read.uri, **body}]})


async def list_prompts(_context: Context, _page: object) -> types.ListPromptsResult:
    prompts = [
        {"name": name, "description": name, "arguments": [{"name": each, "required": True} for each in arguments]}
        for name, arguments in PROMPT_ARGUMENTS.items()
    ]
    return types.ListPromptsResult.model_validate({"prompts": prompts})


async def get_prompt(
    _context: Context, get: types.GetPromptRequestParams
) -> types.GetPromptResult | types.InputRequiredResult:
    arguments = get.arguments or {}
    match get.name:
        case "test_simple_prompt":
            blocks = [text("This is a simple prompt for testing.")]
        case "test_prompt_with_arguments":
            blocks = [text(f"Prompt with arguments: arg1='{arguments['arg1']}', arg2='{arguments['arg2']}'")]
        case "test_prompt_with_embedded_resource":
            blocks = [embedded(arguments["resourceUri"], "Embedded text"), text("Process the resource above.")]
        case "test_prompt_with_image":
            blocks = [IMAGE, text("Describe the image above.")]
        case "test_input_required_result_prompt" if get.input_responses:
            blocks = [text(f"Context: {get.input_responses}")]
        case "test_input_required_result_prompt":
            question = elicit("What context should the prompt use?", required("context"))
            return types.InputRequiredResult.model_validate(input_required({"user_context": question}))
        case _:
            raise MCPError(types.INVALID_PARAMS, f"Unknown prompt: {get.name}")
    return types.GetPromptResult.model_validate({"messages": [{"role": "user", "content": each} for each in blocks]})


async def complete(_context: Context, request: types.CompleteRequestParams) -> types.CompleteResult:
    values = [word for word in ("paris", "park", "test") if word.startswith(request.argument.value)]
    return types.CompleteResult(completion=types.Completion(values=values))
