"""The Python client of bcemo.

For example:

    with bcemo_client.connect() as client:
        run = client.create_run(bcemo_client.load_problem("examples/crashworthiness.toml"))
        for query in run.queries():
            query.choose(min(query.solutions, key=lambda s: s.objectives["mass"]))
        print(run.finish().variables)
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
