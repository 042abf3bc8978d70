import os
import sys

import uvicorn
from piccolo.apps.user.tables import BaseUser
from piccolo.columns import ForeignKey, Integer, Varchar
from piccolo.columns.readable import Readable
from piccolo.table import Table
from piccolo_admin.endpoints import create_admin
from piccolo_api.session_auth.tables import SessionsBase


class Author(Table):
    name = Varchar()
    country = Varchar()

    @classmethod
    def get_readable(cls):
        return Readable(template="%s", columns=[cls.name])


class Book(Table):
    title = Varchar()
    author = ForeignKey(Author)
    year = Integer()


BaseUser._pbkdf2_iteration_count = 1000  # A throwaway account needs no slow hash.
for table in (BaseUser, SessionsBase):
    table.create_table().run_sync()
BaseUser.create_user_sync("admin", os.environ["ST4CK_SECRET_PASSWORD"], active=True, admin=True, superuser=True)
uvicorn.run(create_admin([Author, Book]), host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
