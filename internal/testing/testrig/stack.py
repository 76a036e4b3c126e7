"""Shows what CloudFormation would create from a template, without AWS.

Usage: stack.py TEMPLATE, with a JSON list of parameter sets on stdin.
AWS's own translator does the SAM transform. Checking parameters and resolving
intrinsic functions are done here, from CloudFormation's documentation.
"""

import copy
import json
import re
import sys
from pathlib import Path

from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse

NO_VALUE = object()
PSEUDO = {"AWS::Partition": "aws", "AWS::Region": "us-east-1", "AWS::AccountId": "123456789012", "AWS::NoValue": NO_VALUE}
NAME_PROPERTIES = ("FunctionName", "LogGroupName")


class Stack:
    def __init__(self, template, parameters):
        self.template = template
        self.values = {**PSEUDO, **parameters}

    def created(self, section):
        entries = self.template.get(section, {}).items()
        return {name: entry for name, entry in entries if "Condition" not in entry or self.condition(entry["Condition"])}

    def condition(self, name):
        return self.resolve(self.template["Conditions"][name])

    def ref(self, name):
        if name in self.values:
            return self.values[name]
        logical, _, attribute = name.partition(".")
        properties = self.created("Resources")[logical]["Properties"]  # one that a condition left out is an error
        named = [properties[p] for p in NAME_PROPERTIES if p in properties and not attribute]
        return self.resolve(named[0]) if named else f"<{name}>"

    def resolve(self, node):
        if isinstance(node, list):
            return [v for v in map(self.resolve, node) if v is not NO_VALUE]
        if not isinstance(node, dict):
            return node
        if len(node) == 1:
            [(name, args)] = node.items()
            if name == "Fn::If":
                return self.resolve(args[1] if self.condition(args[0]) else args[2])
            if name in ("Ref", "Condition") or name.startswith("Fn::"):
                return self.call(name, self.resolve(args))
        resolved = {key: self.resolve(value) for key, value in node.items()}
        return {key: value for key, value in resolved.items() if value is not NO_VALUE}

    def call(self, name, args):
        return {
            "Ref": lambda: self.ref(args),
            "Condition": lambda: self.condition(args),
            "Fn::GetAtt": lambda: self.ref(args if isinstance(args, str) else ".".join(args)),
            "Fn::ImportValue": lambda: f"<import {args}>",
            "Fn::Sub": lambda: self.sub(args, {}) if isinstance(args, str) else self.sub(*args),
            "Fn::Split": lambda: args[1].split(args[0]),
            "Fn::Select": lambda: args[1][args[0]],
            "Fn::Equals": lambda: args[0] == args[1],
            "Fn::Not": lambda: not args[0],
            "Fn::And": lambda: all(args),
            "Fn::Or": lambda: any(args),
        }[name]()

    def sub(self, text, local):
        return re.sub(r"\$\{(.+?)\}", lambda m: local[m[1]] if m[1] in local else self.ref(m[1]), text)


def allowed(spec, value):
    if value is None or value not in spec.get("AllowedValues", [value]):
        return False
    if spec["Type"] == "Number":
        return value.isdigit() and spec["MinValue"] <= int(value) <= spec["MaxValue"]
    return len(value) <= spec.get("MaxLength", 4096) and re.fullmatch(spec.get("AllowedPattern", ".*"), value, re.ASCII)


def deploy(template, given):
    specs = template.get("Parameters", {})
    parameters = {name: str(spec["Default"]) for name, spec in specs.items() if "Default" in spec} | given
    for name in specs | parameters:
        if name not in specs or not allowed(specs[name], parameters.get(name)):
            return {"Refused": name}
    rules = Stack(template, parameters)
    for name, rule in template.get("Rules", {}).items():
        if rules.resolve(rule.get("RuleCondition", True)) and not all(rules.resolve(a["Assert"]) for a in rule["Assertions"]):
            return {"Refused": name}

    template = copy.deepcopy(template)
    for resource in template["Resources"].values():
        if "CodeUri" in resource["Properties"]:
            resource["Properties"]["CodeUri"] = "s3://bucket/code"  # as `sam deploy` does
    stack = Stack(Translator({}, Parser()).translate(template, parameters), parameters)
    return {section: stack.resolve(stack.created(section)) for section in ("Resources", "Outputs")}


if __name__ == "__main__":
    source = yaml_parse(Path(sys.argv[1]).read_text())
    json.dump([deploy(source, given or {}) for given in json.load(sys.stdin)], sys.stdout)
