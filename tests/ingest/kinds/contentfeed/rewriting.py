"""Breaking the contract in ways that the sandbox has no verb for."""

import json
from dataclasses import replace


def rewrite(service, change):
    """Pass the body of each reply through a function, until `del service.handle`."""
    handle = service.handle

    def rewritten(request):
        reply = handle(request)
        return replace(reply, body=change(reply.body))

    service.handle = rewritten


def with_fields(**fields):
    return lambda body: json.dumps(json.loads(body) | fields).encode()
