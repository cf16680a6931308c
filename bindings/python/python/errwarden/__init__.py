"""Judges how an upstream call ended: what went wrong, whether it took effect, and whether to send it again.

Start one `Engine`, load each `Policy` into it, and ask for verdicts from any thread. The modules `errwarden.httpx`,
`errwarden.httpx2`, `errwarden.mcp` and `errwarden.fastmcp` enforce verdicts on HTTP clients and MCP servers.
"""

from ._call import Call, Context, ExceptionInfo, Failure, Outcome, Rpc, Source, Tool, Transport
from ._errors import Diagnostic, PolicyError
from ._native import Engine, Policy, Tenants
from ._verdict import Action, Code, DecidedBy, Envelope, Plan, Redaction, Response, Retry, Verdict

__all__ = [
    "Action",
    "Call",
    "Code",
    "Context",
    "DecidedBy",
    "Diagnostic",
    "Engine",
    "Envelope",
    "ExceptionInfo",
    "Failure",
    "Outcome",
    "Plan",
    "Policy",
    "PolicyError",
    "Redaction",
    "Response",
    "Retry",
    "Rpc",
    "Source",
    "Tenants",
    "Tool",
    "Transport",
    "Verdict",
]
