import base64
import json
import os
import sys

import kinto
import waitress
from webob import Request

PASSWORD = os.environ["ST4CK_SECRET_PASSWORD"]
BOOKS = {"dune": ("Dune", 1965), "emma": ("Emma", 1815), "solaris": ("Solaris", 1961), "jazz": ("Jazz", 1992)}
BOOK_SCHEMA = {
    "type": "object",
    "properties": {"title": {"type": "string", "title": "Title"}, "year": {"type": "integer", "title": "Year"}},
}

app = kinto.main(
    {},
    **{
        "kinto.includes": "kinto.plugins.admin kinto.plugins.accounts kinto.plugins.history",
        "kinto.storage_backend": "kinto.core.storage.memory",
        "kinto.cache_backend": "kinto.core.cache.memory",
        "kinto.permission_backend": "kinto.core.permission.memory",
        "kinto.userid_hmac_secret": "throwaway",
        "kinto.account_create_principals": "system.Everyone",
        "kinto.bucket_create_principals": "account:admin",
        "multiauth.policies": "account",
        "multiauth.policy.account.use": "kinto.plugins.accounts.AccountsPolicy",
    },
)


def put(path, data, signed_in=True):
    request = Request.blank(f"/v1{path}", method="PUT", content_type="application/json")
    request.body = json.dumps({"data": data}).encode()
    if signed_in:
        request.authorization = ("Basic", base64.b64encode(f"admin:{PASSWORD}".encode()).decode())
    response = request.get_response(app)
    assert response.status_code == 201, response.text


put("/accounts/admin", {"password": PASSWORD}, signed_in=False)
put("/buckets/library", {})
put("/buckets/library/collections/books", {"schema": BOOK_SCHEMA, "displayFields": ["title", "year"]})
for key, (title, year) in BOOKS.items():
    put(f"/buckets/library/collections/books/records/{key}", {"title": title, "year": year})
waitress.serve(app, host="127.0.0.1", port=int(sys.argv[1]))
