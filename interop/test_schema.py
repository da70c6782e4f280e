"""`reeflex-mcp schema`, as an independent validator reads it."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from support.programs import REPOSITORY

EXAMPLE = (REPOSITORY / "reeflex-mcp.yaml.example").read_text()


@pytest.fixture
def validator(lab):
    schema = json.loads(lab.run("schema"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_example_is_valid_with_and_without_its_optional_blocks(validator):
    validator.validate(yaml.safe_load(EXAMPLE))
    live, optional = EXAMPLE.split("to use it.\n")
    whole = yaml.safe_load(live + re.sub(r"(?m)^# ", "", optional))
    assert len(whole["upstreams"]) == 3
    validator.validate(whole)


def test_the_examples_in_the_manual_are_valid(validator):
    page = (REPOSITORY / "docs/reference/configuration.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        validator.validate(yaml.safe_load(example))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("mode:", "mdoe:"),
        ("mode: observe", "mode: strict"),
        ("environment: production", "environment: prod"),
        ("connect_timeout: 120", "connect_timeout: soon"),
    ],
)
def test_a_mistake_is_not_valid(validator, right, wrong):
    assert not validator.is_valid(yaml.safe_load(EXAMPLE.replace(right, wrong)))
