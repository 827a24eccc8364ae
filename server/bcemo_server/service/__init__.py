"""One use case for each RPC: check the request, load the run, step it, commit, reply."""
