"""JSON Schemas of the workspace's files, from which editors complete and check keys."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from prognos.config.protocol import Protocol
from prognos.config.section import Document
from prognos.config.settings import Policy, Service, Tracking
from prognos.config.study import Study

DOCUMENTS: dict[str, type[Document]] = {
    "study": Study,
    "protocol": Protocol,
    "tracking": Tracking,
    "promotion": Policy,
    "service": Service,
}
# What may be written in place of a section's keys.
_SHORT: dict[str, dict[str, str]] = {
    "Step": {"type": "string"},
    "Learner": {"type": "string"},
    "Arm": {"$ref": "#/$defs/Learner"},
    "Dimension": {"type": "array"},
}


class _AsWritten(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> dict[str, Any]:
        """A label or a column's name may look like a number, or like true."""
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_files() -> dict[str, str]:
    """Each file's path in a workspace, and its text."""
    files = {}
    for name, kind in DOCUMENTS.items():
        schema = kind.model_json_schema(schema_generator=_AsWritten)
        sections = schema.get("$defs", {})
        sections |= {key: {"anyOf": [sections[key], short]} for key, short in _SHORT.items() if key in sections}
        files[f"schemas/{name}.json"] = json.dumps(schema, indent=1, ensure_ascii=False) + "\n"
    return files
