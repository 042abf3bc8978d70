"""Shapes the requests that schemathesis generates."""
import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    if is_even_name((case.path_parameters or {}).get("name")):
        case.path_parameters["name"] = "yearly"
    body = case.body
    if not isinstance(body, dict):
        return
    # Giving up trust would make the server look up the generated host names.
    if body.get("publicOnly") is True:
        body["publicOnly"] = False
    # Random names would never get past the 404, so those of even length become the one runner.
    runners = body.get("runners")
    for index, entry in enumerate(runners if isinstance(runners, list) else []):
        if is_even_name(entry):
            runners[index] = "noop"
        elif isinstance(entry, dict) and is_even_name(entry.get("name")):
            entry["name"] = "noop"


def is_even_name(name):
    return isinstance(name, str) and name != "" and len(name) % 2 == 0
