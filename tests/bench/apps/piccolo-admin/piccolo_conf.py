import os

from piccolo.engine.sqlite import SQLiteEngine

DB = SQLiteEngine(path=os.environ["APP_DATABASE"])
