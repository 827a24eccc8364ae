"""Imported by the process that workers are forked from, so that each starts ready."""

import gc
import importlib

# Imports make little garbage, and a collector that never visits them copies no shared page.
gc.disable()
importlib.import_module("bcemo_server.transport.worker")
importlib.import_module("bcemo_server.service.dispatch")
gc.freeze()
gc.enable()
